// Runs kernels on WebGL2.

import { LAYOUT, image, pause, unwritten } from "./kernel.js";
/** @import { Device, Resource, Shader, Words } from "./types.js" */

/**
 * Opens a context on a canvas of its own.
 * @returns {Promise<Device>}
 */
export async function openWebGl() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
  if (!gl) throw new Error("the browser offers no context");
  const unmasked = gl.getExtension("WEBGL_debug_renderer_info");
  /** The last of the user's own shaders in each stage. @type {Map<string, [string, WebGLProgram]>} */
  const kept = new Map();
  return {
    adapter: {
      vendor: gl.getParameter(unmasked?.UNMASKED_VENDOR_WEBGL ?? gl.VENDOR) ?? "",
      architecture: "",
      description: gl.getParameter(unmasked?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER) ?? "",
      driver: "",
      software: false,
    },
    async withShader(shader, use) {
      const [source, last] = kept.get(shader.stage) ?? ["", null];
      const program = source === shader.source && last ? last : await link(gl, shader);
      if (shader.isOwn && program !== last) {
        gl.deleteProgram(last);
        kept.set(shader.stage, [shader.source, program]);
      }
      try {
        return await use((input, lanes) => drawTexels(gl, program, shader, input, lanes));
      } finally {
        gl.useProgram(null);
        if (!shader.isOwn) gl.deleteProgram(program);
      }
    },
    isLost: async () => gl.isContextLost(),
    close: () => gl.getExtension("WEBGL_lose_context")?.loseContext(),
  };
}

/**
 * Waits for the commands that have been given. Asking for their outcome sooner would block the tab.
 * @param {WebGL2RenderingContext} gl
 */
async function finished(gl) {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  while (fence && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) await pause(1);
  gl.deleteSync(fence);
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Shader} shader
 */
async function link(gl, { stage, source, partner, isOwn }) {
  const parallel = isOwn ? gl.getExtension("KHR_parallel_shader_compile") : null;
  const program = gl.createProgram();
  const sources = stage === "vertex" ? [source, partner] : [partner, source];
  const parts = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, index) => {
    const part = gl.createShader(type);
    if (!part) throw new Error("the context made no shader");
    gl.shaderSource(part, sources[index]);
    gl.compileShader(part);
    gl.attachShader(program, part);
    return part;
  });
  gl.linkProgram(program);
  if (isOwn) await finished(gl);
  while (parallel && gl.getProgramParameter(program, parallel.COMPLETION_STATUS_KHR) === false) {
    await pause(1);
  }
  const log = gl.getProgramParameter(program, gl.LINK_STATUS)
    ? null
    : parts.map((part) => gl.getShaderInfoLog(part)).join("") + gl.getProgramInfoLog(program);
  parts.forEach((part) => gl.deleteShader(part));
  if (log === null) return program;
  gl.deleteProgram(program);
  throw new Error(`the shader did not compile: ${log.replaceAll("\0", "")}`);
}

/**
 * Makes a texture on the active unit.
 * @param {WebGL2RenderingContext} gl
 * @param {Resource["kind"]} kind
 * @param {Words} contents
 */
function createTexture(gl, kind, contents) {
  const { width, height, words } = image(contents);
  const [stored, format, type, pixels] =
    kind === "FloatTexel"
      ? [gl.RGBA32F, gl.RGBA, gl.FLOAT, new Float32Array(words.buffer)]
      : [gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words];
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, stored, width, height, 0, format, type, pixels);
  // A texture that asks for filtering and cannot have it reads as zeros.
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  return texture;
}

/**
 * Binds the input and the library's resources, and says how to free each.
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @param {Shader} shader
 * @param {Words} input
 */
function bindResources(gl, program, { bindings, resources }, input) {
  const own = /** @type {const} */ ({ binding: LAYOUT.inputBinding, kind: "UintTexel" });
  const all = [{ ...own, words: input }, ...resources];
  /** @type {(() => void)[]} */
  const frees = [];
  /** @type {(block: number, words: Words) => void} */
  const bindBlock = (block, words) => {
    const buffer = gl.createBuffer();
    gl.bindBufferBase(gl.UNIFORM_BUFFER, block, buffer);
    gl.bufferData(gl.UNIFORM_BUFFER, words, gl.STATIC_DRAW);
    gl.uniformBlockBinding(program, block, block);
    frees.push(() => gl.deleteBuffer(buffer));
  };
  // WebGL2 draws nothing while a block has no buffer, even one that the kernel never reads.
  for (let block = 0; block < gl.getProgramParameter(program, gl.ACTIVE_UNIFORM_BLOCKS); block++) {
    const name = gl.getActiveUniformBlockName(program, block) ?? "";
    if (Object.keys(bindings).includes(name)) continue;
    const bytes = gl.getActiveUniformBlockParameter(program, block, gl.UNIFORM_BLOCK_DATA_SIZE);
    bindBlock(block, new Uint32Array(Math.ceil(bytes / 4)));
  }
  for (const [name, binding] of Object.entries(bindings)) {
    const resource = all.find((candidate) => candidate.binding === binding);
    if (!resource) throw new Error(`the shader reads ${name}, which has no contents`);
    const [words, unit] = [new Uint32Array(resource.words), frees.length];
    if (resource.kind === "Uniform") {
      const block = gl.getUniformBlockIndex(program, name);
      if (block !== gl.INVALID_INDEX) bindBlock(block, words);
    } else {
      gl.activeTexture(gl.TEXTURE0 + unit);
      const texture = createTexture(gl, resource.kind, words);
      gl.uniform1i(gl.getUniformLocation(program, name), unit);
      frees.push(() => gl.deleteTexture(texture));
    }
  }
  return frees;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @param {Shader} shader
 * @param {Words} input
 * @param {number} lanes
 */
async function drawTexels(gl, program, shader, input, lanes) {
  const texels = lanes * shader.outputTexels;
  const { width, height, words: output } = image(unwritten(texels));
  const target = createTexture(gl, "UintTexel", output);
  const framebuffer = gl.createFramebuffer();
  gl.bindTexture(gl.TEXTURE_2D, null);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
  gl.useProgram(program);
  const frees = bindResources(gl, program, shader, input);

  // The vertex form places its points in a square, with its first row lowest.
  gl.viewport(0, 0, width, width);
  if (shader.stage === "vertex") gl.drawArrays(gl.POINTS, 0, texels);
  else gl.drawArrays(gl.TRIANGLES, 0, 3);
  // Some drivers compile only now.
  if (shader.isOwn) await finished(gl);
  gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, output);

  frees.forEach((free) => free());
  gl.deleteFramebuffer(framebuffer);
  gl.deleteTexture(target);
  // Flags are kept one for each kind of error, and any that was left would blame the next shader.
  const errors = [];
  for (let error; (error = gl.getError()) !== gl.NO_ERROR; ) errors.push(error.toString(16));
  if (gl.isContextLost()) throw new Error("the context was lost");
  if (errors.length > 0) throw new Error(`drawing gave GL error 0x${errors.join(", 0x")}`);
  return output;
}
