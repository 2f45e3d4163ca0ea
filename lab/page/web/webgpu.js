// Runs kernels on WebGPU.

import { LAYOUT, Unsupported, image, unwritten } from "./kernel.js";
/** @import { Device, Execute, Resource, Shader, Words } from "./types.js" */
/** @typedef {GPUComputePipeline | GPURenderPipeline} Pipeline */

/** Compatibility mode grants none of these unless they are asked for. */
const STORAGE_LIMITS = /** @type {const} */ ({
  compute: "maxStorageBuffersPerShaderStage",
  fragment: "maxStorageBuffersInFragmentStage",
  vertex: "maxStorageBuffersInVertexStage",
});

/** @type {Record<Resource["kind"], Omit<GPUBindGroupLayoutEntry, "binding" | "visibility">>} */
const BINDING_TYPES = {
  Uniform: { buffer: { type: "uniform" } },
  Storage: { buffer: { type: "read-only-storage" } },
  FloatTexel: { texture: { sampleType: "unfilterable-float" } },
  UintTexel: { texture: { sampleType: "uint" } },
};

/** @type {WeakMap<GPUDevice, GPUTexture>} */
const SQUARE_TARGETS = new WeakMap();

/**
 * Opens the first adapter that one of the feature levels finds.
 * @param {string[]} featureLevels
 * @returns {Promise<Device>}
 */
export async function openWebGpu(featureLevels) {
  if (!isSecureContext) throw new Error("it needs HTTPS, localhost or a local file");
  if (!navigator.gpu) throw new Error("this browser does not have it");
  let adapter = null;
  for (const featureLevel of featureLevels) {
    adapter ??= await navigator.gpu.requestAdapter({ featureLevel });
  }
  if (!adapter) throw new Error("the browser offers no adapter");
  const { limits } = adapter;
  const known = Object.values(STORAGE_LIMITS).filter((name) => name in limits);
  const requiredLimits = Object.fromEntries(known.map((name) => [name, limits[name]]));
  const device = await adapter.requestDevice({ requiredLimits });
  let lost = false;
  device.lost.then(() => (lost = true));

  /** @type {Partial<GPUAdapterInfo> & { driver?: string, type?: string }} */
  const info = adapter.info ?? {};
  /** The last of the user's own shaders in each stage. @type {Map<string, [string, Pipeline]>} */
  const kept = new Map();
  return {
    adapter: {
      vendor: info.vendor ?? "",
      architecture: info.architecture ?? "",
      description: info.description ?? "",
      driver: info.driver ?? "",
      software: info.isFallbackAdapter === true || info.type === "CPU",
    },
    async withShader(shader, use) {
      const [source, last] = kept.get(shader.stage) ?? ["", null];
      const pipeline = source === shader.source && last ? last : await compileWgsl(device, shader);
      if (shader.isOwn) kept.set(shader.stage, [shader.source, pipeline]);
      return use(executor(device, shader, pipeline));
    },
    async isLost() {
      // News of a loss can trail the failure that it caused.
      await device.queue.onSubmittedWorkDone().catch(() => (lost = true));
      return lost;
    },
    close: () => device.destroy(),
  };
}

/**
 * Does `work`, and fails with the first error that the device reports for it.
 * @template Value
 * @param {GPUDevice} device
 * @param {() => Promise<Value>} work which gives all its commands before it first waits
 */
export async function checked(device, work) {
  const filters = /** @type {const} */ (["out-of-memory", "internal", "validation"]);
  filters.forEach((filter) => device.pushErrorScope(filter));
  const value = work();
  const errors = filters.map(() => device.popErrorScope());
  await Promise.allSettled([value, ...errors]);
  const error = (await Promise.all(errors)).find(Boolean);
  if (error) throw new Error(error.message);
  return value;
}

/**
 * @param {GPUDevice} device
 * @param {Shader} shader
 */
