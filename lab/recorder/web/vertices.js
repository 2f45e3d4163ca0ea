// Fetches a vertex's attributes from their buffers, as a GPU does.

import { valueText } from "./memory.js";

/** @param {number} value */
const floatBits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];

/**
 * The bits of the `f32` that has a half-precision number's value.
 * @param {number} half
 */
function widenHalf(half) {
  const [sign, exponent, fraction] = [(half >> 15) << 31, (half >> 10) & 31, half & 1023];
  if (exponent === 0) return (sign | floatBits(fraction * 2 ** -24)) >>> 0;
  return (sign | ((exponent === 31 ? 255 : exponent + 112) << 23) | (fraction << 13)) >>> 0;
}

/**
 * The bits that a shader gets for one component.
 * @param {number} raw
 * @param {number} bits The width of `raw`.
 * @param {VertexFormat["encoding"]} encoding
 * @param {boolean} isFloat Whether the shader's input is a float. WebGL converts integers for it.
 */
function convert(raw, bits, encoding, isFloat) {
  if (encoding === "float") return bits === 16 ? widenHalf(raw) : raw;
  const integer = encoding[0] === "s" ? (raw << (32 - bits)) >> (32 - bits) : raw;
  if (encoding === "unorm") return floatBits(integer / (2 ** bits - 1));
  if (encoding === "snorm") return floatBits(Math.max(integer / (2 ** (bits - 1) - 1), -1));
  return isFloat ? floatBits(integer) : integer >>> 0;
}

/**
 * The bytes that one vertex takes in a format.
 * @param {VertexFormat} format
 */
export const formatBytes = ({ bits, count, packing }) =>
  packing === "10-10-10-2" ? 4 : (bits / 8) * count;

/**
 * An unsigned little-endian integer.
 * @param {Uint8Array} bytes
 * @param {number} at
 * @param {number} length
 */
function unsignedAt(bytes, at, length) {
  let value = 0;
  for (let byte = length - 1; byte >= 0; byte--) value = value * 256 + bytes[at + byte];
  return value;
}

/**
 * The four words of one element of a stream, unless it is past the end of its buffer.
 * @param {VertexStream} stream
 * @param {number} element
 * @param {boolean} isFloat
 */
function fetchElement({ bytes, offset, stride, format }, element, isFloat) {
  const { bits, count, encoding, packing } = format;
  const start = offset + element * stride;
  if (element < 0 || start + formatBytes(format) > bytes.length) return undefined;
  const words = [0, 0, 0, isFloat ? floatBits(1) : 1];
  for (let at = 0; at < count; at++) {
    const isPacked = packing === "10-10-10-2";
    const width = isPacked ? (at < 3 ? 10 : 2) : bits;
    const raw = isPacked
      ? (unsignedAt(bytes, start, 4) >>> (10 * at)) & (2 ** width - 1)
      : unsignedAt(bytes, start + (at * bits) / 8, bits / 8);
    words[packing === "bgra" && at < 3 ? 2 - at : at] = convert(raw, width, encoding, isFloat);
  }
  return words;
}

/**
 * A vertex's attributes by their keys, unless one is past the end of its buffer.
 * @param {VertexInput[]} inputs
 * @param {number} vertex
 * @param {number} instance
 */
export function fetchAttributes(inputs, vertex, instance) {
  /** @type {Record<string, string>} */
  const attributes = {};
  for (const { key, type, columns } of inputs) {
    const words = [];
    for (const column of columns) {
      const element = (/** @type {number} */ divisor) =>
        divisor ? Math.floor(instance / divisor) : vertex;
      const four =
        "format" in column
          ? fetchElement(column, element(column.divisor), type.scalar === "float")
          : column;
      if (!four) return undefined;
      words.push(...four.slice(0, type.rows));
    }
    attributes[key] = valueText(type, words);
  }
  return attributes;
}

/**
 * Gives `Geometry.vertexAt` for a draw with an index buffer.
 * @param {Uint8Array} bytes From the draw's first index on.
 * @param {number} size The bytes in an index.
 * @param {boolean} restarts Whether the greatest index restarts a strip.
 * @param {number} [baseVertex]
 */
export const indexedBy =
  (bytes, size, restarts, baseVertex = 0) =>
  (/** @type {number} */ place) => {
    if ((place + 1) * size > bytes.length) return undefined;
    const index = unsignedAt(bytes, place * size, size);
    return restarts && index === 256 ** size - 1 ? undefined : index + baseVertex;
  };
