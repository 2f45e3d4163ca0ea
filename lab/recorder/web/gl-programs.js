// Follows WebGL's programs and the values of their uniforms.

import { addProgram } from "./frames.js";
import { GL, observeGl } from "./gl-state.js";
import { valueText } from "./memory.js";

/**
 * @typedef {object} Uniform An active uniform.
 * @property {string} name Without the `[0]` of an array.
 * @property {boolean} isArray
 * @property {number} length Its elements.
 * @property {ValueType} type A sampler's is `int`.
 * @property {string} [sampler] The name of a sampler's type in WebGL, such as `INT_SAMPLER_2D`.
 * @property {number} block The index of its block, or -1.
 * @property {number[]} layout In a block: its offset, its two strides, and whether rows come first.
 */

/** The name of each of GLSL's types, by its number in WebGL. */
const TYPE_NAMES = new Map(
  Object.keys(GL ?? {})
    .filter((name) => /^(FLOAT|BOOL|(UNSIGNED_)?INT)(_(VEC|MAT).*)?$|SAMPLER_(\d|CUBE)/.test(name))
    .map((name) => [Reflect.get(GL, name), name]),
);

/**
 * @param {number} number
 * @returns {{ type: ValueType, sampler?: string }}
 */
function typeOf(number) {
  const name = TYPE_NAMES.get(number) ?? "SAMPLER_EXTERNAL";
  if (name.includes("SAMPLER"))
    return { type: { scalar: "int", columns: 1, rows: 1 }, sampler: name };
  const [, shape, first = 1, rows = first] = /(VEC|MAT)(\d)(?:x(\d))?/.exec(name) ?? [];
  const scalar = /** @type {const} */ ({ F: "float", I: "int", U: "uint", B: "bool" })[name[0]];
  const columns = shape === "MAT" ? Number(first) : 1;
  return { type: { scalar: scalar ?? "float", columns, rows: Number(rows) } };
}

/**
 * What a function gives for each index below a count.
 * @template T
 * @param {number} length
 * @param {(index: number) => T} make
 */
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/**
 * A linked program's active attributes, uniforms and blocks. Asking waits for the link to end.
 * @param {import("./gl-state.js").Context} context
 * @param {WebGLProgram} program
 */
export function reflect({ gl, isWebgl2 }, program) {
  const count = (/** @type {number} */ what) => gl.getProgramParameter(program, what) ?? 0;
  const attributes = times(count(GL.ACTIVE_ATTRIBUTES), (index) => {
    const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveAttrib(program, index));
    return { name, location: gl.getAttribLocation(program, name), type: typeOf(type).type };
  }).filter(({ location }) => location >= 0);
  const indices = times(count(GL.ACTIVE_UNIFORMS), (index) => index);
  const blocks = times(isWebgl2 ? count(GL.ACTIVE_UNIFORM_BLOCKS) : 0, (index) => ({
    name: gl.getActiveUniformBlockName(program, index) ?? "",
    /** @type {number[]} */
    members: [
      ...gl.getActiveUniformBlockParameter(program, index, GL.UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES),
    ],
  }));
  const [blockIndices, ...layouts] = [
    ...[GL.UNIFORM_BLOCK_INDEX, GL.UNIFORM_OFFSET, GL.UNIFORM_ARRAY_STRIDE],
    ...[GL.UNIFORM_MATRIX_STRIDE, GL.UNIFORM_IS_ROW_MAJOR],
  ].map((what) => (blocks.length > 0 ? gl.getActiveUniforms(program, indices, what) : []));
  /** @type {Uniform[]} */
  const uniforms = indices.map((index) => {
    const { name, size, type } = /** @type {WebGLActiveInfo} */ (
      gl.getActiveUniform(program, index)
    );
    const isArray = name.endsWith("[0]");
    return {
      ...{ name: isArray ? name.slice(0, -3) : name, isArray, length: size, ...typeOf(type) },
      block: blockIndices[index] ?? -1,
      layout: layouts.map((list) => Number(list[index])),
    };
  });
  return { attributes, uniforms, blocks };
}

