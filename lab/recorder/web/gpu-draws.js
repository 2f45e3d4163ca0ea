// Holds a WebGPU draw, with all that it reads.

import { addDraw } from "./frames.js";
import { gpuSamplers, groups, pipelines, textureVersions, viewed } from "./gpu-objects.js";
import { holdGpuBuffer, readGpuTexture } from "./gpu-readback.js";
import { findVisibleInGpu } from "./gpu-visible.js";
import { omissions } from "./hooks.js";
import { hexadecimal, wordsOf } from "./memory.js";
import { indexedBy } from "./vertices.js";

/** The most bytes of one binding that are recorded. */
const MAX_BINDING_BYTES = 1 << 20;

/**
 * @typedef {object} PassState What a pass or a bundle has set, as the arguments that set it.
 * @property {GPURenderPipeline} [pipeline]
 * @property {{ group: GPUBindGroup, offsets: number[] }[]} groups
 * @property {[GPUBuffer, number?, number?][]} vertexBuffers
 * @property {[GPUBuffer, GPUIndexFormat, number?, number?]} [indexBuffer]
 * @property {boolean} [hasImmediates]
 */

/** @typedef {Pick<HeldDraw, "offscreen" | "surface" | "viewport">} PassTarget */

/**
 * @param {string} name
 * @returns {VertexFormat}
 */
function gpuFormat(name) {
  const [, kind, bits, count = 1] = /^([a-z]+)(\d+)(?:x(\d))?/.exec(name) ?? [];
  const encoding = /** @type {VertexFormat["encoding"]} */ (kind);
  if (bits === "10") return { encoding, bits: 32, count: 4, packing: "10-10-10-2" };
  const packing = name.endsWith("bgra") ? "bgra" : undefined;
  return { encoding, bits: Number(bits), count: Number(count), packing };
}

/**
 * Gives a function that returns a part of a buffer as it is now. A part that cannot be read is empty.
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 * @param {number} [offset]
 * @param {number} [size]
 */
function holdPart(device, buffer, offset = 0, size = Infinity) {
  const contents = holdGpuBuffer(device, buffer);
  return async (/** @type {string} */ name, /** @type {string[]} */ missing) => {
    try {
      return (await contents()).subarray(offset, offset + size);
    } catch (error) {
      missing.push(`${name}: ${/** @type {Error} */ (error).message}`);
      return new Uint8Array();
    }
  };
}

/**
 * Gives a function that returns the bound buffers, textures and samplers as they are now.
 * @param {GPUDevice} device
 * @param {PassState["groups"]} bound
 */
function holdBindings(device, bound) {
  const held = bound.flatMap(({ group, offsets }, index) => {
    const { entries = [], dynamic = [] } = groups.get(group) ?? {};
    return entries.map(({ binding, resource }) => {
      const { buffer, offset = 0, size = buffer?.size - offset } = resource;
      const shift = offsets[dynamic.indexOf(binding)] ?? 0;
      const part = buffer && holdPart(device, buffer, offset + shift, size);
      const texture = viewed(resource)?.texture;
      return {
        key: `${index}.${binding}`,
        resource,
        part,
        version: texture && textureVersions.get(texture),
      };
    });
  });
  return async (/** @type {ProgramNeeds} */ { vertex, bufferBytes }) => {
    /** @type {Required<Pick<DrawInputs, "missing" | "buffers" | "textures" | "samplers">>} */
    const read = { missing: [], buffers: {}, textures: {}, samplers: {} };
    for (const { key, resource, part, version } of held) {
      const missing = vertex?.includes(key) === false ? undefined : read.missing;
      const sampler = gpuSamplers.get(resource);
      if (part) {
        const reached = bufferBytes ? bufferBytes[key] : Infinity;
        if (!reached) continue;
        const bytes = (await part(`the buffer at ${key}`, missing ?? [])).subarray(0, reached);
        if (bytes.length <= MAX_BINDING_BYTES) read.buffers[key] = hexadecimal(wordsOf(bytes));
        else
          missing?.push(`the buffer at ${key}: it passes the limit of ${MAX_BINDING_BYTES} bytes`);
      } else if (missing && sampler) {
        read.samplers[key] = sampler;
      } else if (missing) {
        try {
          read.textures[key] = await readGpuTexture(device, resource, version);
          if (viewed(resource)?.texture.mipLevelCount !== 1) {
            omissions.add(`Only the first mip level of the texture at ${key} is recorded`);
          }
        } catch (error) {
          missing.push(`the texture at ${key}: ${/** @type {Error} */ (error).message}`);
        }
      }
    }
    return read;
  };
}

