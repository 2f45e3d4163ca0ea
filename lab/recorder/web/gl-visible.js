// Finds which of a WebGL draw's vertices are on the screen. A close view of a large data set shows
// so few of them that an even sample would miss them all.
//
// The draw is made again in a context of the recorder's own, with `gl_Position` fed back.

import { elementsOf, reflect, setterOf } from "./gl-programs.js";
import { Context, GL } from "./gl-state.js";
import { link, targetOf } from "./gl-textures.js";
import { remembered } from "./hooks.js";
import { MAX_LOCATED, spread } from "./sample.js";

/** A software GPU takes many times longer over an instance than over a vertex. */
const MAX_LOCATED_INSTANCES = 1 << 12;

/**
 * @typedef {object} GlDraw What is needed to make a draw again.
 * @property {import("./gl-programs.js").Linked} program
 * @property {import("./gl-programs.js").Linked["values"]} values
 * @property {Uint8Array[]} blockBytes
 * @property {import("./gl-state.js").Pointer[]} pointers
 * @property {Record<string, RecordedTexture>} textures
 * @property {Geometry} geometry
 */

/** @type {Context | undefined} */
let locator;
/** @type {WeakMap<object, Map<boolean, ReturnType<typeof linkTwin>>>} */
const twins = new WeakMap();

/**
 * A program with the page's vertex shader, and no work for fragments.
 * @param {Context} context
 * @param {GlDraw["program"]} original
 * @param {boolean} isSwapped Whether vertices and instances change places.
 */
function linkTwin(context, { recorded, active }, isSwapped) {
  const { gl } = context;
  const swap = (/** @type {string} */ name) =>
    name === "gl_VertexID" ? "gl_InstanceID" : "gl_VertexID";
  const own = recorded.vertex?.text ?? "";
  const text = isSwapped ? own.replace(/\bgl_(Vertex|Instance)ID\b/g, swap) : own;
  const version = /^\s*#\s*version\s+300/.test(text) ? "#version 300 es\n" : "";
  const program = link(gl, text, `${version}void main() {}`, (program) => {
    for (const { name, location } of active.attributes)
      gl.bindAttribLocation(program, location, name);
    gl.transformFeedbackVaryings(program, ["gl_Position"], GL.INTERLEAVED_ATTRIBS);
  });
  return { program, active: program && reflect(context, program) };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} target
 * @param {RecordedTexture} texture
 */