/** A program since it was last linked. */
export class Linked {
  /** The words of the loose uniforms that were set. Each array is replaced, never changed. */
  values = /** @type {Map<Uniform, Uint32Array>} */ (new Map());
  /** The binding point of each block. @type {number[]} */
  bindings = [];
  /** @type {ReturnType<typeof reflect> | undefined} */
  #active;
  /** @type {boolean | undefined} */
  #isValid;

  /**
   * @param {import("./gl-state.js").Context} context
   * @param {WebGLProgram} program
   */
  constructor(context, program) {
    this.context = context;
    this.program = program;
    const stage = (/** @type {number} */ type) => {
      const shaders = context.gl.getAttachedShaders(program) ?? [];
      return shaders.map((shader) => compiled.get(shader)).find((shader) => shader?.type === type);
    };
    /** @type {RecordedProgram} */
    this.recorded = {
      api: context.isWebgl2 ? "webgl2" : "webgl1",
      vertex: stage(GL.VERTEX_SHADER),
      fragment: stage(GL.FRAGMENT_SHADER),
      isValid: () => this.isValid,
    };
  }

  /** A program that was deleted before anyone asked is taken to be valid. */
  get isValid() {
    const { gl } = this.context;
    return (this.#isValid ??=
      linked.get(this.program) !== this ||
      !gl.isProgram(this.program) ||
      gl.getProgramParameter(this.program, GL.LINK_STATUS) === true);
  }

