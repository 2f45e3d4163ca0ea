// Follows WebGPU's buffers, textures, bind groups and pipelines.

import { addProgram } from "./frames.js";
import { guarded, observe, omissions, prototypeOf, remembered, replace } from "./hooks.js";
import { Memory, bytesOf } from "./memory.js";

/**
 * @typedef {object} GpuPipeline
 * @property {GPUDevice} device
 * @property {RecordedProgram} recorded
 * @property {GPURenderPipelineDescriptor} descriptor A copy of its fixed state.
 */

/**
 * @typedef {object} GpuGroup
 * @property {{ binding: number, resource: any }[]} entries A buffer's resource is a binding.
 * @property {number[]} dynamic The bindings that take an offset, in the order of the offsets.
 */

/** @type {WeakMap<GPUBuffer, Memory>} */
const gpuMemory = new WeakMap();
/** @type {WeakMap<GPUBuffer, [number, ArrayBuffer][]>} */
const mappedRanges = new WeakMap();
/** @type {WeakMap<GPUShaderModule, string>} */
const modules = new WeakMap();
/** @type {WeakMap<object, number[]>} */
const dynamicBindings = new WeakMap();
/** @type {WeakMap<object, GpuPipeline>} */
export const pipelines = new WeakMap();
/** @type {WeakMap<GPUBindGroup, GpuGroup>} */
export const groups = new WeakMap();
/** @type {WeakMap<object, GPUTextureViewDescriptor & { texture: GPUTexture }>} */
const views = new WeakMap();
/** @type {WeakMap<GPUSampler, DrawInputs["samplers"][string]>} */
export const gpuSamplers = new WeakMap();
/** The textures that stand for canvases. @type {WeakSet<GPUTexture>} */
export const canvasTextures = new WeakSet();
/** How often each texture has been copied to. @type {WeakMap<GPUTexture, number>} */
export const textureVersions = new WeakMap();

/** @param {GPUBuffer} buffer */
export const memoryOf = (buffer) =>
  remembered(gpuMemory, buffer, () => new Memory(new Uint8Array(buffer.size)));

/**
 * What a view shows, and its size. A texture may be given in place of its whole view.
 * @param {any} view
 */
export function viewed(view) {
  const found = view instanceof GPUTexture ? { texture: view } : views.get(view);
  if (!found) return undefined;
  /** @type {GPUTextureViewDescriptor & { texture: GPUTexture }} */
  const { texture, baseMipLevel = 0, baseArrayLayer = 0, arrayLayerCount, ...given } = found;
  const isLayered = texture.dimension === "2d" && texture.depthOrArrayLayers > 1;
  const { dimension = isLayered ? "2d-array" : texture.dimension, format = texture.format } = given;
  const shrunk = (/** @type {number} */ side) => Math.max(side >> baseMipLevel, 1);
  const layers =
    dimension === "2d-array" ? (arrayLayerCount ?? texture.depthOrArrayLayers - baseArrayLayer) : 1;
  const depth = dimension === "3d" ? shrunk(texture.depthOrArrayLayers) : layers;
  return {
    texture,
    dimension,
    format,
    size: [shrunk(texture.width), shrunk(texture.height), depth],
  };
}

/**
 * @param {GPUProgrammableStage | undefined} stage
 * @param {string | undefined} label Its pipeline's.
 */
function stageOf(stage, label) {
  const text = stage && modules.get(stage.module);
  const constants = Object.entries(stage?.constants ?? {});
  const overrides = Object.fromEntries(constants.map(([name, value]) => [name, Number(value)]));
  if (!stage || text === undefined) return undefined;
  return { text, label: stage.module.label || label, entry_point: stage.entryPoint, overrides };
}

/**
 * @param {GPUDevice} device
 * @param {any[]} args
 * @param {any} made A pipeline, or a promise of one.
 */
function addPipeline(device, [given], made) {
  const stages = [given.vertex, given.fragment, given.compute];
  const [vertex, fragment, compute] = stages.map((stage) => stageOf(stage, given.label));
  let hasError = false;
  // This is not awaited: SwiftShader may take a minute over a pipeline that the page does not wait for.
  for (const { module } of stages.filter(Boolean)) {
    module.getCompilationInfo().then(
      (/** @type {GPUCompilationInfo} */ { messages }) => {
        hasError ||= messages.some(({ type }) => type === "error");
      },
      () => {},
    );
  }
  const isValid = () =>
    Promise.resolve(made).then(
      () => !hasError,
      () => false,
    );
  /** @type {RecordedProgram} */
  const recorded = { api: "webgpu", vertex, fragment, compute, isValid };
  addProgram(recorded);
  // Engines change one descriptor for the next pipeline. A list may be any iterable.
  const plain = (/** @type {string} */ key, /** @type {any} */ value) =>
    ["buffers", "attributes", "targets"].includes(key) && value ? [...value] : value;
  const descriptor = JSON.parse(JSON.stringify(given, plain));
  const add = (/** @type {object} */ pipeline) =>
    pipelines.set(pipeline, { device, recorded, descriptor });
  if (made instanceof Promise) made.then(add, () => {});
  else add(made);
}

