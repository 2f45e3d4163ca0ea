// Spares a software GPU the page's drawing, which can take it a minute for one large shader.
//
// Pixels matter to a capture only if they come back: to a script, or to a vertex shader. When they
// do, the lab is told, and records the page again with nothing spared.

import { Context, GL, GL_PROTOTYPES, forEachExtension, observeGl } from "./gl-state.js";
import { isStopped, observe, prototypeOf, replace } from "./hooks.js";

/** The textures that the GPU has drawn or copied into. @type {WeakSet<object>} */
const rendered = new WeakSet();
let hasSpared = false;

/** Says that the page has read pixels back. */
export function requirePixels() {
  if (hasSpared) fp64LabSignal("pixels");
}

/** @param {object | null | undefined} texture */
export function markRendered(texture) {
  if (texture) rendered.add(texture);
}

/**
 * Says that a shader whose results are recorded reads a texture.
 * @param {object | null | undefined} texture
 */
export function requireContents(texture) {
  if (texture && rendered.has(texture)) requirePixels();
}

const DRAWS_PIXELS = /^((multiD|d)raw($|Arr|Ele|Ran|Ind)|clear($|Buffer)|blitFramebuffer)/;

/**
 * Makes the methods that draw do nothing, but for the calls that are needed.
 * @param {any} owner A prototype or an extension.
 * @param {(self: any) => boolean} isNeeded
 */
function spare(owner, isNeeded) {
  for (const name in recorderOptions.rasterize ? {} : owner) {
    if (!DRAWS_PIXELS.test(name)) continue;
    replace(owner, name, (self, args, call) => {
      if (isNeeded(self)) call(...args);
      else hasSpared = true;
    });
  }
}

const isFeedingBack = (/** @type {object} */ page) => Context.of(page).feedback.length > 0;
for (const prototype of GL_PROTOTYPES) spare(prototype, isFeedingBack);
forEachExtension((extension, page) => spare(extension, () => isFeedingBack(page)));
// Once the page has stopped, the draws are the recorder's own.
spare(prototypeOf("GPURenderPassEncoder"), () => isStopped);
spare(prototypeOf("GPURenderBundleEncoder"), () => false);

/** @type {import("./gl-state.js").GlObservers[string]} */
function copyToTexture(context, [target]) {
  markRendered(context.textures.get(`${context.unit} ${target}`));
}

observeGl({
  framebufferTexture2D: (_, [, , , texture]) => markRendered(texture),
  framebufferTextureLayer: (_, [, , texture]) => markRendered(texture),
  copyTexImage2D: copyToTexture,
  copyTexSubImage2D: copyToTexture,
  copyTexSubImage3D: copyToTexture,
  readPixels: requirePixels,
  endQuery(_, [target]) {
    if (target === GL.ANY_SAMPLES_PASSED || target === GL.ANY_SAMPLES_PASSED_CONSERVATIVE)
      requirePixels();
  },
});
observe(prototypeOf("GPURenderPassEncoder"), { endOcclusionQuery: requirePixels });
