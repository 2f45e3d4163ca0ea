// A copy of a GPU buffer's contents, which can be read as it was at any draw.

/**
 * The writes since some moment. Links lead only to later writes, so those that no held draw needs
 * are collected as garbage.
 * @typedef {{ next?: { offset: number, overwritten: Uint8Array, later: Writes } }} Writes
 */

export class Memory {
  /** Whether the GPU has written to the buffer, so that only it knows the contents. */
  isStale = false;
  /** @type {Writes | undefined} */
  #latest;
  /** How many bytes have been overwritten in `bytes`. */
  #overwritten = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /**
   * A write that does not fit is ignored, as it is by both APIs.
   * @param {number} offset
   * @param {Uint8Array} data
   */
  write(offset, data) {
    if (!(offset >= 0 && offset + data.length <= this.bytes.length)) return;
    // A draw that is never made again would otherwise keep every later write alive.
    if (this.#latest && (this.#overwritten += data.length) > this.bytes.length) {
      [this.bytes, this.#latest, this.#overwritten] = [this.bytes.slice(), undefined, 0];
    }
    if (this.#latest) {
      const [overwritten, later] = [this.bytes.slice(offset, offset + data.length), {}];
      this.#latest.next = { offset, overwritten, later };
      this.#latest = later;
    }
    this.bytes.set(data, offset);
  }

  /** Gives a function that returns the contents as they are now. Nothing is copied until then. */
  hold() {
    const [since, written] = [(this.#latest ??= {}), this.bytes];
    return () => {
      const writes = [];
      for (let write = since.next; write; write = write.later.next) writes.push(write);
      if (writes.length === 0) return written;
      const bytes = written.slice();
      for (const { offset, overwritten } of writes.reverse()) bytes.set(overwritten, offset);
      return bytes;
    };
  }
}

/**
 * The bytes of a part of an array. As in both APIs, a typed array's part is counted in elements.
 * @param {any} data A typed array, a `DataView` or an `ArrayBuffer`.
 * @param {number} [start]
 * @param {number} [length]
 */
export function bytesOf(data, start = 0, length = undefined) {
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  const size = length === undefined ? data.byteLength - start * unit : length * unit;
  return new Uint8Array(data.buffer ?? data, (data.byteOffset ?? 0) + start * unit, size);
}

/**
 * A copy of some bytes as words. The last is filled with zeros.
 * @param {Uint8Array} bytes
 */
export function wordsOf(bytes) {
  const words = new Uint32Array(Math.ceil(bytes.length / 4));
  bytesOf(words).set(bytes);
  return words;
}

/**
 * Words as capture.json has them.
 * @param {Uint32Array} words
 */
export const hexadecimal = (words) => Array.from(words, (word) => word.toString(16)).join(" ");

/**
 * A value as capture.json has it, with each component as its bits.
 * @param {ValueType} type
 * @param {Iterable<number>} words
 */
export function valueText({ scalar, columns, rows }, words) {
  const vector = `${scalar === "float" ? "" : scalar[0]}vec${rows}`;
  const name = columns > 1 ? `mat${columns}x${rows}` : rows > 1 ? vector : scalar;
  const bits = (/** @type {number} */ word) => (scalar === "bool" ? Number(word !== 0) : word);
  return [name, ...Array.from(words, (word) => `0x${bits(word).toString(16)}`)].join(" ");
}

/** The most texels of one texture that are recorded. A terrain tile with its border fits. */
const MAX_TEXELS = 1 << 19;

/**
 * Throws unless a texture of this size may be recorded.
 * @param {number[]} size
 */
export function requireRecordable(size) {
  if (size[0] * size[1] * size[2] > MAX_TEXELS) {
    throw new Error(`its ${size.join(" x ")} texels pass the limit of ${MAX_TEXELS}`);
  }
}

/**
 * A texture from the four words that a shader read at each texel.
 * @param {number[]} size
 * @param {RecordedTexture["texels"]} texels
 * @param {Uint32Array} words
 * @returns {RecordedTexture}
 */
export function textureOf(size, texels, words) {
  if (texels !== "rgba8unorm") return { size, texels, words };
  const bytes = Uint8Array.from(new Float32Array(words.buffer), (value) => Math.round(value * 255));
  return { size, texels, words: wordsOf(bytes) };
}
