// Pages that use WebGL's ways of giving a shader its inputs.

import { NOISE, buffer, context, report, use } from "./common.js";

/**
 * Draws one vertex, and gives the words that its shader fed back.
 * @param {any} gl
 * @param {number} vertex
 * @param {number} length
 */
function feedBack(gl, vertex, length) {
  const words = new Uint32Array(length);
  const output = buffer(gl, gl.TRANSFORM_FEEDBACK_BUFFER, words);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, output);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArrays(gl.POINTS, vertex, 1);
  gl.endTransformFeedback();
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, words);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, null);
  return { words, output };
}

/** One program for each format of an attribute. */
export async function formats() {
  const gl = context();
  buffer(gl, gl.ARRAY_BUFFER, NOISE);
  gl.enableVertexAttribArray(0);
  const integers = ["BYTE", "SHORT", "INT"].flatMap((name) => [name, `UNSIGNED_${name}`]);
  const packed = ["INT_2_10_10_10_REV", "UNSIGNED_INT_2_10_10_10_REV"];
  const cases = [
    ...["FLOAT", "HALF_FLOAT", ...integers, ...packed].map((type) => [type, "plain"]),
    ...[...integers, ...packed].map((type) => [type, "normalized"]),
    ...integers.map((type) => [type, "integer"]),
  ];
  for (const [type, mode] of cases) {
    const label = `${type}-${mode}`.toLowerCase().replaceAll("_", "-");
    const vector = mode !== "integer" ? "vec4" : type.startsWith("U") ? "uvec4" : "ivec4";
    const text = `in ${vector} a; flat out ${vector} b; void main() { b = a; }`;
    use(gl, label, text, ["b"]);
    const size = packed.includes(type) ? 4 : 3;
    if (mode === "integer") gl.vertexAttribIPointer(0, size, gl[type], 0, 4);
    else gl.vertexAttribPointer(0, size, gl[type], mode === "normalized", 0, 4);
    await report(label, feedBack(gl, 2, 4).words);
  }
}

/** Loose uniforms that are set in several ways, and a block in a part of a buffer. */
export function uniforms() {
  const gl = context();
  const at = use(
    gl,
    "uniforms",
    `struct Light { vec2 place; bool isOn; };
     uniform Light lights[2]; uniform mat2x3 turned; uniform float list[3]; uniform uint never;
     layout(std140) uniform ViewBlock { vec2 eye; layout(row_major) mat2 rows; int steps[2]; } view;
     void main() {
       gl_Position = vec4(lights[1].place + view.rows * view.eye, turned[1].z + list[2], never);
       gl_PointSize = float(lights[1].isOn);
     }`,
  );
  gl.uniform2f(at("lights[1].place"), -0, Infinity);
  gl.uniform1f(at("lights[1].isOn"), 0.5);
  gl.uniformMatrix2x3fv(at("turned"), true, [1, 2, 3, 4, 5, 6]);
  gl.uniform1fv(at("list[1]"), new Float32Array(Uint32Array.of(9, 0x7fc00123, 1, 9).buffer), 1, 2);
  gl.uniform1i(at("list[0]"), 7);
  const block = buffer(gl, gl.UNIFORM_BUFFER, 1024);
  gl.bufferSubData(gl.UNIFORM_BUFFER, 256, Float32Array.of(9, 0.1, 0.2, 0, 0, 1, 2, 0, 0, 3, 4), 1);
  gl.bufferSubData(gl.UNIFORM_BUFFER, 256 + 64, Int32Array.of(-5));
  gl.uniformBlockBinding(gl.getParameter(gl.CURRENT_PROGRAM), 0, 3);
  gl.bindBufferRange(gl.UNIFORM_BUFFER, 3, block, 256, 256);
  gl.drawArrays(gl.POINTS, 0, 1);
  for (let frame = 0; frame < 40; frame++) {
    gl.bufferSubData(gl.UNIFORM_BUFFER, 256, new Float32Array(20).fill(frame));
  }
  gl.uniform2f(at("lights[1].place"), 8, 8);
}

const SUM = "void main() { gl_Position = vec4(a, b, c, 1); }";

