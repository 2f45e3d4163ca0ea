// How many pixels a device moves each vertex. `positions.rs` in the results crate is the same judge.

import { LEFT_UNWRITTEN, floatFrom } from "./calls.js";
import { withoutAnswer } from "./judge.js";
import { LAYOUT } from "./kernel.js";
/** @import { Answer, Draws, Lookup, Movement, Pixel, Positions } from "./survey-types.js" */
/** @import { Fault } from "./types.js" */

/** How far outside the viewport a vertex is still in view, in pixels. */
const EDGE_PIXELS = 1;
/** The same for depth, as a part of `w`. */
const EDGE_DEPTH = 1 / 1024;
/** The part of its distance by which rounding alone may move a vertex that is far out of view. */
const FAR_ROUNDING = 2 ** -20;

/**
 * @param {Positions} positions
 * @param {number[]} clip
 * @param {number} slack
 * @returns {Pixel | null}
 */
function pixelOf({ viewport: [width, height], near }, clip, slack) {
  const [x, y, z, w] = clip;
  const isPlaced =
    clip.every(Number.isFinite) && w > 0 && z / w >= near - slack && z / w <= 1 + slack;
  return isPlaced ? [((1 + x / w) * width) / 2, ((1 - y / w) * height) / 2] : null;
}

/**
 * @param {Positions} positions
 * @param {Pixel | null} pixel
 */
function isInView({ viewport }, pixel) {
  return !!pixel?.every((at, axis) => at >= -EDGE_PIXELS && at <= viewport[axis] + EDGE_PIXELS);
}

/**
 * The nearest vertex's distance from the centre, if none is in view and yet they lie around it.
 * @param {Positions} positions
 */
function surroundView(positions) {
  const pixels = positions.right
    .map((bits) => pixelOf(positions, bits.map(floatFrom), EDGE_DEPTH))
    .filter((pixel) => pixel !== null);
  const spans = (/** @type {number} */ size, /** @type {number} */ axis) => {
    return pixels.some((at) => at[axis] >= 0) && pixels.some((at) => at[axis] <= size);
  };
  const [width, height] = positions.viewport;
  const distances = pixels.map(([x, y]) => Math.hypot(x - width / 2, y - height / 2));
  const isAround = positions.viewport.every(spans) && !pixels.some((x) => isInView(positions, x));
  return isAround ? Math.min(...distances) : null;
}

/**
 * About how far an edge through the view is shifted when a vertex outside it moves.
 * @param {Positions} positions
 * @param {Pixel} from
 * @param {Pixel} to
 * @param {number} nearest
 */
function shiftInView({ viewport: [width, height] }, from, to, nearest) {
  const [x, y] = [from[0] - width / 2, from[1] - height / 2];
  const distance = Math.hypot(x, y);
  const across = Math.abs((to[0] - from[0]) * y - (to[1] - from[1]) * x) / distance;
  return (Math.max(across - distance * FAR_ROUNDING, 0) * nearest) / distance;
}

/**
 * What becomes of a vertex, unless it is in view in neither place.
 * @param {Positions} positions
 * @param {number} vertex
 * @param {number[]} gotBits
 * @param {number | null} nearest What `surroundView` gives.
 * @returns {Movement[]}
 */
function movementOf(positions, vertex, gotBits, nearest) {
  const { viewport } = positions;
  const [from, to] = [positions.right[vertex], gotBits].map((bits) => bits.map(floatFrom));
  const [right, got] = [from, to].map((clip) => pixelOf(positions, clip, EDGE_DEPTH));
  const isSeen = (/** @type {Pixel | null} */ pixel) => isInView(positions, pixel);
  const whole = { vertex, right, got, pixels: Math.hypot(...viewport) };
  if (from.every(Number.isFinite) && !to.every(Number.isFinite)) {
    return [{ ...whole, effect: "not-a-number" }];
  }
  if (right && got) {
    const pixels = Math.hypot(got[0] - right[0], got[1] - right[1]);
    if (isSeen(right) || isSeen(got)) return [{ ...whole, effect: "moves", pixels }];
    if (nearest === null) return [];
    return [{ ...whole, effect: "moves", pixels: shiftInView(positions, right, got, nearest) }];
  }
  if (right && isSeen(pixelOf(positions, from, 0))) return [{ ...whole, effect: "vanishes" }];
  return got && isSeen(pixelOf(positions, to, 0)) ? [{ ...whole, effect: "appears" }] : [];
}

/**
 * Any other effect is worse than a move.
 * @param {Movement} one
 * @param {Movement} other
 */
export function isFurther(one, other) {
  const order = Number(one.effect !== "moves") - Number(other.effect !== "moves");
  return (order || one.pixels - other.pixels) > 0;
}

/**
 * @param {Movement} movement
 * @param {number} threshold
 */
export function isVisible({ effect, pixels }, threshold) {
  return effect !== "moves" || pixels > threshold;
}

/**
 * A visible move counts even if another job gave no words.
 * @param {Draws} draws
 * @param {Lookup} answerTo
 * @returns {Answer}
 */
export function judgeDraws({ draws, threshold }, answerTo) {
  let [judged, failed] = [0, 0];
  /** @type {Answer["moved"]} */
  let moved;
  /** @type {Fault | undefined} */
  let fault;
  for (const draw of draws) {
    const { job, stride, positions } = draw;
    const answer = answerTo(job);
    const got = positions.right.map((_, at) => {
      return "Ok" in answer ? Array.from(answer.Ok.subarray(at * stride, at * stride + 4)) : [];
    });
    if ("Err" in answer || got.some((bits) => bits.length < 4 || bits.includes(LAYOUT.unwritten))) {
      fault ??= "Err" in answer ? answer.Err : LEFT_UNWRITTEN;
      continue;
    }
    const nearest = surroundView(positions);
    const movements = got.flatMap((bits, vertex) => movementOf(positions, vertex, bits, nearest));
    for (const worst of movements) {
      judged++;
      if (isVisible(worst, threshold)) failed++;
      if (!moved || isFurther(worst, moved.worst)) moved = { draw, movements, worst, threshold };
    }
  }
  if (failed > 0) {
    return {
      verdict: "fail",
      judged,
      failed,
      moved,
      detail: `${failed} of ${judged} vertices move`,
    };
  }
  if (fault || !moved) {
    return withoutAnswer(fault ?? { Unsupported: "none of its sampled vertices is in view" });
  }
  const detail = `${judged} within ${moved.worst.pixels.toFixed(2)} pixels`;
  return { verdict: "pass", judged, failed, moved, detail };
}
