// One adapter, kept open across lost devices.

import { LAYOUT, Unsupported, messageOf, pause } from "./kernel.js";
import { openWebGl } from "./webgl.js";
import { openWebGpu } from "./webgpu.js";
/** @import { Api, Device, Execute, Result, Shader, Words } from "./types.js" */

/** Milliseconds before each try at a new device, since the GPU process takes time to restart. */
const REOPEN_DELAYS = [0, 250, 1000, 3000];

export class Session {
  /** @type {Device | null} */
  #device;
  #open;
  /** The adapter has not come back, so nothing more will run. */
  gone = false;

  /**
   * @param {Api} api
   * @param {string[]} featureLevels for WebGPU, in order of preference
   */
  static async start(api, featureLevels = ["core", "compatibility"]) {
    const open = api === "webgpu" ? () => openWebGpu(featureLevels) : openWebGl;
    return new Session(await open(), open);
  }

  /**
   * @param {Device} device
   * @param {() => Promise<Device>} open
   */
  constructor(device, open) {
    this.#device = device;
    this.#open = open;
    this.adapter = device.adapter;
  }

  /**
   * Gives each lane's output words, without the padding of its texels.
   * @param {Shader} shader
   * @param {Words} input
   * @param {number} [timeLimit] in seconds
   */
  run(shader, input, timeLimit) {
    return this.use(shader, (execute) => inBatches(execute, shader, input), timeLimit);
  }

  /**
   * Compiles a shader, and gives what `work` makes of it.
   * @template Value
   * @param {Shader} shader
   * @param {(execute: Execute) => Promise<Value>} work
   * @param {number} [timeLimit] in seconds
   * @returns {Promise<Result<Value>>}
   */
  async use(shader, work, timeLimit) {
    // A device is also lost when a phone's screen locks, so a shader gets a second chance.
    for (let attempt = 0; attempt < 2; attempt++) {
      const device = (this.#device ??= await this.#reopen());
      if (!device) return { Err: { Failed: "the device was lost, and did not come back" } };
      const answer = await within(timeLimit, runOn(device, shader, work));
      if (!answer || ("Err" in answer && "TimedOut" in answer.Err)) this.close();
      if (answer) return answer;
    }
    return { Err: { Failed: "the device was lost twice while this shader ran" } };
  }

  close() {
    this.#device?.close();
    this.#device = null;
  }

  /** After a crash a browser may offer another adapter, whose results are not this one's. */
  async #reopen() {
    for (const delay of this.gone ? [] : REOPEN_DELAYS) {
      await pause(delay);
      const device = await this.#open().catch(() => null);
      if (JSON.stringify(device?.adapter) === JSON.stringify(this.adapter)) return device;
      device?.close();
    }
    this.gone = true;
    return null;
  }
}

/**
 * @template Value
 * @param {number | undefined} seconds
 * @param {Promise<Result<Value> | null>} work
 * @returns {Promise<Result<Value> | null>}
 */
function within(seconds, work) {
  if (seconds === undefined) return work;
  return new Promise((settle, reject) => {
    // A longer delay overflows, and fires at once.
    const delay = Math.min(seconds * 1000, 2 ** 31 - 1);
    const timer = setTimeout(() => settle({ Err: { TimedOut: seconds } }), delay);
    work.then(settle, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * The answer, or null if the device was lost.
 * @template Value
 * @param {Device} device
 * @param {Shader} shader
 * @param {(execute: Execute) => Promise<Value>} work
 * @returns {Promise<Result<Value> | null>}
 */
async function runOn(device, shader, work) {
  try {
    return { Ok: await device.withShader(shader, work) };
  } catch (error) {
    if (error instanceof Unsupported) return { Err: { Unsupported: error.message } };
    return (await device.isLost()) ? null : { Err: { Failed: messageOf(error).trim() } };
  }
}

/**
 * Runs at most a square texture's worth of lanes at a time.
 * @param {Execute} execute
 * @param {Shader} shader
 * @param {Words} input
 */
async function inBatches(execute, shader, input) {
  const { inputTexels, outputTexels, outputWords, warmUpRuns } = shader;
  const { texelWords, textureWidth, workgroupSize } = LAYOUT;
  const [inputStride, outputStride] = [inputTexels * texelWords, outputTexels * texelWords];
  const groups = textureWidth ** 2 / Math.max(inputTexels, outputTexels) / workgroupSize;
  const batch = Math.max(1, Math.floor(groups)) * workgroupSize;
  const lanes = input.length / inputStride;
  const output = new Uint32Array(lanes * outputWords);
  for (let first = 0; first < lanes; first += batch) {
    const count = Math.min(batch, lanes - first);
    const share = input.subarray(first * inputStride, (first + count) * inputStride);
    for (let run = 0; run < warmUpRuns; run++) await execute(share, count);
    const texels = await execute(share, count);
    for (let lane = 0; lane < count; lane++) {
      for (let word = 0; word < outputWords; word++) {
        output[(first + lane) * outputWords + word] = texels[lane * outputStride + word];
      }
    }
  }
  return output;
}