async function compileWgsl(device, shader) {
  const { stage, resources } = shader;
  const needsStorage = resources.some(({ kind }) => kind === "Storage");
  if (needsStorage && device.limits[STORAGE_LIMITS[stage]] === 0) {
    throw new Unsupported(`this adapter has no storage buffers in the ${stage} stage`);
  }
  return checked(device, () => createPipeline(device, shader));
}

/**
 * @param {GPUDevice} device
 * @param {Shader} shader
 * @param {Pipeline} pipeline
 * @returns {Execute}
 */
function executor(device, shader, pipeline) {
  return async (input, lanes) => {
    const batch = new Batch(device, shader, pipeline, lanes);
    try {
      return await checked(device, () => batch.run(input));
    } finally {
      batch.free();
    }
  };
}

/**
 * @param {GPUDevice} device
 * @param {Shader} shader
 * @returns {Promise<Pipeline>}
 */
function createPipeline(device, { stage, source, entryPoints, resources }) {
  const { COMPUTE, FRAGMENT, VERTEX } = GPUShaderStage;
  const visibility = { compute: COMPUTE, fragment: FRAGMENT, vertex: VERTEX }[stage];
  /** @type {GPUBindGroupLayoutEntry[]} */
  const entries = resources.map(({ binding, kind }) => {
    return { binding, visibility, ...BINDING_TYPES[kind] };
  });
  const input = BINDING_TYPES[stage === "compute" ? "Storage" : "UintTexel"];
  entries.push({ binding: LAYOUT.inputBinding, visibility, ...input });
  if (stage === "compute") {
    entries.push({ binding: LAYOUT.outputBinding, visibility, buffer: { type: "storage" } });
  }
  const bindGroupLayouts = [device.createBindGroupLayout({ entries })];
  const layout = device.createPipelineLayout({ bindGroupLayouts });
  const module = device.createShaderModule({ code: source });
  if (stage === "compute") {
    const compute = { module, entryPoint: entryPoints.compute };
    return device.createComputePipelineAsync({ layout, compute });
  }
  return device.createRenderPipelineAsync({
    layout,
    vertex: { module, entryPoint: entryPoints.vertex },
    fragment: { module, entryPoint: entryPoints.fragment, targets: [{ format: "rgba32uint" }] },
    primitive: { topology: stage === "vertex" ? "point-list" : "triangle-list" },
  });
}

/**
 * The device's target for the vertex form, which places its points in a square.
 *
 * A square viewport over a shorter target would do, but WebKit refuses one that leaves the target.
 * @param {GPUDevice} device
 */
