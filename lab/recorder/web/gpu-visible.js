// Finds which parts of a WebGPU draw are on the screen. WebGPU cannot feed positions back, so the
// draw is made again in parts, and an occlusion query tells which of them cover a pixel.

import { readAfter } from "./gpu-readback.js";
import { spread } from "./sample.js";

/** Into how many parts each round cuts what the last one found. */
const PARTS = 512;
/** How many of the parts that were seen go on to the next round. */
const PURSUED = 32;

/** How many vertices each primitive moves on by, and how many it has. */
const PRIMITIVES = new Map([
  ["point-list", [1, 1]],
  ["line-list", [2, 2]],
  ["line-strip", [1, 2]],
  ["triangle-list", [3, 3]],
  ["triangle-strip", [1, 3]],
]);

/**
 * Begins a pass on fresh attachments that suit a pipeline.
 * @param {GPUCommandEncoder} encoder
 * @param {import("./gpu-objects.js").GpuPipeline} pipeline
 * @param {HeldDraw["viewport"]} viewport
 * @param {GPUQuerySet} occlusionQuerySet
 */
function beginQueried(encoder, { device, descriptor }, { width, height }, occlusionQuerySet) {
  const { fragment, depthStencil, multisample } = descriptor;
  const viewOf = (/** @type {GPUTextureFormat} */ format) => {
    const [size, usage] = [[width, height].map(Math.ceil), GPUTextureUsage.RENDER_ATTACHMENT];
    return device.createTexture({ size, format, usage, sampleCount: multisample?.count }).createView();
  };
  const [loadOp, storeOp] = /** @type {const} */ (["clear", "discard"]);
  const depthClearValue = depthStencil?.depthCompare?.startsWith("greater") ? 0 : 1;
  return encoder.beginRenderPass({
    occlusionQuerySet,
    colorAttachments: [...(fragment?.targets ?? [])].map(
      (target) => target && { view: viewOf(target.format), loadOp, storeOp },
    ),
    depthStencilAttachment: depthStencil && {
      view: viewOf(depthStencil.format),
      ...(depthStencil.format.includes("depth") && { depthClearValue, depthLoadOp: loadOp, depthStoreOp: storeOp }),
      ...(depthStencil.format.includes("stencil") && { stencilLoadOp: loadOp, stencilStoreOp: storeOp }),
    },
  });
}

/**
 * Some places in a draw that are on the screen. There are none if it cannot be made again.
 * @param {import("./gpu-objects.js").GpuPipeline} pipeline
 * @param {HeldDraw["viewport"]} viewport
 * @param {Geometry} geometry
 * @param {(pass: GPURenderPassEncoder) => void} bind Sets the draw's pipeline, buffers and groups.
 * @param {(pass: GPURenderPassEncoder, places: number[], instances: number[]) => void} draw
 *   Draws a part. Each range is a start and a count.
 * @param {number} most
 */
export async function findVisibleInGpu(pipeline, viewport, { count, instances }, bind, draw, most) {
  const { device, descriptor } = pipeline;
  const [step, corners] = PRIMITIVES.get(descriptor.primitive?.topology ?? "") ?? [3, 3];
  // The unit is an instance where there are several, and otherwise a primitive.
  const units = instances > 1 ? instances : Math.floor((count - corners) / step) + 1;
  const seen = async (/** @type {number[][]} */ parts) => {
    const bytes = await readAfter(device, (encoder) => {
      const queries = device.createQuerySet({ type: "occlusion", count: parts.length });
      const pass = beginQueried(encoder, pipeline, viewport, queries);
      bind(pass);
      parts.forEach(([start, length], query) => {
        pass.beginOcclusionQuery(query);
        if (instances > 1) draw(pass, [0, count], [start, length]);
        else draw(pass, [start * step, (length - 1) * step + corners], [0, 1]);
        pass.endOcclusionQuery();
      });
      pass.end();
      const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
      const results = device.createBuffer({ size: parts.length * 8, usage });
      encoder.resolveQuerySet(queries, 0, parts.length, results, 0);
      return results;
    }).catch(() => new Uint8Array());
    return parts.filter((_, query) => bytes.subarray(query * 8, query * 8 + 8).some(Boolean));
  };
  let ranges = units > 0 ? [[0, units]] : [];
  while (ranges.length > 0) {
    const pursued = spread(ranges.length, PURSUED).map((at) => ranges[at]);
    const parts = pursued.flatMap(([start, length]) => {
      const size = Math.ceil(length / Math.floor(PARTS / pursued.length));
      const part = (/** @type {unknown} */ _, /** @type {number} */ at) =>
        [start + at * size, Math.min(size, length - at * size)];
      return Array.from({ length: Math.ceil(length / size) }, part);
    });
    ranges = await seen(parts);
    if (ranges.every(([, length]) => length === 1)) break;
  }
  const [stride, each] = instances > 1 ? [count, count] : [step, corners];
  const placeOf = (/** @type {number} */ at) => ranges[Math.floor(at / each)][0] * stride + (at % each);
  return spread(ranges.length * each, most).map(placeOf);
}
