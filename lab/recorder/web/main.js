// What the lab asks of the recorder in each page, frame and worker.

import { programs } from "./frames.js";
import { omissions, remembered, stop } from "./hooks.js";
import { hexadecimal } from "./memory.js";
import { sampleDraws } from "./sample.js";

const requestFrame = globalThis.requestAnimationFrame?.bind(globalThis);

/** The programs that the browser took, once recording has stopped. @type {RecordedProgram[]} */
const taken = [];

// DevTools does not stop a shared worker at its start.
if ("SharedWorker" in globalThis) {
  globalThis.SharedWorker = new Proxy(SharedWorker, {
    construct(...args) {
      omissions.add("What a shared worker draws is not recorded");
      fp64LabSignal("grew");
      return Reflect.construct(...args);
    },
  });
}

const recorder = {
  /** Resolves once the browser has compiled the page's shaders, for which the page may be waiting. */
  async compiled() {
    await Promise.all([...programs.keys()].map((program) => program.isValid()));
  },

  nextFrame: () => new Promise(requestFrame),

  /** Ends the recording, and gives the programs. */
  async stop() {
    stop();
    for (const program of programs.keys()) {
      if (await program.isValid()) taken.push(program);
      else
        omissions.add(
          `A program that ${program.api === "webgpu" ? "WebGPU" : "WebGL"} refused is left out`,
        );
    }
    return JSON.stringify(
      taken.map((one) => ({ ...one, has_drawn: programs.get(one)?.size !== 0 })),
    );
  },

  /**
   * Gives a sample of the draws of those programs.
   * @param {ProgramNeeds[]} needs One for each.
   */
  async sample(needs) {
    /** @type {Map<RecordedTexture, number>} */
    const places = new Map();
    const placeOf = (/** @type {RecordedTexture} */ texture) =>
      remembered(places, texture, () => places.size);
    const samples = [];
    for (const [at, program] of taken.entries()) {
      const frames = [...(programs.get(program)?.values() ?? [])];
      const [last, earlier] = [
        frames.flatMap((it) => it.draws),
        frames.flatMap((it) => it.earlier),
      ];
      const { draws, needless } = await sampleDraws(last, earlier, needs[at], placeOf);
      const made = frames.reduce((sum, frame) => sum + frame.count, earlier.length);
      samples.push({ draws, left_out: made - needless - draws.length });
    }
    const textures = [...places.keys()].map((texture) => ({
      ...texture,
      words: hexadecimal(texture.words),
    }));
    return JSON.stringify({ samples, textures, missing: [...omissions] });
  },
};

Object.defineProperty(globalThis, "fp64LabRecorder", { value: recorder });
