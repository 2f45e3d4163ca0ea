// Stands between an engine and the browser, to record or replace the shaders that it assembles.

/** @typedef {{ name: string, extension: "vert" | "frag" | "wgsl", text: string }} Shader */

/** Each distinct shader, in the order that the browser was given them. @type {Shader[]} */
export const shaders = [];

/** What the browser gets in place of a shader's text. @type {Map<string, string>} */
export const replacements = new Map();

let scene = "start";

/**
 * Names the shaders that follow.
 * @param {string} name
 */
export function begin(name) {
  scene = name;
}

/**
 * Records a shader, and gives the text to compile.
 * @param {Shader["extension"]} extension
 * @param {string} text
 */
function record(extension, text) {
  if (!shaders.some((shader) => shader.extension === extension && shader.text === text)) {
    const isTaken = (/** @type {string} */ name) =>
      shaders.some((shader) => shader.name === name && shader.extension === extension);
    let name = scene;
    for (let count = 2; isTaken(name); count++) name = `${scene}-${count}`;
    shaders.push({ name, extension, text });
  }
  return replacements.get(text) ?? text;
}

const webgl2 = WebGL2RenderingContext.prototype;
const { shaderSource, getParameter } = webgl2;
/**
 * @param {WebGLShader} shader
 * @param {string} text
 */
webgl2.shaderSource = function (shader, text) {
  const isVertex = this.getShaderParameter(shader, this.SHADER_TYPE) === this.VERTEX_SHADER;
  shaderSource.call(this, shader, record(isVertex ? "vert" : "frag", text));
};

const { createShaderModule } = GPUDevice.prototype;
/** @param {GPUShaderModuleDescriptor} descriptor */
GPUDevice.prototype.createShaderModule = function (descriptor) {
  return createShaderModule.call(this, { ...descriptor, code: record("wgsl", descriptor.code) });
};

/** Drops every draw. A software driver spends seconds on a program's first one. */
export function skipDraws() {
  webgl2.drawArrays = webgl2.drawArraysInstanced = () => {};
  webgl2.drawElements = webgl2.drawElementsInstanced = () => {};
  GPUQueue.prototype.submit = () => undefined;
  drawOffscreen();
}

/** What WebGPU last drew to. @type {{ device: GPUDevice, texture: GPUTexture } | undefined} */
let frame;

/** Gives each WebGPU canvas a plain texture. Headless Chromium loses a device that presents. */
export function drawOffscreen() {
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    const configuration = /** @type {GPUCanvasConfiguration} */ (this.getConfiguration());
    const { device, format, usage: asked = GPUTextureUsage.RENDER_ATTACHMENT } = configuration;
    const size = [this.canvas.width, this.canvas.height];
    const usage = asked | GPUTextureUsage.COPY_SRC;
    frame = { device, texture: device.createTexture({ size, format, usage }) };
    return frame.texture;
  };
}

/** The pixels of the last frame that was drawn offscreen, as four bytes each with alpha last. */
export async function readFrame() {
  if (!frame) throw new Error("WebGPU has drawn nothing");
  const { device, texture } = frame;
  const bytesPerRow = 4 * texture.width;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: bytesPerRow * texture.height, usage });
  const encoder = device.createCommandEncoder();
  const size = [texture.width, texture.height];
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, size);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return new Uint8Array(buffer.getMappedRange()).slice();
}

const UNMASKED_VENDOR = 0x9245;
const UNMASKED_RENDERER = 0x9246;

/**
 * Makes WebGL2 name another maker's GPU, or its own again. luma.gl chooses its guard by that name.
 * @param {string} [vendor]
 */
export function reportVendor(vendor) {
  webgl2.getParameter = function (name) {
    const isName = name === UNMASKED_VENDOR || name === UNMASKED_RENDERER;
    return isName && vendor ? vendor : getParameter.call(this, name);
  };
}
