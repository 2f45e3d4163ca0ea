// Follows a WebGL context's buffers, vertex arrays and textures. Asking the context for them at
// each draw would wait for the GPU every time.

import { observe, prototypeOf, remembered } from "./hooks.js";
import { Memory, bytesOf } from "./memory.js";

/**
 * @typedef {object} Pointer The state of one attribute in a vertex array.
 * @property {boolean} [isEnabled]
 * @property {number} [divisor]
 * @property {WebGLBuffer | null} [buffer]
 * @property {any[]} [layout] The size, type, normalisation, stride and offset.
 */

export const GL = /** @type {WebGL2RenderingContext} */ (prototypeOf("WebGL2RenderingContext"));
export const GL_PROTOTYPES = [prototypeOf("WebGLRenderingContext"), GL].filter(Boolean);

/** The members of each prototype before any was replaced. */
const originals = GL_PROTOTYPES.map((prototype) => Object.getOwnPropertyDescriptors(prototype));

/** @type {WeakMap<WebGLBuffer, Memory>} */
export const glMemory = new WeakMap();

/**
 * @typedef {object} Uploads What is known of a texture.
 * @property {number} version How often it was given texels.
 * @property {number[]} [size]
 * @property {boolean} [isBytes] Whether each component is a byte over 255.
 * @property {boolean} [hasLevels] Whether it has more than one mip level.
 */

/** @type {WeakMap<WebGLTexture, Uploads>} */
export const uploads = new WeakMap();

export class Context {
  /** @type {WeakMap<object, Context>} */
  static #all = new WeakMap();
  /** By vertex array. Each `Pointer` is replaced, never changed. @type {WeakMap<object, Pointer[]>} */
  #pointers = new WeakMap();
  /** The value of each attribute that is not enabled. @type {Uint32Array[]} */
  constants = [];
  /** By binding point. @type {{ buffer: WebGLBuffer | null, offset: number }[]} */
  uniformBuffers = [];
  /** By unit and target. @type {Map<string, WebGLTexture | null>} */
  textures = new Map();
  /** By unit. @type {(WebGLSampler | null)[]} */
  samplers = [];
  /** @type {object | null} */
  vertexArray = null;
  unit = 0;
  /** The buffers that transform feedback is writing to. @type {WebGLBuffer[]} */
  feedback = [];

  /** @param {object} page The context as the page has it. */
  constructor(page) {
    this.isWebgl2 = "texStorage2D" in page;
    const members = Object.entries(originals[this.isWebgl2 ? originals.length - 1 : 0]);
    const bound = members.map(([name, { value }]) => [name, value?.bind?.(page) ?? value]);
    /** The browser's own methods. Engines put caches in front of the page's. */
    this.gl = /** @type {WebGL2RenderingContext} */ (Object.fromEntries(bound));
  }