/**
 * Gives a function that returns the attributes as they are now.
 * @param {import("./gpu-objects.js").GpuPipeline} pipeline
 * @param {PassState["vertexBuffers"]} bound
 */
function holdVertexBuffers({ device, descriptor }, bound) {
  const parts = bound.map((args) => args[0] && holdPart(device, ...args));
  return async (/** @type {string[]} */ missing) => {
    /** @type {VertexInput[]} */
    const inputs = [];
    for (const [slot, layout] of [...(descriptor.vertex.buffers ?? [])].entries()) {
      if (!layout) continue;
      const bytes = (await parts[slot]?.(`vertex buffer ${slot}`, missing)) ?? new Uint8Array();
      const [stride, divisor] = [layout.arrayStride, Number(layout.stepMode === "instance")];
      for (const { format: name, offset, shaderLocation } of layout.attributes) {
        const format = gpuFormat(name);
        const scalar =
          format.encoding === "uint" ? "uint" : format.encoding === "sint" ? "int" : "float";
        const columns = [{ bytes, offset, stride, divisor, format }];
        inputs.push({
          key: String(shaderLocation),
          type: { scalar, columns: 1, rows: 4 },
          columns,
        });
      }
    }
    return inputs;
  };
}

/**
 * @param {PassState} state
 * @param {PassTarget} target
 * @param {string} method `draw` or `drawIndexed`, perhaps with `Indirect`.
 * @param {any[]} args
 */
export function holdGpuDraw(state, target, method, args) {
  const { indexBuffer, hasImmediates } = state;
  const pipeline = pipelines.get(state.pipeline ?? {});
  if (!pipeline) return;
  const { device, descriptor, recorded } = pipeline;
  const [bound, vertexBuffers] = [state.groups.slice(), state.vertexBuffers.slice()];
  const [bindings, attributes] = [
    holdBindings(device, bound),
    holdVertexBuffers(pipeline, vertexBuffers),
  ];
  const isIndexed = method.includes("Indexed");
  const indices =
    isIndexed && indexBuffer && holdPart(device, indexBuffer[0], indexBuffer[2], indexBuffer[3]);
  const indirect =
    method.includes("Indirect") && holdPart(device, args[0], args[1], isIndexed ? 20 : 16);
  const topology = descriptor.primitive?.topology ?? "triangle-list";

  /** @type {HeldDraw["inputs"]} */
  const inputs = async (needs) => {
    const read = await bindings(needs);
    const { missing } = read;
    if (hasImmediates) missing.push("its immediate data");
    const numbers = indirect
      ? [...wordsOf(await indirect("its indirect arguments", missing))]
      : args;
    const [count = 0, instances = 1, first = 0, ...rest] = numbers;
    const [baseVertex = 0, firstInstance = 0] = isIndexed ? rest : [0, ...rest];
    const indexBytes = indexBuffer?.[1] === "uint16" ? 2 : 4;
    const listed =
      indices && (await indices("the index buffer", missing)).subarray(first * indexBytes);
    const vertexAt = listed
      ? indexedBy(listed, indexBytes, topology.endsWith("strip"), baseVertex | 0)
      : (/** @type {number} */ place) => first + place;
    const geometry = {
      inputs: await attributes(missing),
      count,
      instances,
      firstInstance,
      vertexAt,
    };
    const draw = {
      ...{ pipeline, geometry, first, reached: needs.vertex ?? [] },
      state: { groups: bound, vertexBuffers, indexBuffer },
      baseVertex: isIndexed ? baseVertex | 0 : undefined,
    };
    return { ...read, geometry, findVisible: (most) => findVisibleInGpu(draw, most) };
  };
  addDraw(recorded, { ...target, topology, size: indirect ? 1 : args[0] * (args[1] ?? 1), inputs });
}