/** Indices, instances, a constant attribute, several draws in a call, and a buffer that was fed back. */
export function geometry() {
  const gl = context();
  const inputs = [..."abc"]
    .map((name, at) => `layout(location = ${at}) in float ${name};`)
    .join("");
  const stream = (/** @type {number} */ index, /** @type {number[]} */ ...values) => {
    if (values.length > 0) buffer(gl, gl.ARRAY_BUFFER, Float32Array.from(values));
    gl.enableVertexAttribArray(index);
    gl.vertexAttribPointer(index, 1, gl.FLOAT, false, 0, 0);
  };
  const indexed = gl.createVertexArray();
  gl.bindVertexArray(indexed);
  stream(0, 10, 11, 12, 13);
  stream(1, 20, 21);
  gl.vertexAttribDivisor(1, 2);
  buffer(gl, gl.ELEMENT_ARRAY_BUFFER, Uint16Array.of(0, 3, 0xffff, 1));
  gl.bindVertexArray(null);
  stream(0, 30, 31, 32, 33);
  gl.vertexAttrib1f(2, 7);

  const multiple = gl.getExtension("WEBGL_multi_draw");
  const enable = "#extension GL_ANGLE_multi_draw : require\n";
  use(gl, "multiple", enable + inputs + SUM.replace("1)", "gl_DrawID)"));
  multiple.multiDrawArraysWEBGL(gl.POINTS, [9, 0, 3], 1, [1, 1], 0, 2);

  use(gl, "feeder", `${inputs} out float d; void main() { d = a * 2.0; }`, ["d"]);
  gl.bindBuffer(gl.ARRAY_BUFFER, feedBack(gl, 1, 1).output);
  stream(0);
  use(gl, "fed", inputs + SUM);
  for (let again = 0; again < 3; again++) gl.drawArrays(gl.POINTS, 0, 1);

  gl.bindVertexArray(indexed);
  use(gl, "indexed", inputs + SUM);
  gl.viewport(1, 2, 20, 10);
  gl.drawElementsInstanced(gl.LINE_STRIP, 3, gl.UNSIGNED_SHORT, 2, 3);
}

/** WebGL 1, with instances and a vertex array from extensions, and a texture. */
export function first() {
  const gl = context("webgl");
  const [arrays, instances] = ["OES_vertex_array_object", "ANGLE_instanced_arrays"].map((name) =>
    gl.getExtension(name),
  );
  use(
    gl,
    "first",
    "attribute float a; uniform sampler2D t; void main() { gl_Position = texture2D(t, vec2(a)); }",
  );
  const [kept, other] = [arrays.createVertexArrayOES(), arrays.createVertexArrayOES()];
  for (const array of [kept, other]) {
    arrays.bindVertexArrayOES(array);
    buffer(gl, gl.ARRAY_BUFFER, array === kept ? Float32Array.of(5, 6) : 8);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 1, gl.FLOAT, false, 0, 0);
    instances.vertexAttribDivisorANGLE(0, 1);
  }
  arrays.bindVertexArrayOES(kept);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(
    gl.TEXTURE_2D,
    0,
    gl.RGBA,
    1,
    1,
    0,
    gl.RGBA,
    gl.UNSIGNED_BYTE,
    Uint8Array.of(1, 2, 3, 4),
  );
  instances.drawArraysInstancedANGLE(gl.POINTS, 0, 1, 2);
}

/** Textures that are uploaded, drawn into, too large, and of a kind that is not read back. */
export function textures() {
  const gl = context();
  const texture = (
    /** @type {number} */ unit,
    /** @type {number} */ format,
    width = 1,
    height = 1,
  ) => {
    const made = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, made);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    for (const what of ["MIN", "MAG"])
      gl.texParameteri(gl.TEXTURE_2D, gl[`TEXTURE_${what}_FILTER`], gl.NEAREST);
    return made;
  };
  texture(0, gl.RG32F, 1, 2);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 2, gl.RG, gl.FLOAT, Float32Array.of(0.1, 2, 3, -4));
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(
    gl.FRAMEBUFFER,
    gl.COLOR_ATTACHMENT0,
    gl.TEXTURE_2D,
    texture(1, gl.RGBA32UI),
    0,
  );
  gl.colorMask(true, true, true, true);
  gl.clearBufferuiv(gl.COLOR, 0, [5, 6, 7, 0xffffffff]);
  gl.colorMask(false, false, false, false);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  texture(2, gl.R8, 1024, 1024);
  const at = use(
    gl,
    "textures",
    `uniform sampler2D table, large, idle; uniform highp usampler2D drawn; uniform samplerCube sky;
     vec4 unreached() { return texture(idle, vec2(0)); }
     void main() {
       gl_Position = texture(table, vec2(0)) + vec4(texture(drawn, vec2(0)))
         + texture(large, vec2(0)) + texture(sky, vec3(1));
     }`,
  );
  ["table", "drawn", "large", "sky"].forEach((name, unit) => gl.uniform1i(at(name), unit));
  gl.drawArrays(gl.POINTS, 0, 1);
}

/** Points on a long line, of which the screen shows numbers 70,001 to 70,009: as vertices, and as instances. */
export function crowd() {
  const gl = context();
  buffer(
    gl,
    gl.ARRAY_BUFFER,
    Float32Array.from({ length: 100000 }, (_, at) => at),
  );
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 1, gl.FLOAT, false, 0, 0);
  const text =
    "in float a; uniform float eye; void main() { gl_Position = vec4(a - eye, 0, 0, 4.5); }";
  gl.uniform1f(use(gl, "vertices", text)("eye"), 70005);
  gl.drawArrays(gl.POINTS, 0, 100000);
  const eye = use(gl, "draws", text)("eye");
  for (let draw = 0; draw < 40; draw++) {
    gl.uniform1f(eye, draw === 29 ? 0 : 100 + draw);
    gl.drawArrays(gl.POINTS, 0, 1);
  }
  gl.uniform1f(use(gl, "instances", text)("eye"), 70005);
  gl.vertexAttribDivisor(0, 1);
  gl.drawArraysInstanced(gl.POINTS, 0, 1, 100000);
}
