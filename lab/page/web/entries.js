// Runs any entry point on WebGPU. Only the runners' copy of the page has this script.

import { Unsupported, messageOf } from "./kernel.js";
import { fromBase64, toBase64 } from "./packing.js";
import { checked } from "./webgpu.js";
/** @import { DeviceJob, Memory, Run } from "./entries-types.js" */
/** @import { Result } from "./types.js" */

/** Runs jobs on a device of its own, which has every feature and limit of its adapter. */
class Entries {
  /** @type {GPUDevice | null} */
  #device = null;

  /**
   * The words that were read back, as base64.
   * @param {{ featureLevel: string, description: string, job: DeviceJob }} request
   * @returns {Promise<Result<string>>}
   */
  async run({ featureLevel, description, job }) {
    const device = (this.#device ??= await openWithEverything(featureLevel, description));
    try {
      const pipeline = await compileEntry(device, job);
      const submission = new Submission(device, job, pipeline);
      const words = validated(device, () => submission.run());
      return { Ok: await words.finally(() => submission.free()) };
    } catch (error) {
      const message = messageOf(error).trim();
      if (error instanceof Unsupported) return { Err: { Unsupported: message } };
      // The device may be lost, and the next job deserves a working one.
      device.destroy();
      this.#device = null;
      return { Err: { Failed: message } };
    }
  }
}

/**
 * @param {string} featureLevel
 * @param {string} description that of the adapter which is due
 */
async function openWithEverything(featureLevel, description) {
  const adapter = await navigator.gpu.requestAdapter({ featureLevel });
  if (adapter?.info.description !== description) throw new Error(`${description} is gone`);
  const features = /** @type {GPUFeatureName[]} */ ([...adapter.features]);
  /** @type {Record<string, number>} */
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = features.filter((name) => !name.startsWith("chromium-"));
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

/**
 * Does `work`. What WebGPU's validation refuses in it, this adapter cannot express.
 * @template Value
 * @param {GPUDevice} device
 * @param {() => Promise<Value>} work which gives all its commands before it first waits
 */
function validated(device, work) {
  return checked(device, async () => {
    device.pushErrorScope("validation");
    const [value, refusal] = [work(), device.popErrorScope()];
    await Promise.allSettled([value, refusal]);
    const error = await refusal;
    if (error) throw new Unsupported(error.message);
    return value.catch((cause) => {
      // A format or an option that needs a missing feature is a `TypeError`.
      const isLack = cause instanceof TypeError || cause.reason === "validation";
      throw isLack ? new Unsupported(cause.message) : cause;
    });
  });
}

/**
 * @param {GPUDevice} device
 * @param {DeviceJob} job
 * @returns {Promise<GPUComputePipeline | GPURenderPipeline>}
 */
async function compileEntry(device, job) {
  const module = await checked(device, async () => device.createShaderModule({ code: job.source }));
  const own = { module, entryPoint: job.entryPoint, constants: job.constants };
  /** @returns {Promise<GPUComputePipeline | GPURenderPipeline>} */
  const create = async () => {
    const { COMPUTE, FRAGMENT, VERTEX } = GPUShaderStage;
    const visibility = { compute: COMPUTE, fragment: FRAGMENT, vertex: VERTEX }[job.stage];
    const entries = job.bindings.flatMap(({ entry }) => (entry ? [{ ...entry, visibility }] : []));
    const bindGroupLayouts = [device.createBindGroupLayout({ entries })];
    const { immediateSize } = job;
    const layout = device.createPipelineLayout({ bindGroupLayouts, immediateSize });
    if (job.stage === "compute") return device.createComputePipelineAsync({ layout, compute: own });
    const partner = { module: device.createShaderModule({ code: job.partner }) };
    const [vertex, fragment] = job.stage === "vertex" ? [own, partner] : [partner, own];
    const depth = job.targets.find(({ location }) => location === null);
    const targets = byLocation(job, (index) => ({ format: job.targets[index].texture.format }));
    return device.createRenderPipelineAsync({
      layout,
      vertex: { ...vertex, buffers: job.vertexBuffers },
      fragment: { ...fragment, targets },
      primitive: { topology: job.stage === "vertex" ? "point-list" : "triangle-list" },
      depthStencil: depth && {
        format: depth.texture.format,
        depthWriteEnabled: true,
        depthCompare: "always",
      },
    });
  };
  return validated(device, create);
}

/**
 * What `make` gives for the index of each colour target, in the place of its `@location`.
 * @template Value
 * @param {DeviceJob} job
 * @param {(index: number) => Value} make
 */
function byLocation({ targets }, make) {
  const length = Math.max(-1, ...targets.map(({ location }) => location ?? -1)) + 1;
  return Array.from({ length }, (_, place) => {
    const index = targets.findIndex(({ location }) => location === place);
    return index < 0 ? null : make(index);
  });
}

/** All the runs of one job, and the memory that they take. */
class Submission {
  /** @type {(GPUBuffer | GPUTexture)[]} */
  #owned = [];
  /** The copies to make once the present run has ended. @type {((to: GPUBuffer) => void)[]} */
  #copies = [];

  /**
   * @param {GPUDevice} device
   * @param {DeviceJob} job
   * @param {GPUComputePipeline | GPURenderPipeline} pipeline
   */
  constructor(device, job, pipeline) {
    this.device = device;
    this.job = job;
    this.pipeline = pipeline;
    this.encoder = device.createCommandEncoder();
  }

  async run() {
    const { device, job, pipeline } = this;
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const readback = device.createBuffer({ size: job.readbackBytes, usage });
    this.#owned.push(readback);
    for (const run of job.runs) {
      if (pipeline instanceof GPUComputePipeline) this.#dispatch(pipeline, run);
      else this.#draw(pipeline, run);
      this.#copies.splice(0).forEach((copy) => copy(readback));
    }
    device.queue.submit([this.encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    return toBase64(new Uint8Array(readback.getMappedRange()));
  }

  free() {
    this.#owned.forEach((memory) => memory.destroy());
  }

  /**
   * @param {GPUComputePipeline} pipeline
   * @param {Run} run
   */
  #dispatch(pipeline, run) {
    const pass = this.encoder.beginComputePass();
    pass.setPipeline(pipeline);
    this.#bind(pass, run);
    pass.dispatchWorkgroups(...run.workgroups);
    pass.end();
  }

  /**
   * @param {GPURenderPipeline} pipeline
   * @param {Run} run
   */
  #draw(pipeline, run) {
    const { job } = this;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT;
    const views = job.targets.map(({ texture }, at) => this.#view(texture, run.targets[at], usage));
    const depth = views[job.targets.findIndex(({ location }) => location === null)];
    const kept = /** @type {const} */ ({ loadOp: "load", storeOp: "store" });
    const pass = this.encoder.beginRenderPass({
      colorAttachments: byLocation(job, (index) => ({ view: views[index], ...kept })),
      depthStencilAttachment: depth && { view: depth, depthLoadOp: "load", depthStoreOp: "store" },
    });
    pass.setPipeline(pipeline);
    this.#bind(pass, run);
    for (const bytes of run.draws) {
      const vertices = { bytes, readAt: null };
      if (bytes) pass.setVertexBuffer(0, this.#buffer(vertices, GPUBufferUsage.VERTEX));
      pass.draw(job.verticesPerDraw);
    }
    pass.end();
  }

  /**
   * @param {GPUComputePassEncoder | GPURenderPassEncoder} pass
   * @param {Run} run
   */
  #bind(pass, run) {
    const entries = this.job.bindings.flatMap((binding, index) => {
      const memory = run.bindings[index];
      if (binding.entry) {
        return [{ binding: binding.entry.binding, resource: this.#resource(binding, memory) }];
      }
      pass.setImmediates(0, fromBase64(memory.bytes));
      return [];
    });
    const layout = this.pipeline.getBindGroupLayout(0);
    pass.setBindGroup(0, this.device.createBindGroup({ layout, entries }));
  }

  /**
   * @param {DeviceJob["bindings"][number]} binding
   * @param {Memory} memory
   * @returns {GPUBindingResource}
   */
  #resource({ entry, texture, sampler }, memory) {
    if (sampler) return this.device.createSampler(sampler);
    if (texture) {
      const { STORAGE_BINDING, TEXTURE_BINDING } = GPUTextureUsage;
      return this.#view(texture, memory, entry?.storageTexture ? STORAGE_BINDING : TEXTURE_BINDING);
    }
    const { STORAGE, UNIFORM } = GPUBufferUsage;
    return { buffer: this.#buffer(memory, entry?.buffer?.type === "uniform" ? UNIFORM : STORAGE) };
  }

  /**
   * @param {Memory} memory
   * @param {number} use
   */
  #buffer({ bytes, readAt }, use) {
    const contents = fromBase64(bytes);
    const usage = use | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC;
    const buffer = this.device.createBuffer({ size: contents.length, usage });
    this.#owned.push(buffer);
    this.device.queue.writeBuffer(buffer, 0, contents);
    if (readAt) {
      this.#copies.push((to) => {
        this.encoder.copyBufferToBuffer(buffer, 0, to, readAt.offset, buffer.size);
      });
    }
    return buffer;
  }

  /**
   * @param {DeviceJob["targets"][number]["texture"]} form
   * @param {Memory} memory
   * @param {number} use
   */
  #view(form, { bytes, readAt }, use) {
    const contents = fromBase64(bytes);
    const usage = use | GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC;
    const { levels } = form;
    const [size, mipLevelCount] = [levels[0].size, levels.length];
    const texture = this.device.createTexture({ ...form, size, mipLevelCount, usage });
    this.#owned.push(texture);
    for (const [mipLevel, level] of bytes ? levels.entries() : []) {
      this.device.queue.writeTexture({ texture, mipLevel }, contents, level, level.size);
    }
    if (readAt) {
      const layout = { ...readAt, rowsPerImage: texture.height };
      this.#copies.push((buffer) => {
        this.encoder.copyTextureToBuffer({ texture }, { buffer, ...layout }, size);
      });
    }
    return texture.createView({ dimension: form.textureBindingViewDimension });
  }
}

Object.assign(globalThis, { entries: new Entries() });