/** @param {GPUTexture} texture */
export function countCopyTo(texture) {
  textureVersions.set(texture, (textureVersions.get(texture) ?? 0) + 1);
}

observe(prototypeOf("GPUDevice"), {
  createShaderModule: (_, [{ code }], module) => modules.set(module, code),
  createRenderPipeline: addPipeline,
  createRenderPipelineAsync: addPipeline,
  createComputePipeline: addPipeline,
  createComputePipelineAsync: addPipeline,
  createBindGroupLayout(_, [{ entries }], layout) {
    const dynamic = [...entries].filter(({ buffer }) => buffer?.hasDynamicOffset);
    dynamicBindings.set(
      layout,
      dynamic.map(({ binding }) => binding).sort((a, b) => a - b),
    );
  },
  createBindGroup(_, [descriptor], group) {
    const entries = Array.from(descriptor.entries, ({ binding, resource }) => {
      const { buffer, offset, size } =
        resource instanceof GPUBuffer ? { buffer: resource } : resource;
      return { binding, resource: buffer ? { buffer, offset, size } : resource };
    });
    groups.set(group, { entries, dynamic: dynamicBindings.get(descriptor.layout) ?? [] });
  },
  createSampler(
    _,
    [{ magFilter = "nearest", addressModeU, addressModeV, addressModeW } = {}],
    sampler,
  ) {
    const wrap = [addressModeU, addressModeV, addressModeW].map((mode) => mode ?? "clamp-to-edge");
    gpuSamplers.set(sampler, { filter: magFilter, wrap });
  },
});

// What the GPU writes to a buffer can be read back only by a copy.
replace(prototypeOf("GPUDevice"), "createBuffer", (_, [descriptor], call) => {
  const isMappable = descriptor?.usage & (GPUBufferUsage.MAP_READ | GPUBufferUsage.MAP_WRITE);
  if (isMappable || !descriptor?.usage) return call(descriptor);
  const { label, size, usage, mappedAtCreation } = descriptor;
  return call({ label, size, usage: usage | GPUBufferUsage.COPY_SRC, mappedAtCreation });
});

observe(prototypeOf("GPUBuffer"), {
  getMappedRange(buffer, [offset = 0], range) {
    if (buffer.usage & GPUBufferUsage.MAP_READ) return;
    remembered(mappedRanges, buffer, () => []).push([offset, range]);
  },
});
replace(prototypeOf("GPUBuffer"), "unmap", (buffer, _, call) => {
  guarded("unmap", () => {
    for (const [offset, range] of mappedRanges.get(buffer)?.splice(0) ?? []) {
      if (range.byteLength > 0) memoryOf(buffer).write(offset, bytesOf(range));
    }
  });
  return call();
});

observe(prototypeOf("GPUQueue"), {
  writeBuffer(_, [buffer, offset, data, start, length]) {
    memoryOf(buffer).write(offset, bytesOf(data, start, length));
  },
  writeTexture: (_, [{ texture }]) => countCopyTo(texture),
  copyExternalImageToTexture: (_, [, { texture }]) => countCopyTo(texture),
});

observe(prototypeOf("GPUTexture"), {
  createView: (texture, [descriptor], view) => views.set(view, { ...descriptor, texture }),
});

observe(prototypeOf("GPUAdapter"), {
  requestDevice(_, __, promise) {
    const note = () =>
      omissions.add("WebGPU reported an error, so a recorded draw may not have been drawn");
    const listen = (/** @type {GPUDevice} */ device) =>
      device.addEventListener("uncapturederror", note);
    promise.then(listen, () => {});
  },
});

/** @type {WeakMap<GPUCanvasContext, { key: string, device: GPUDevice, texture: GPUTexture }>} */
const standIns = new WeakMap();

// Headless Chromium loses a WebGPU device that presents to a canvas, so the page gets a plain texture.
replace(prototypeOf("GPUCanvasContext"), "getCurrentTexture", (context, _, call) => {
  const configuration = context.getConfiguration();
  if (!configuration) return call();
  const { device, format, usage, viewFormats } = configuration;
  const descriptor = {
    size: [context.canvas.width, context.canvas.height],
    format,
    usage,
    viewFormats,
  };
  const key = JSON.stringify(descriptor);
  let standIn = standIns.get(context);
  if (standIn?.key !== key || standIn.device !== device) {
    standIn = { key, device, texture: device.createTexture(descriptor) };
    // A page may destroy each frame's texture, and this one serves them all.
    standIn.texture.destroy = () => undefined;
    standIns.set(context, standIn);
    canvasTextures.add(standIn.texture);
  }
  return standIn.texture;
});
