// What the pages of these tests share. Each page is one exported function of a module here.

/**
 * Makes a program and uses it.
 * @param {any} gl
 * @param {string} label Its name in the capture.
 * @param {string} vertex All of its vertex shader after the version.
 * @param {string[]} [fedBack]
 */
export function use(gl, label, vertex, fedBack) {
  const version = "texStorage2D" in gl ? "#version 300 es\n" : "";
  const program = gl.createProgram();
  [vertex, "void main() {}"].forEach((text, at) => {
    const shader = gl.createShader(at ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
    gl.shaderSource(shader, `${version}#define SHADER_NAME ${label}\n${text}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  if (fedBack) gl.transformFeedbackVaryings(program, fedBack, gl.INTERLEAVED_ATTRIBS);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`${label} does not link`);
  gl.useProgram(program);
  return (/** @type {string} */ name) => gl.getUniformLocation(program, name);
}

/**
 * A context that draws no colours, since its fragment shaders write none.
 * @returns {any}
 */
export function context(kind = "webgl2") {
  const gl = /** @type {any} */ (new OffscreenCanvas(40, 30).getContext(/** @type {any} */ (kind)));
  gl.colorMask(false, false, false, false);
  return gl;
}

/**
 * Makes a buffer and binds it.
 * @param {any} gl
 * @param {number} target
 * @param {ArrayBufferView | number} data
 */
export function buffer(gl, target, data) {
  const made = gl.createBuffer();
  gl.bindBuffer(target, made);
  gl.bufferData(target, data, gl.DYNAMIC_READ);
  return made;
}

/**
 * Draws one point, whose program has a label, and gives a function that draws it at another place.
 * @param {string} label
 */
export function point(label = "point") {
  const gl = context();
  const at = use(gl, label, "uniform float x; void main() { gl_Position = vec4(x, 0, 0, 1); }");
  const draw = (/** @type {number} */ x, clears = true) => {
    if (clears) gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniform1f(at("x"), x);
    gl.drawArrays(gl.POINTS, 0, 1);
  };
  draw(0);
  return draw;
}

/** Bytes with both signs in every width. As floats they are all normal numbers. */
export const NOISE = Uint8Array.from(
  { length: 64 },
  (_, at) => [0x31, 0xb7, 0x45, 0xc2, 0x9a][at % 5] + (at % 3),
);

/**
 * Tells the test what a shader really read.
 * @param {string} label
 * @param {Uint32Array} words
 */
export const report = (label, words) => fetch(`/read/${label}/${words.join("/")}`);
