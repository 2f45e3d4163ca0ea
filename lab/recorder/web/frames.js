// Holds each program's draws from the last frame in which it drew, and the earlier ones that
// nothing has cleared away.

import { remembered } from "./hooks.js";

/** The most draws of one program in one frame that are held. Past it they are thinned evenly. */
const MAX_HELD = 2048;
/** The most that are held from earlier frames: the first of them, and the last. */
const MAX_EARLIER = 32;

/**
 * @typedef {object} Frame
 * @property {number} number
 * @property {HeldDraw[]} draws Every `step`th of the `count` that were made.
 * @property {HeldDraw[]} earlier Those of earlier frames that were not cleared when this began.
 * @property {number} step
 * @property {number} count
 * @property {number} size The sum of their sizes.
 * @property {number} greatest The greatest `size` of this frame and the earlier ones.
 */

/**
 * The last frames of each program. Those off the screen are apart, so that a pass which picks
 * does not take the place of the picture.
 * @type {Map<RecordedProgram, Map<boolean, Frame>>}
 */
export const programs = new Map();

const [signal, defer] = [fp64LabSignal, setTimeout];
let frameNumber = 0;
/** The words that the lab has been sent in this frame. @type {Set<string>} */
const signalled = new Set();

/** Takes the draws that follow for a new frame's. */
function endFrame() {
  frameNumber++;
  signalled.clear();
}

/**
 * A frame is what one task does, since not every page draws in `requestAnimationFrame`.
 * @param {"drew" | "grew"} word The second says that the page is still building its scene.
 */
function tell(word) {
  if (signalled.has(word)) return;
  if (signalled.size === 0) defer(endFrame);
  signalled.add(word);
  signal(word);
}

/** The frame of each surface's last clearing, and of each draw. @type {WeakMap<object, number>} */
const frameOf = new WeakMap();

/** @param {object} surface */
export function markCleared(surface) {
  frameOf.set(surface, frameNumber);
}

/** @param {HeldDraw} draw */
const isUncleared = (draw) => (frameOf.get(draw.surface) ?? -1) <= (frameOf.get(draw) ?? 0);

/** @param {RecordedProgram} program */
export function addProgram(program) {
  programs.set(program, new Map());
  tell("grew");
}

/**
 * @param {RecordedProgram} program
 * @param {HeldDraw} draw
 */
export function addDraw(program, draw) {
  if (!(draw.size > 0 && draw.viewport.width > 0 && draw.viewport.height > 0)) return;
  tell("drew");
  const frames = remembered(programs, program, () => new Map());
  let frame = frames.get(draw.offscreen);
  if (frame?.number !== frameNumber) {
    const greatest = frame?.greatest ?? 0;
    const earlier = frame ? [...frame.earlier, ...frame.draws].filter(isUncleared) : [];
    earlier.splice(MAX_EARLIER / 2, earlier.length - MAX_EARLIER);
    frame = { number: frameNumber, earlier, draws: [], step: 1, count: 0, size: 0, greatest };
    frames.set(draw.offscreen, frame);
  }
  frameOf.set(draw, frameNumber);
  if (frame.count++ % frame.step === 0) frame.draws.push(draw);
  if (frame.draws.length === MAX_HELD) {
    frame.draws = frame.draws.filter(
      (/** @type {HeldDraw} */ _, /** @type {number} */ at) => at % 2 === 0,
    );
    frame.step *= 2;
  }
  frame.size += draw.size;
  if (frame.size > frame.greatest) {
    frame.greatest = frame.size;
    tell("grew");
  }
}
