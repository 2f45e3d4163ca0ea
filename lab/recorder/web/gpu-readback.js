// Reads WebGPU's buffers and textures back from the device, once the page has stopped.

import { memoryOf, textureVersions, viewed } from "./gpu-objects.js";
import { disableOnStop, prototypeOf, remembered } from "./hooks.js";
import { requireRecordable, textureOf, wordsOf } from "./memory.js";
import { requireContents } from "./pixels.js";

const submit = prototypeOf("GPUQueue")?.submit;
disableOnStop(prototypeOf("GPUQueue"), /^(submit|write|copy)/);
for (const name of ["GPUBuffer", "GPUTexture", "GPUDevice"])
  disableOnStop(prototypeOf(name), /^destroy/);

/**
 * Runs some commands, and gives the contents of the buffer that they name. It throws if they fail.
 * @param {GPUDevice} device
 * @param {(encoder: GPUCommandEncoder) => GPUBuffer} encode
 */
export async function readAfter(device, encode) {
  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  const source = encode(encoder);
  const size = source.size - (source.size % 4);
  const copy = device.createBuffer({
    size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  encoder.copyBufferToBuffer(source, 0, copy, 0, size);
  submit.call(device.queue, [encoder.finish()]);
  const isMapped = copy.mapAsync(GPUMapMode.READ).then(
    () => true,
    () => false,
  );
  if ((await device.popErrorScope()) || !(await isMapped)) {
    throw new Error("it cannot be read back, and may have been destroyed");
  }
  return new Uint8Array(copy.getMappedRange());
}

/** @type {WeakMap<GPUBuffer, Promise<Uint8Array>>} */
const buffersRead = new WeakMap();

/**
 * Gives a function that returns a buffer's contents as they are now. What a shader wrote there is
 * known only as it is when recording stops.
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 * @returns {() => Uint8Array | Promise<Uint8Array>}
 */
export function holdGpuBuffer(device, buffer) {
  const memory = memoryOf(buffer);
  if (!memory.isStale) return memory.hold();
  return () => remembered(buffersRead, buffer, () => readAfter(device, () => buffer));
}

/** @type {WeakMap<object, Promise<RecordedTexture>>} */
const viewsRead = new WeakMap();

/**
 * Gives what a shader reads in a view, or throws why it cannot.
 * @param {GPUDevice} device
 * @param {GPUTextureView} view
 * @param {number | undefined} version Its texture's at the draw.
 */
export function readGpuTexture(device, view, version) {
  const found = viewed(view);
  if (!found) throw new Error("an external texture is not read back");
  const { texture, dimension, format, size } = found;
  if (dimension.startsWith("cube")) throw new Error("a cube is not read back");
  if (textureVersions.get(texture) !== version) throw new Error("it was changed after the draw");
  requireRecordable(size);
  requireContents(texture);
  const scalar = format.endsWith("uint") ? "u32" : format.endsWith("sint") ? "i32" : "f32";
  const place =
    { "1d": "at.x", "2d": "at.xy", "2d-array": "at.xy, at.z" }[String(dimension)] ?? "at";
  const code = `
@group(0) @binding(0) var source: texture_${dimension.replace("-", "_")}<${scalar}>;
@group(0) @binding(1) var<storage, read_write> bits: array<vec4u>;
@compute @workgroup_size(1) fn main(
  @builtin(global_invocation_id) at: vec3u, @builtin(num_workgroups) size: vec3u,
) {
  bits[(at.z * size.y + at.y) * size.x + at.x] = bitcast<vec4u>(textureLoad(source, ${place}, 0));
}`;
  const copy = (/** @type {GPUCommandEncoder} */ encoder) => {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    const buffer = device.createBuffer({ size: size[0] * size[1] * size[2] * 16, usage });
    const module = device.createShaderModule({ code });
    const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
    const entries = [view, { buffer }].map((resource, binding) => ({ binding, resource }));
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.dispatchWorkgroups(size[0], size[1], size[2]);
    pass.end();
    return buffer;
  };
  const floats = /^[rgba]+8unorm$/.test(format) ? "rgba8unorm" : "rgba32float";
  const texels = scalar === "f32" ? floats : scalar === "u32" ? "rgba32uint" : "rgba32sint";
  const read = async () => textureOf(size, texels, wordsOf(await readAfter(device, copy)));
  return remembered(viewsRead, view, read);
}