function uploadTexture(gl, target, { size: [width, height, depth], texels, words }) {
  const [internal, layout, type, Texels] = /** @type {const} */ ({
    rgba8unorm: [GL.RGBA8, GL.RGBA, GL.UNSIGNED_BYTE, Uint8Array],
    rgba32float: [GL.RGBA32F, GL.RGBA, GL.FLOAT, Float32Array],
    rgba32sint: [GL.RGBA32I, GL.RGBA_INTEGER, GL.INT, Int32Array],
    rgba32uint: [GL.RGBA32UI, GL.RGBA_INTEGER, GL.UNSIGNED_INT, Uint32Array],
  })[texels];
  const data = new Texels(/** @type {ArrayBuffer} */ (words.buffer));
  gl.bindTexture(target, gl.createTexture());
  gl.texParameteri(target, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
  gl.texParameteri(target, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
  if (target === GL.TEXTURE_2D)
    gl.texImage2D(target, 0, internal, width, height, 0, layout, type, data);
  else gl.texImage3D(target, 0, internal, width, height, depth, 0, layout, type, data);
}

/**
 * Gives the twin program the draw's uniforms and textures.
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} twin
 * @param {GlDraw["program"]["active"]} reflected
 * @param {GlDraw} draw
 * @param {(target: number, bytes: Uint8Array) => WebGLBuffer} upload
 */
function setUniforms(gl, twin, reflected, { program, values, blockBytes, textures }, upload) {
  for (const [{ name, type, sampler }, words] of values) {
    const Numbers =
      type.scalar === "float" ? Float32Array : type.scalar === "uint" ? Uint32Array : Int32Array;
    const numbers = new Numbers(/** @type {ArrayBuffer} */ (words.buffer));
    const args = type.columns > 1 ? [false, numbers] : [numbers];
    if (!sampler) Reflect.get(gl, setterOf(type))(gl.getUniformLocation(twin, name), ...args);
  }
  reflected.blocks.forEach((block, index) => {
    const bytes = blockBytes[program.active.blocks.findIndex(({ name }) => name === block.name)];
    gl.uniformBlockBinding(twin, index, index);
    gl.bindBufferBase(
      GL.UNIFORM_BUFFER,
      index,
      upload(GL.UNIFORM_BUFFER, bytes.subarray(0, 1 << 16)),
    );
  });
  let unit = 0;
  for (const uniform of reflected.uniforms) {
    for (const name of uniform.sampler ? elementsOf(uniform) : []) {
      gl.uniform1i(gl.getUniformLocation(twin, name), unit);
      gl.activeTexture(GL.TEXTURE0 + unit++);
      if (textures[name]) uploadTexture(gl, targetOf(uniform.sampler ?? ""), textures[name]);
    }
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {GlDraw} draw
 * @param {(target: number, bytes: Uint8Array) => WebGLBuffer} upload
 * @param {number | undefined} onlyVertex Given this, each instance is drawn as that one vertex.
 */
function setAttributes(gl, { program, pointers, geometry }, upload, onlyVertex) {
  gl.bindVertexArray(gl.createVertexArray());
  geometry.inputs.forEach(({ type: { scalar }, columns }, at) => {
    columns.forEach((column, step) => {
      const index = program.active.attributes[at].location + step;
      if (!("format" in column)) {
        const words = /** @type {ArrayBuffer} */ (column.buffer);
        if (scalar === "float") gl.vertexAttrib4fv(index, new Float32Array(words));
        else if (scalar === "int") gl.vertexAttribI4iv(index, new Int32Array(words));
        else gl.vertexAttribI4uiv(index, column);
        return;
      }
      const [size, type, isNormalized, stride] = pointers[index].layout ?? [];
      const offset = column.offset + (column.divisor ? 0 : (onlyVertex ?? 0) * column.stride);
      upload(GL.ARRAY_BUFFER, column.bytes);
      gl.enableVertexAttribArray(index);
      gl.vertexAttribDivisor(
        index,
        onlyVertex === undefined ? column.divisor : Number(!column.divisor),
      );
      if (scalar === "float")
        gl.vertexAttribPointer(index, size, type, isNormalized, stride, offset);
      else gl.vertexAttribIPointer(index, size, type, stride, offset);
    });
  });
}

/**
 * Some places in a draw that are on the screen. There are none if it cannot be made again.
 * @param {GlDraw} draw
 * @param {number} most
 */
export function findVisibleInGl(draw, most) {
  const own = locator
    ? undefined
    : new OffscreenCanvas(1, 1).getContext("webgl2", { antialias: false });
  const context = (locator ??= own ? Context.of(own) : undefined);
  if (!context) return [];
  const { gl } = context;
  gl.getExtension("WEBGL_multi_draw");
  const { inputs, count, instances, vertexAt } = draw.geometry;
  const isSwapped =
    instances > Math.min(MAX_LOCATED_INSTANCES, MAX_LOCATED / count) &&
    inputs.every(({ columns }) => columns.every((one) => !("format" in one) || one.divisor <= 1));
  const known = remembered(twins, draw.program, () => new Map());
  const { program, active } = remembered(known, isSwapped, () =>
    linkTwin(context, draw.program, isSwapped),
  );
  // Where there are many instances, each is judged by its first vertex.
  const rows = Math.min(instances, isSwapped ? MAX_LOCATED : MAX_LOCATED_INSTANCES);
  const places = isSwapped ? 1 : Math.min(count, Math.ceil(MAX_LOCATED / rows));
  let [least, greatest] = [Infinity, -1];
  for (let place = 0; place < places; place++) {
    const vertex = vertexAt(place);
    if (vertex !== undefined)
      [least, greatest] = [Math.min(least, vertex), Math.max(greatest, vertex)];
  }
  const span = Math.min(greatest - least + 1, Math.ceil(MAX_LOCATED / rows));
  if (!program || !active || greatest < 0) return [];

  /** @type {Map<Uint8Array, WebGLBuffer>} */
  const buffers = new Map();
  const upload = (/** @type {number} */ target, /** @type {Uint8Array} */ bytes) => {
    const isNew = !buffers.has(bytes);
    const buffer = remembered(buffers, bytes, () => gl.createBuffer());
    gl.bindBuffer(target, buffer);
    if (isNew) gl.bufferData(target, bytes, GL.STREAM_READ);
    return buffer;
  };
  gl.useProgram(program);
  setUniforms(gl, program, active, draw, upload);
  setAttributes(gl, draw, upload, isSwapped ? least : undefined);
  const positions = new Float32Array(span * rows * 4);
  const output = upload(GL.TRANSFORM_FEEDBACK_BUFFER, new Uint8Array(positions.buffer));
  gl.bindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, output);
  gl.enable(GL.RASTERIZER_DISCARD);
  gl.beginTransformFeedback(GL.POINTS);
  if (isSwapped) gl.drawArrays(GL.POINTS, 0, rows);
  else gl.drawArraysInstanced(GL.POINTS, least, span, rows);
  gl.endTransformFeedback();
  gl.getBufferSubData(GL.TRANSFORM_FEEDBACK_BUFFER, 0, positions);
  for (const buffer of buffers.values()) gl.deleteBuffer(buffer);

  /** @type {number[]} */
  const visible = [];
  for (let instance = 0; instance < rows; instance++) {
    for (let place = 0; place < places; place++) {
      const column = (vertexAt(place) ?? Infinity) - least;
      const at = (instance * span + column) * 4;
      const reach = column < span && Math.max(Math.abs(positions[at]), Math.abs(positions[at + 1]));
      if (reach !== false && reach < positions[at + 3]) visible.push(instance * count + place);
    }
  }
  const each = isSwapped ? count : 1;
  return spread(visible.length * each, most).map(
    (at) => visible[Math.floor(at / each)] + (at % each),
  );
}
