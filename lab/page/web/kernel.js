// What both APIs need to know of kernels.

import { byId } from "./dom.js";
/** @import { Layout, Words } from "./types.js" */

/** @type {Layout} */
export const LAYOUT = JSON.parse(byId("layout", HTMLScriptElement).text);

/** A kernel that a device cannot express, by design. */
export class Unsupported extends Error {}

/**
 * Texels that show that no lane wrote them.
 * @param {number} texels
 */
export function unwritten(texels) {
  return new Uint32Array(texels * LAYOUT.texelWords).fill(LAYOUT.unwritten);
}

/**
 * Words as a texture's contents: one texel, or whole rows.
 * @param {Words} words
 */
export function image(words) {
  const texels = words.length / LAYOUT.texelWords;
  const width = texels === 1 ? 1 : LAYOUT.textureWidth;
  const height = Math.ceil(texels / width);
  const padded = unwritten(width * height);
  // The fragment stage runs the whole row, and made-up inputs could loop for ever.
  for (let at = 0; at < padded.length; at += words.length) {
    padded.set(words.subarray(0, padded.length - at), at);
  }
  return { width, height, words: padded };
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
