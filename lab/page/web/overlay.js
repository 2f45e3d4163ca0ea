// Draws where a draw's vertices belong, and where the device put them.

import { element } from "./dom.js";
import { isVisible } from "./movements.js";
/** @import { Answer, Movement, Pixel } from "./survey-types.js" */

/** A picture's width in its own units, which on a phone are about CSS pixels. */
const PICTURE_WIDTH = 320;
/** A move that is shorter than this in the whole picture gets a close-up. */
const CLEAR_MOVE = 24;
/** A close-up is this many times as wide as its move. */
const CLOSE_UP = 5;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * The part of the screen that starts at `corner` and has this `size`.
 * @param {Movement[]} movements
 * @param {number} threshold
 * @param {Pixel} corner
 * @param {Pixel} size
 * @param {string} caption
 */
function picture(movements, threshold, [left, top], [width, height], caption) {
  const scale = PICTURE_WIDTH / Math.max(width, height, 1);
  const place = (/** @type {Pixel} */ [x, y]) => [(x - left) * scale, (y - top) * scale];
  const [across, down] = place([left + width, top + height]);
  // The margin shows vertices that lie on the very edge.
  const viewBox = `-8 -8 ${across + 16} ${down + 16}`;
  const svg = shape("svg", { viewBox, role: "img", "aria-label": caption });
  const [lines, rings, dots] = [0, 1, 2].map(() => shape("g", {}));
  for (const movement of movements) {
    const [right, got] = [movement.right, movement.got].map((pixel) => pixel && place(pixel));
    const tone = isVisible(movement, threshold) ? "fail" : "pass";
    if (right && got) {
      lines.append(
        shape("line", { class: tone, x1: right[0], y1: right[1], x2: got[0], y2: got[1] }),
      );
    }
    if (right) rings.append(shape("circle", { class: "right", cx: right[0], cy: right[1], r: 5 }));
    if (got)
      dots.append(shape("circle", { class: `got ${tone}`, cx: got[0], cy: got[1], r: 2.75 }));
  }
  svg.append(shape("rect", { width: across, height: down }), lines, rings, dots);
  return element("figure", "", svg, element("figcaption", "note", caption));
}

/**
 * The whole draw, and a close-up of a move that would be too small to see in it.
 * @param {NonNullable<Answer["moved"]>} moved
 */
export function overlay({ draw, movements, worst, threshold }) {
  const { viewport } = draw.positions;
  const whole =
    `Draw ${draw.number}, ${viewport.join(" × ")} pixels. ` +
    "A ring is where a vertex belongs, and a dot is where this device put it.";
  const pictures = [picture(movements, threshold, [0, 0], viewport, whole)];
  const { right, got, pixels } = worst;
  const isSmall = (pixels * PICTURE_WIDTH) / Math.max(...viewport) < CLEAR_MOVE;
  if (right && got && isSmall && isVisible(worst, threshold)) {
    const width = Math.ceil(pixels * CLOSE_UP);
    /** @type {Pixel} */
    const corner = [(right[0] + got[0] - width) / 2, (right[1] + got[1] - width / 2) / 2];
    const caption = `Around the vertex that moves furthest, ${width} pixels wide.`;
    pictures.push(picture(movements, threshold, corner, [width, width / 2], caption));
  }
  return pictures;
}