  get active() {
    return (this.#active ??= reflect(this.context, this.program));
  }
}

/** @type {WeakMap<WebGLShader, RecordedStage & { type: number }>} */
const compiled = new WeakMap();
/** @type {WeakMap<WebGLShader, number>} */
const shaderTypes = new WeakMap();
/** @type {WeakMap<WebGLProgram, Linked>} */
export const linked = new WeakMap();
/** @type {WeakMap<WebGLUniformLocation, { owner: Linked, uniform: Uniform, element: number }>} */
const locations = new WeakMap();

/** @type {import("./gl-state.js").GlObservers} */
const PROGRAMS = {
  createShader: (_, [type], shader) => void (shader && shaderTypes.set(shader, type)),
  compileShader({ gl }, [shader]) {
    const text = gl.getShaderSource(shader) ?? "";
    const label = /^\s*#define SHADER_(?:NAME|TYPE)[ \t]+(\S+)/m.exec(text)?.[1];
    compiled.set(shader, { type: shaderTypes.get(shader) ?? 0, text, label });
  },
  linkProgram(context, [program]) {
    const fresh = new Linked(context, program);
    linked.set(program, fresh);
    addProgram(fresh.recorded);
  },
  getProgramParameter(_, [program, what]) {
    // Engines delete a program that failed, and then it cannot be asked.
    if (what === GL.LINK_STATUS) void linked.get(program)?.isValid;
  },
  getUniformLocation(_, [program, name], location) {
    const owner = location && linked.get(program);
    const [, stem, element = 0] = /^(.*?)(?:\[(\d+)\])?$/.exec(name) ?? [];
    const uniform = owner?.active.uniforms.find((/** @type {Uniform} */ one) => one.name === stem);
    if (uniform) locations.set(location, { owner, uniform, element: Number(element) });
  },
  uniformBlockBinding(_, [program, block, binding]) {
    const owner = linked.get(program);
    if (owner) owner.bindings[block] = binding;
  },
};

/**
 * The name of the method that sets a list of values of a type.
 * @param {ValueType} type
 */
export function setterOf({ scalar, columns, rows }) {
  if (columns > 1) return `uniformMatrix${columns === rows ? rows : `${columns}x${rows}`}fv`;
  return `uniform${rows}${{ float: "f", int: "i", uint: "ui", bool: "i" }[scalar]}v`;
}

for (const name of Object.keys(GL ?? {}).filter((name) => /^uniform(Matrix)?\d/.test(name))) {
  const [isMatrix, isList] = [name.includes("Matrix"), name.endsWith("v")];
  const [listName, Numbers] = [
    isList ? name : `${name}v`,
    /fv?$/.test(name) ? Float32Array : Int32Array,
  ];
  PROGRAMS[name] = ({ gl }, [location, ...given]) => {
    const place = location && locations.get(location);
    // WebGL ignores a call for another program or of another type, though a `bool` takes any.
    if (!place || gl.getParameter(GL.CURRENT_PROGRAM) !== place.owner.program) return;
    const { owner, uniform, element } = place;
    const { scalar, columns, rows } = uniform.type;
    const fits =
      scalar === "bool" ? name.startsWith(`uniform${rows}`) : listName === setterOf(uniform.type);
    if (!fits) return;
    const isTransposed = isMatrix && given.shift();
    const [data, start = 0, length = 0] = isList ? given : [given.slice(0, rows)];
    const numbers = new Numbers(data).slice(start, length ? start + length : undefined);
    const size = columns * rows;
    if (numbers.length % size !== 0 || (!uniform.isArray && numbers.length > size)) return;
    const bits =
      scalar === "bool"
        ? Array.from(numbers, (one) => Number(one !== 0))
        : new Uint32Array(numbers.buffer);
    const words = owner.values.get(uniform)?.slice() ?? new Uint32Array(uniform.length * size);
    for (let at = 0; at < bits.length && element * size + at < words.length; at++) {
      const within = at % size;
      const transposed = at - within + (within % rows) * columns + Math.floor(within / rows);
      words[element * size + at] = bits[isTransposed ? transposed : at];
    }
    owner.values.set(uniform, words);
  };
}
observeGl(PROGRAMS);

/**
 * A uniform's elements, each with its name.
 * @param {Uniform} uniform
 * @param {string} [name]
 */
export const elementsOf = (uniform, name = uniform.name) =>
  times(uniform.length, (element) => (uniform.isArray ? `${name}[${element}]` : name));

/**
 * The text of each uniform's value, by the name that the shader has for it.
 * @param {Linked["active"]} active
 * @param {Linked["values"]} values
 * @param {Uint8Array[]} blockBytes
 * @param {ProgramNeeds} needs
 * @param {string[]} missing
 */
export function uniformTexts({ uniforms, blocks }, values, blockBytes, needs, missing) {
  /** @type {Record<string, string>} */
  const texts = {};
  for (const uniform of uniforms.filter(({ block, sampler }) => block < 0 && !sampler)) {
    const size = uniform.type.columns * uniform.type.rows;
    const words = values.get(uniform) ?? new Uint32Array(uniform.length * size);
    elementsOf(uniform).forEach((name, at) => {
      texts[name] = valueText(uniform.type, words.subarray(at * size, (at + 1) * size));
    });
  }
  blocks.forEach((block, index) => {
    const bytes = blockBytes[index];
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    // WebGL puts the block's name before a member, where the shader puts the instance's.
    const [stem] = block.name.split("[");
    const instance = block.name.replace(stem, needs.instances[stem] ?? stem);
    try {
      for (const uniform of block.members.map((member) => uniforms[member])) {
        const { columns, rows } = uniform.type;
        const [offset, arrayStride, matrixStride, isRowMajor] = uniform.layout;
        const [across, down] = isRowMajor && columns > 1 ? [4, matrixStride] : [matrixStride, 4];
        const isNamed = uniform.name.startsWith(`${stem}.`);
        const path = isNamed ? instance + uniform.name.slice(stem.length) : uniform.name;
        elementsOf(uniform, path).forEach((name, element) => {
          const place = (/** @type {number} */ at) =>
            offset + element * arrayStride + Math.floor(at / rows) * across + (at % rows) * down;
          const words = times(columns * rows, (at) => view.getUint32(place(at), true));
          texts[name] = valueText(uniform.type, words);
        });
      }
    } catch {
      missing.push(`the uniform block \`${block.name}\`: its buffer is absent or too small`);
    }
  });
  return texts;
}
