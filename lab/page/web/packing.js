// Bytes as text, gzip, and shaders as paragraphs.

/** @import { Plan, PlannedShader, Shader } from "./types.js" */

/**
 * @param {PlannedShader} shader
 * @param {Plan} plan
 * @returns {Shader}
 */
export function withSource(shader, { paragraphs }) {
  return { ...shader, source: shader.paragraphs.map((number) => paragraphs[number]).join("") };
}

/** @param {string} text */
export function fromBase64(text) {
  /** @type {Uint8ArrayConstructor & { fromBase64?: (text: string) => Uint8Array<ArrayBuffer> }} */
  const native = Uint8Array;
  if (native.fromBase64) return native.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** @param {Uint8Array & { toBase64?: () => string }} bytes */
export function toBase64(bytes) {
  if (bytes.toBase64) return bytes.toBase64();
  // A multiple of three, so that no piece is padded, and few enough for a list of arguments.
  const piece = 3 * 4096;
  let text = "";
  for (let at = 0; at < bytes.length; at += piece) {
    text += btoa(String.fromCharCode(...bytes.subarray(at, at + piece)));
  }
  return text;
}

/** @param {string} text base64 of gzip */
export function unpack(text) {
  const stream = new Blob([fromBase64(text)]).stream();
  return new Response(stream.pipeThrough(new DecompressionStream("gzip")));
}

/**
 * The arrays, end to end, as base64 of gzip.
 * @param {BlobPart[]} arrays
 */
export async function pack(arrays) {
  const stream = new Blob(arrays).stream().pipeThrough(new CompressionStream("gzip"));
  return toBase64(new Uint8Array(await new Response(stream).arrayBuffer()));
}
