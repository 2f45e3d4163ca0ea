// Reads back a WebGL texture as a shader sees it. The page has stopped, so its state may be changed.

import { GL, uploads } from "./gl-state.js";
import { remembered } from "./hooks.js";
import { requireRecordable, textureOf, wordsOf } from "./memory.js";
import { requireContents } from "./pixels.js";

/** @typedef {import("./gl-state.js").Context} Context */

/**
 * The target that a type of sampler reads.
 * @param {string} sampler
 */
export function targetOf(sampler) {
  if (sampler.includes("ARRAY")) return GL.TEXTURE_2D_ARRAY;
  if (sampler.includes("CUBE")) return GL.TEXTURE_CUBE_MAP;
  return sampler.includes("3D") ? GL.TEXTURE_3D : GL.TEXTURE_2D;
}

/**
 * Links a program of the recorder's own, unless WebGL refuses it.
 * @param {WebGL2RenderingContext} gl
 * @param {string} vertex
 * @param {string} fragment
 * @param {(program: WebGLProgram) => void} [prepare] What to do before the link.
 */
export function link(gl, vertex, fragment, prepare) {
  const program = gl.createProgram();
  [vertex, fragment].forEach((text, at) => {
    const shader = /** @type {WebGLShader} */ (
      gl.createShader(at ? GL.FRAGMENT_SHADER : GL.VERTEX_SHADER)
    );
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  prepare?.(program);
  gl.linkProgram(program);
  return gl.getProgramParameter(program, GL.LINK_STATUS) ? program : null;
}

const COVER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }`;

/**
 * A fragment shader that writes the bits of a layer's texels, or for layer -1 the texture's size.
 * @param {string} sampler
 */
function copier(sampler) {
  const letter = sampler.startsWith("INT") ? "i" : sampler.startsWith("UNSIGNED") ? "u" : "";
  const shape = sampler.includes("ARRAY") ? "2DArray" : sampler.includes("3D") ? "3D" : "2D";
  const [place, rest] = shape === "2D" ? ["at", "1, 0"] : ["ivec3(at, layer)", "0"];
  return `#version 300 es
precision highp int;
uniform highp ${letter}sampler${shape} source;
uniform int layer;
out highp uvec4 bits;
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  bits = layer < 0 ? uvec4(textureSize(source, 0), ${rest})
    : ${letter ? "uvec4" : "floatBitsToUint"}(texelFetch(source, ${place}, 0));
}`;
}

/** @type {WeakMap<Context, Map<string, WebGLProgram | null>>} */
const copiers = new WeakMap();

/**
 * Drawing from the texture works for every format, where reading it as an attachment does not.
 * @param {Context} context
 * @param {string} sampler
 * @param {boolean | undefined} isBytes
 */
function readByDrawing(context, sampler, isBytes) {
  const { gl } = context;
  const known = remembered(copiers, context, () => new Map());
  const program = remembered(known, sampler, () => link(gl, COVER, copier(sampler)));
  const nearest = gl.createSampler();
  gl.samplerParameteri(nearest, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
  gl.samplerParameteri(nearest, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
  gl.bindSampler(0, nearest);
  gl.useProgram(program);
  gl.bindVertexArray(gl.createVertexArray());
  gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
  for (const what of [GL.PACK_ROW_LENGTH, GL.PACK_SKIP_PIXELS, GL.PACK_SKIP_ROWS])
    gl.pixelStorei(what, 0);
  for (const what of [GL.BLEND, GL.CULL_FACE, GL.SCISSOR_TEST, GL.RASTERIZER_DISCARD])
    gl.disable(what);
  gl.colorMask(true, true, true, true);
  const target = gl.createRenderbuffer();
  gl.bindRenderbuffer(GL.RENDERBUFFER, target);
  gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, target);
  /** @type {(layer: number, width: number, height: number, into: Uint32Array) => Uint32Array} */
  const copy = (layer, width, height, into) => {
    gl.renderbufferStorage(GL.RENDERBUFFER, GL.RGBA32UI, width, height);
    gl.viewport(0, 0, width, height);
    gl.uniform1i(gl.getUniformLocation(program, "layer"), layer);
    gl.drawArrays(GL.TRIANGLES, 0, 3);
    gl.readPixels(0, 0, width, height, GL.RGBA_INTEGER, GL.UNSIGNED_INT, into);
    return into;
  };
  const size = [...copy(-1, 1, 1, new Uint32Array(4)).subarray(0, 3)];
  requireRecordable(size);
  const [width, height, layers] = size;
  const words = new Uint32Array(width * height * layers * 4);
  for (let layer = 0; layer < layers; layer++) {
    copy(layer, width, height, words.subarray(layer * width * height * 4));
  }
  const integers = sampler.startsWith("INT") ? "rgba32sint" : "rgba32uint";
  const floats = isBytes ? "rgba8unorm" : "rgba32float";
  return textureOf(size, sampler.includes("INT") ? integers : floats, words);
}

/**
 * WebGL 1 has no integers to draw bits into.
 * @param {Context} context
 * @param {WebGLTexture} texture
 * @returns {RecordedTexture}
 */
function readAsAttachment({ gl }, texture) {
  const { size = [0, 0, 0], isBytes } = uploads.get(texture) ?? {};
  requireRecordable(size);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
  const texels = new (isBytes ? Uint8Array : Float32Array)(size[0] * size[1] * 4);
  gl.readPixels(0, 0, size[0], size[1], GL.RGBA, isBytes ? GL.UNSIGNED_BYTE : GL.FLOAT, texels);
  const words = wordsOf(new Uint8Array(texels.buffer));
  return { size, texels: isBytes ? "rgba8unorm" : "rgba32float", words };
}

/** @type {WeakMap<WebGLTexture, RecordedTexture>} */
const glTexturesRead = new WeakMap();

/**
 * @typedef {object} BoundTexture What a sampler uniform led to at a draw.
 * @property {string} name
 * @property {string} sampler The name of its type.
 * @property {WebGLTexture | null | undefined} texture
 * @property {number | undefined} version
 * @property {WebGLSampler | null | undefined} samplerObject
 */

/**
 * Gives a texture and how it is sampled, or throws why it cannot.
 * @param {Context} context
 * @param {BoundTexture} bound
 */
export function readGlTexture(context, { sampler, texture, version, samplerObject }) {
  const { gl, isWebgl2 } = context;
  if (/CUBE|SHADOW|EXTERNAL/.test(sampler)) throw new Error(`a ${sampler} is not read back`);
  requireContents(texture);
  if (!texture || version === undefined) {
    // WebGL reads an absent or empty texture as opaque black.
    const black = textureOf(
      [1, 1, 1],
      "rgba8unorm",
      new Uint32Array(Float32Array.of(0, 0, 0, 1).buffer),
    );
    return { texture: black, sampler: { filter: "nearest", wrap: Array(3).fill("repeat") } };
  }
  if (!gl.isTexture(texture)) throw new Error("it was deleted after the draw");
  if (uploads.get(texture)?.version !== version) throw new Error("it was changed after the draw");
  gl.activeTexture(GL.TEXTURE0);
  gl.bindTexture(targetOf(sampler), texture);
  const setting = (/** @type {number} */ what) =>
    samplerObject && gl.isSampler(samplerObject)
      ? gl.getSamplerParameter(samplerObject, what)
      : gl.getTexParameter(targetOf(sampler), what);
  const wraps = [
    GL.TEXTURE_WRAP_S,
    GL.TEXTURE_WRAP_T,
    isWebgl2 ? GL.TEXTURE_WRAP_R : GL.TEXTURE_WRAP_T,
  ];
  const names = { [GL.CLAMP_TO_EDGE]: "clamp-to-edge", [GL.MIRRORED_REPEAT]: "mirror-repeat" };
  const wrap = wraps.map((what) => Reflect.get(names, setting(what)) ?? "repeat");
  const filter = setting(GL.TEXTURE_MAG_FILTER) === GL.LINEAR ? "linear" : "nearest";
  const read = () => {
    while (gl.getError() !== GL.NO_ERROR);
    gl.bindFramebuffer(GL.FRAMEBUFFER, gl.createFramebuffer());
    const texels = isWebgl2
      ? readByDrawing(context, sampler, uploads.get(texture)?.isBytes)
      : readAsAttachment(context, texture);
    const hasFailed = gl.getError() !== GL.NO_ERROR || texels.words.length === 0;
    if (hasFailed) throw new Error("WebGL cannot read its format back");
    return texels;
  };
  return { texture: remembered(glTexturesRead, texture, read), sampler: { filter, wrap } };
}