  /** @param {object} page */
  static of(page) {
    return remembered(Context.#all, page, () => new Context(page));
  }

  /** @returns {Pointer[]} */
  get pointers() {
    return remembered(this.#pointers, this.vertexArray ?? this, () => []);
  }

  /**
   * @param {number} index
   * @param {Pointer} change
   */
  point(index, change) {
    this.pointers[index] = { ...this.pointers[index], ...change };
  }

  /**
   * @param {number} target
   * @returns {WebGLBuffer | null}
   */
  bufferAt(target) {
    const binding = BUFFER_BINDINGS.get(target);
    return binding ? this.gl.getParameter(binding) : null;
  }

  /** @param {number} target */
  memoryAt(target) {
    return glMemory.get(this.bufferAt(target) ?? {});
  }

  /**
   * Holds a buffer's contents as they are now. With no buffer they are empty.
   * @param {WebGLBuffer | null | undefined} buffer
   */
  hold(buffer) {
    let memory = buffer && glMemory.get(buffer);
    if (buffer && memory?.isStale) {
      const before = this.bufferAt(GL.COPY_READ_BUFFER);
      memory = new Memory(new Uint8Array(memory.bytes.length));
      this.gl.bindBuffer(GL.COPY_READ_BUFFER, buffer);
      this.gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, memory.bytes);
      this.gl.bindBuffer(GL.COPY_READ_BUFFER, before);
      glMemory.set(buffer, memory);
    }
    return memory?.hold() ?? (() => new Uint8Array());
  }
}

/** The parameter that tells which buffer is bound to each target. */
const BUFFER_BINDINGS = new Map(
  Object.keys(GL ?? {})
    .filter((name) => name.endsWith("_BUFFER_BINDING"))
    .map((name) => [Reflect.get(GL, name.replace("_BINDING", "")), Reflect.get(GL, name)]),
);

/** @typedef {Record<string, (context: Context, args: any[], result: any) => void>} GlObservers */

/**
 * Observes methods of both versions of WebGL, and those that extensions give to WebGL 1 under the
 * same name with a suffix.
 * @param {GlObservers} observers
 */
export function observeGl(observers) {
  /** @type {(owner: any, page?: object) => void} */
  const attach = (owner, page) => {
    for (const [name, observer] of Object.entries(observers)) {
      for (const suffix of page ? ["ANGLE", "OES", "WEBGL"] : [""]) {
        observe(owner, {
          [name + suffix]: (self, args, result) => observer(Context.of(page ?? self), args, result),
        });
      }
    }
  };
  for (const prototype of GL_PROTOTYPES) attach(prototype);
  forEachExtension(attach);
}

/**
 * Has a function told of each extension that the page gets, once, with its context.
 * @param {(extension: any, page: object) => void} prepare
 */
export function forEachExtension(prepare) {
  const prepared = new WeakSet();
  for (const prototype of GL_PROTOTYPES) {
    observe(prototype, {
      getExtension(page, _, extension) {
        if (!extension || prepared.has(extension)) return;
        prepared.add(extension);
        prepare(extension, page);
      },
    });
  }
}

/** @type {GlObservers[string]} */
function bindIndexed(context, [target, index, buffer, offset = 0]) {
  if (target === GL.UNIFORM_BUFFER) context.uniformBuffers[index] = { buffer, offset };
}

/** @type {GlObservers[string]} */
function setPointer(context, [index, ...layout]) {
  context.point(index, { buffer: context.bufferAt(GL.ARRAY_BUFFER), layout });
}

/** @param {Memory | undefined} memory */
export function markStale(memory) {
  if (memory) memory.isStale = true;
}

/** @type {GlObservers} */
const BUFFERS = {
  bufferData(context, [target, data, , start, length]) {
    const buffer = context.bufferAt(target);
    if (!buffer || data === null) return;
    const isSize = typeof data !== "object";
    const bytes = isSize ? new Uint8Array(Number(data)) : bytesOf(data, start, length || undefined);
    glMemory.set(buffer, new Memory(isSize ? bytes : bytes.slice()));
  },
  bufferSubData(context, [target, offset, data, start, length]) {
    context.memoryAt(target)?.write(offset, bytesOf(data, start, length || undefined));
  },
  copyBufferSubData(context, [source, target, start, offset, size]) {
    const from = context.memoryAt(source);
    if (from?.isStale) markStale(context.memoryAt(target));
    else if (from)
      context.memoryAt(target)?.write(offset, from.bytes.subarray(start, start + size));
  },
  readPixels(context) {
    if (context.isWebgl2) markStale(context.memoryAt(GL.PIXEL_PACK_BUFFER));
  },
  beginTransformFeedback(context) {
    const { gl } = context;
    const length = gl.getParameter(GL.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS);
    const bound = (/** @type {unknown} */ _, /** @type {number} */ index) =>
      gl.getIndexedParameter(GL.TRANSFORM_FEEDBACK_BUFFER_BINDING, index);
    context.feedback = Array.from({ length }, bound).filter(Boolean);
  },
  endTransformFeedback(context) {
    for (const buffer of context.feedback.splice(0)) markStale(glMemory.get(buffer));
  },
  bindBufferBase: bindIndexed,
  bindBufferRange: bindIndexed,
};

/** @type {GlObservers} */
const ATTRIBUTES = {
  bindVertexArray: (context, [array]) => void (context.vertexArray = array),
  deleteVertexArray(context, [array]) {
    if (context.vertexArray === array) context.vertexArray = null;
  },
  enableVertexAttribArray: (context, [index]) => context.point(index, { isEnabled: true }),
  disableVertexAttribArray: (context, [index]) => context.point(index, { isEnabled: false }),
  vertexAttribDivisor: (context, [index, divisor]) => context.point(index, { divisor }),
  vertexAttribPointer: setPointer,
  vertexAttribIPointer(context, [index, size, type, stride, offset]) {
    setPointer(context, [index, size, type, false, stride, offset], undefined);
  },
};
for (const name of Object.keys(GL ?? {})) {
  const [, count, letter, isList] = /^vertexAttribI?(\d)(f|i|ui)(v?)$/.exec(name) ?? [];
  if (!count) continue;
  ATTRIBUTES[name] = (context, [index, ...given]) => {
    const four = (letter === "f" ? Float32Array : Uint32Array).of(0, 0, 0, 1);
    four.set([...(isList ? given[0] : given)].slice(0, Number(count)));
    context.constants[index] = new Uint32Array(four.buffer);
  };
}

/** @type {GlObservers} */
const TEXTURES = {
  activeTexture: (context, [unit]) => void (context.unit = unit - GL.TEXTURE0),
  bindTexture(context, [target, texture]) {
    context.textures.set(`${context.unit} ${target}`, texture);
  },
  bindSampler: (context, [unit, sampler]) => void (context.samplers[unit] = sampler),
};
for (const name of Object.keys(GL ?? {})) {
  if (!/tex(Sub)?(Image|Storage)\d|generateMipmap/i.test(name)) continue;
  TEXTURES[name] = (context, args) => {
    const texture = context.textures.get(`${context.unit} ${args[0]}`);
    if (!texture) return;
    /** @type {Uploads} */
    const upload = remembered(uploads, texture, () => ({ version: 0 }));
    upload.version++;
    const isStorage = name.includes("Storage");
    upload.hasLevels ||= args[1] !== (isStorage ? 1 : 0);
    if (name.includes("Sub") || (!isStorage && args[1] !== 0)) return;
    // The short form of `texImage2D` takes its size from a picture.
    const picture = name === "texImage2D" && args.length === 6 && args[5];
    const side = (/** @type {string} */ axis) =>
      picture[`natural${axis}`] ?? picture[`video${axis}`] ?? picture[axis.toLowerCase()];
    const isCopy = name.startsWith("copy");
    const [width, height] = picture ? [side("Width"), side("Height")] : args.slice(isCopy ? 5 : 3);
    const unsized = [GL.RGBA, GL.RGB, GL.LUMINANCE, GL.LUMINANCE_ALPHA, GL.ALPHA].includes(args[2]);
    upload.size = [width, height, 1];
    upload.isBytes = unsized
      ? args[picture ? 4 : name.endsWith("3D") ? 8 : 7] === GL.UNSIGNED_BYTE
      : [GL.RGBA8, GL.RGB8, GL.RG8, GL.R8].includes(args[2]);
  };
}

observeGl({ ...BUFFERS, ...ATTRIBUTES, ...TEXTURES });
