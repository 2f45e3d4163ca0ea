// Holds WebGL's draws, with all that they read.

import { addDraw, markCleared } from "./frames.js";
import { elementsOf, linked, times, uniformTexts } from "./gl-programs.js";
import { GL, GL_PROTOTYPES, observeGl, uploads } from "./gl-state.js";
import { readGlTexture, targetOf } from "./gl-textures.js";
import { findVisibleInGl } from "./gl-visible.js";
import { disableOnStop, omissions, remembered } from "./hooks.js";
import { requireContents } from "./pixels.js";
import { formatBytes, indexedBy } from "./vertices.js";

/**
 * @typedef {object} GlRange One draw of a call, which may make several.
 * @property {number} start The first vertex, or the offset of the first index in bytes.
 * @property {number} count
 * @property {number} [instances]
 */

/** By WebGL's number for each mode. */
const TOPOLOGIES = [
  ...["point-list", "line-list", "line-loop", "line-strip"],
  ...["triangle-list", "triangle-strip", "triangle-fan"],
];

/** What an attribute that was never given a value reads. */
const UNSET = new Uint32Array(Float32Array.of(0, 0, 0, 1).buffer);

/**
 * @param {number} count
 * @param {number} type
 * @param {boolean} isNormalized
 * @returns {VertexFormat}
 */
function glFormat(count, type, isNormalized) {
  const is = (/** @type {number[]} */ ...types) => types.includes(type);
  const bits = is(GL.BYTE, GL.UNSIGNED_BYTE)
    ? 8
    : is(GL.SHORT, GL.UNSIGNED_SHORT, GL.HALF_FLOAT)
      ? 16
      : 32;
  if (is(GL.FLOAT, GL.HALF_FLOAT)) return { bits, count, encoding: "float" };
  const sign = is(GL.BYTE, GL.SHORT, GL.INT, GL.INT_2_10_10_10_REV) ? "s" : "u";
  const packing = is(GL.INT_2_10_10_10_REV, GL.UNSIGNED_INT_2_10_10_10_REV)
    ? "10-10-10-2"
    : undefined;
  return { bits, count, encoding: `${sign}${isNormalized ? "norm" : "int"}`, packing };
}

/**
 * Gives a function that returns the attributes as they are now.
 * @param {import("./gl-programs.js").Linked} program
 * @returns {() => VertexInput[]}
 */
function holdAttributes({ context, active }) {
  /** @type {Map<unknown, () => Uint8Array>} */
  const held = new Map();
  const holdColumn = (/** @type {number} */ index) => {
    const { isEnabled, buffer, layout = [], divisor = 0 } = context.pointers[index] ?? {};
    const constant = context.constants[index] ?? UNSET;
    if (!isEnabled) return () => constant;
    const contents = remembered(held, buffer, () => context.hold(buffer));
    return (/** @type {Map<unknown, Uint8Array>} */ read) => {
      const [count = 4, type = GL.FLOAT, isNormalized, stride, offset = 0] = layout;
      const [format, bytes] = [
        glFormat(count, type, isNormalized),
        remembered(read, buffer, contents),
      ];
      return { bytes, offset, stride: stride || formatBytes(format), divisor, format };
    };
  };
  const columns = active.attributes.map(({ location, type }) =>
    times(type.columns, (step) => holdColumn(location + step)),
  );
  return () => {
    const read = new Map();
    return active.attributes.map(({ name, type }, at) => ({
      ...{ key: name, type },
      columns: columns[at].map((column) => column(read)),
    }));
  };
}

/**
 * @param {import("./gl-programs.js").Linked} program
 * @returns {import("./gl-textures.js").BoundTexture[]}
 */
function boundTextures({ context, active, values }) {
  return active.uniforms.flatMap((uniform) => {
    const { sampler } = uniform;
    if (!sampler) return [];
    return elementsOf(uniform).map((name, element) => {
      const unit = values.get(uniform)?.[element] ?? 0;
      const texture = context.textures.get(`${unit} ${targetOf(sampler)}`);
      const version = uploads.get(texture ?? {})?.version;
      return { name, sampler, texture, version, samplerObject: context.samplers[unit] };
    });
  });
}

/**
 * @param {import("./gl-state.js").Context} context
 * @param {import("./gl-textures.js").BoundTexture[]} bound
 * @param {ProgramNeeds} needs
 */