function squareTarget(device) {
  const { RENDER_ATTACHMENT, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const size = [LAYOUT.textureWidth, LAYOUT.textureWidth];
  const usage = RENDER_ATTACHMENT | COPY_SRC | COPY_DST;
  const target =
    SQUARE_TARGETS.get(device) ?? device.createTexture({ size, format: "rgba32uint", usage });
  SQUARE_TARGETS.set(device, target);
  return target;
}

/** One submission, and the memory that it takes. */
class Batch {
  /** @type {(GPUBuffer | GPUTexture)[]} */
  #owned = [];

  /**
   * @param {GPUDevice} device
   * @param {Shader} shader
   * @param {Pipeline} pipeline
   * @param {number} lanes
   */
  constructor(device, shader, pipeline, lanes) {
    this.device = device;
    this.shader = shader;
    this.pipeline = pipeline;
    this.lanes = lanes;
    this.texels = lanes * shader.outputTexels;
    this.encoder = device.createCommandEncoder();
  }

  /** @param {Words} input */
  async run(input) {
    const { pipeline } = this;
    const readback =
      pipeline instanceof GPUComputePipeline
        ? this.#dispatch(pipeline, input)
        : this.#draw(pipeline, input);
    this.device.queue.submit([this.encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    return new Uint32Array(readback.getMappedRange()).slice();
  }

  free() {
    this.#owned.forEach((memory) => memory.destroy());
  }

  /**
   * @param {GPUComputePipeline} pipeline
   * @param {Words} input
   */
  #dispatch(pipeline, input) {
    const { STORAGE, COPY_SRC } = GPUBufferUsage;
    const output = this.#buffer(unwritten(this.texels), STORAGE | COPY_SRC);
    const own = [
      { binding: LAYOUT.inputBinding, resource: this.#bound("Storage", input) },
      { binding: LAYOUT.outputBinding, resource: { buffer: output } },
    ];
    const pass = this.encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#group(own));
    pass.dispatchWorkgroups(this.lanes / LAYOUT.workgroupSize);
    pass.end();
    const readback = this.#emptyBuffer(output.size, GPUBufferUsage.MAP_READ);
    this.encoder.copyBufferToBuffer(output, 0, readback, 0, output.size);
    return readback;
  }

  /**
   * @param {GPURenderPipeline} pipeline
   * @param {Words} input
   */
  #draw(pipeline, input) {
    const { RENDER_ATTACHMENT, COPY_SRC } = GPUTextureUsage;
    const width = LAYOUT.textureWidth;
    const height = Math.ceil(this.texels / width);
    const size = [width, height];
    const bytesPerRow = width * LAYOUT.texelWords * Uint32Array.BYTES_PER_ELEMENT;
    const blank = unwritten(width * height);
    let target;
    if (this.shader.stage === "vertex") {
      target = squareTarget(this.device);
      this.device.queue.writeTexture({ texture: target }, blank, { bytesPerRow }, size);
    } else {
      target = this.#texture(blank, "rgba32uint", RENDER_ATTACHMENT | COPY_SRC);
    }
    const own = [{ binding: LAYOUT.inputBinding, resource: this.#bound("UintTexel", input) }];
    const pass = this.encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: "load", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#group(own));
    pass.draw(this.shader.stage === "vertex" ? this.texels : 3);
    pass.end();
    const buffer = this.#emptyBuffer(bytesPerRow * height, GPUBufferUsage.MAP_READ);
    this.encoder.copyTextureToBuffer({ texture: target }, { buffer, bytesPerRow }, size);
    return buffer;
  }

  /** @param {GPUBindGroupEntry[]} own */
  #group(own) {
    const library = this.shader.resources.map(({ binding, kind, words }) => {
      return { binding, resource: this.#bound(kind, new Uint32Array(words)) };
    });
    const layout = this.pipeline.getBindGroupLayout(0);
    return this.device.createBindGroup({ layout, entries: [...own, ...library] });
  }

  /**
   * @param {Resource["kind"]} kind
   * @param {Words} words
   * @returns {GPUBindingResource}
   */
  #bound(kind, words) {
    if (kind === "Uniform") return { buffer: this.#buffer(words, GPUBufferUsage.UNIFORM) };
    if (kind === "Storage") return { buffer: this.#buffer(words, GPUBufferUsage.STORAGE) };
    const format = kind === "FloatTexel" ? "rgba32float" : "rgba32uint";
    return this.#texture(words, format, GPUTextureUsage.TEXTURE_BINDING).createView();
  }

  /**
   * @param {number} size
   * @param {number} usage
   */
  #emptyBuffer(size, usage) {
    const buffer = this.device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    this.#owned.push(buffer);
    return buffer;
  }

  /**
   * @param {Words} words
   * @param {number} usage
   */
  #buffer(words, usage) {
    const buffer = this.#emptyBuffer(words.byteLength, usage);
    this.device.queue.writeBuffer(buffer, 0, words);
    return buffer;
  }

  /**
   * @param {Words} contents
   * @param {GPUTextureFormat} format
   * @param {number} use
   */
  #texture(contents, format, use) {
    const { width, height, words } = image(contents);
    const [size, usage] = [[width, height], use | GPUTextureUsage.COPY_DST];
    const texture = this.device.createTexture({ size, format, usage });
    const bytesPerRow = words.byteLength / height;
    this.device.queue.writeTexture({ texture }, words, { bytesPerRow }, size);
    this.#owned.push(texture);
    return texture;
  }
}