function readVertexTextures(context, bound, needs) {
  /** @type {Pick<DrawInputs, "missing" | "textures" | "samplers">} */
  const read = { missing: [], textures: {}, samplers: {} };
  for (const one of bound) {
    if (needs.vertex?.includes(one.name.split(/[.[]/)[0]) === false) continue;
    try {
      const { texture, sampler } = readGlTexture(context, one);
      [read.textures[one.name], read.samplers[one.name]] = [texture, sampler];
      const choosesLevel = needs.vertex?.some((word) =>
        /^texture.*(Lod|Grad)|^texelFetch/.test(word),
      );
      if (choosesLevel && uploads.get(one.texture ?? {})?.hasLevels) {
        omissions.add(`Only the first mip level of the texture \`${one.name}\` is recorded`);
      }
    } catch (error) {
      read.missing.push(`the texture \`${one.name}\`: ${/** @type {Error} */ (error).message}`);
    }
  }
  return read;
}

/**
 * @param {import("./gl-state.js").Context} context
 * @returns {object} The framebuffer that is drawn into, or for the canvas its context.
 */
const surfaceOf = (context) => context.gl.getParameter(GL.FRAMEBUFFER_BINDING) ?? context;

/** @type {import("./gl-state.js").GlObservers[string]} */
function clearBuffer(context, [buffer]) {
  if (buffer === GL.COLOR) markCleared(surfaceOf(context));
}

/**
 * @param {import("./gl-state.js").Context} context
 * @param {number} mode
 * @param {number | undefined} indexType
 * @param {GlRange[]} ranges
 */
function holdGlDraws(context, mode, indexType, ranges) {
  const { gl, isWebgl2 } = context;
  const program = linked.get(gl.getParameter(GL.CURRENT_PROGRAM));
  if (!program?.isValid || !TOPOLOGIES[mode]) return;
  const [x, y, width, height] = gl.getParameter(GL.VIEWPORT);
  const isDiscarded = isWebgl2 && gl.isEnabled(GL.RASTERIZER_DISCARD);
  const surface = surfaceOf(context);
  const offscreen = isDiscarded || surface !== context;
  const [values, pointers] = [new Map(program.values), [...context.pointers]];
  const [attributes, bound] = [holdAttributes(program), boundTextures(program)];
  if (context.feedback.length > 0) bound.forEach(({ texture }) => requireContents(texture));
  const indices = indexType && context.hold(context.bufferAt(GL.ELEMENT_ARRAY_BUFFER));
  const blocks = program.active.blocks.map((_, index) => {
    const { buffer, offset } = context.uniformBuffers[program.bindings[index] ?? 0] ?? {};
    const contents = context.hold(buffer);
    return () => contents().subarray(offset);
  });
  ranges.forEach(({ start, count, instances = 1 }, drawId) => {
    /** @type {HeldDraw["inputs"]} */
    const inputs = async (needs) => {
      const read = readVertexTextures(context, bound, needs);
      if (isDiscarded) read.missing.push("its outputs, which went to transform feedback alone");
      const blockBytes = blocks.map((block) => block());
      const uniforms = uniformTexts(program.active, values, blockBytes, needs, read.missing);
      if (needs.vertex?.includes("gl_DrawID")) uniforms.gl_DrawID = `int ${drawId}`;
      const indexBytes = indexType ? glFormat(1, indexType, false).bits / 8 : 0;
      const vertexAt = indices
        ? indexedBy(indices().subarray(start), indexBytes, isWebgl2)
        : (/** @type {number} */ place) => start + place;
      const geometry = { inputs: attributes(), count, instances, firstInstance: 0, vertexAt };
      const draw = { program, values, blockBytes, pointers, textures: read.textures, geometry };
      return {
        ...read,
        uniforms,
        geometry,
        findVisible: async (most) => findVisibleInGl(draw, most),
      };
    };
    const [topology, viewport] = [TOPOLOGIES[mode], { x, y, width, height }];
    const size = count > 0 ? count * instances : 0;
    addDraw(program.recorded, { topology, offscreen, surface, viewport, size, inputs });
  });
}

/**
 * The draws of a call of `WEBGL_multi_draw`, whose arguments are lists, each with an offset.
 * @param {(keyof GlRange)[]} fields What each list holds.
 * @param {any[]} args The lists and offsets, and then the number of draws.
 */
function multiple(fields, args) {
  return times(args[fields.length * 2], (draw) => {
    const values = fields.map((field, at) => [field, args[at * 2][args[at * 2 + 1] + draw]]);
    return /** @type {GlRange} */ (Object.fromEntries(values));
  });
}

/** @type {import("./gl-state.js").GlObservers[string]} */
function drawArrays(context, [mode, start, count, instances]) {
  holdGlDraws(context, mode, undefined, [{ start, count, instances }]);
}

/** @type {import("./gl-state.js").GlObservers[string]} */
function drawElements(context, [mode, count, type, start, instances]) {
  holdGlDraws(context, mode, type, [{ start, count, instances }]);
}

observeGl({
  clear(context, [mask]) {
    // A shadow map has only depth, while a canvas's depth is cleared to draw over the picture.
    const surface = surfaceOf(context);
    if (mask & (GL.COLOR_BUFFER_BIT | (surface === context ? 0 : GL.DEPTH_BUFFER_BIT)))
      markCleared(surface);
  },
  clearBufferfv: clearBuffer,
  clearBufferiv: clearBuffer,
  clearBufferuiv: clearBuffer,
  drawArrays: (context, args) => drawArrays(context, args.slice(0, 3), undefined),
  drawArraysInstanced: drawArrays,
  drawElements: (context, args) => drawElements(context, args.slice(0, 4), undefined),
  drawElementsInstanced: drawElements,
  drawRangeElements(context, [mode, , , count, type, start]) {
    holdGlDraws(context, mode, type, [{ start, count }]);
  },
  multiDrawArrays(context, [mode, ...lists]) {
    holdGlDraws(context, mode, undefined, multiple(["start", "count"], lists));
  },
  multiDrawArraysInstanced(context, [mode, ...lists]) {
    holdGlDraws(context, mode, undefined, multiple(["start", "count", "instances"], lists));
  },
  multiDrawElements(context, [mode, counts, offset, type, ...rest]) {
    holdGlDraws(context, mode, type, multiple(["count", "start"], [counts, offset, ...rest]));
  },
  multiDrawElementsInstanced(context, [mode, counts, offset, type, ...rest]) {
    const lists = [counts, offset, ...rest];
    holdGlDraws(context, mode, type, multiple(["count", "start", "instances"], lists));
  },
});

for (const prototype of GL_PROTOTYPES) {
  disableOnStop(prototype, /^(draw(Arr|Ele|Ran)|clear|blit|delete)|[tT]ex(Sub)?Image/);
}
