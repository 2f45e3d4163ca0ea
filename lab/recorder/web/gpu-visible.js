// Finds which of a WebGPU draw's vertices are on the screen. WebGPU cannot feed positions back, so
// they are drawn again as points, in parts, and an occlusion query tells which parts were seen.

import { groups } from "./gpu-objects.js";
import { readAfter } from "./gpu-readback.js";
import { remembered } from "./hooks.js";
import { MAX_LOCATED, spread } from "./sample.js";

/** Into how many parts each round cuts what the last one found. */
const PARTS = 512;
/** How many of the parts that were seen go on to the next round. */
const PURSUED = 32;
const DEPTH_FORMAT = "depth16unorm";

/**
 * @typedef {object} GpuDraw What is needed to make a draw again.
 * @property {import("./gpu-objects.js").GpuPipeline} pipeline
 * @property {import("./gpu-draws.js").PassState} state
 * @property {string[]} reached The bindings that its vertex stage reaches.
 * @property {Geometry} geometry
 * @property {number} first Its first vertex or index.
 * @property {number | undefined} baseVertex It has one if it is indexed.
 */

/** @type {WeakMap<object, Map<boolean, GPURenderPipeline>>} */
const pointPipelines = new WeakMap();

/**
 * A pipeline that draws the page's vertices as points.
 * @param {GpuDraw["pipeline"]} original
 * @param {boolean} isSwapped Whether vertices and instances change places. A software GPU takes
 *   many times longer over an instance than over a vertex.
 */
function pointPipeline({ device, descriptor, recorded }, isSwapped) {
  const other = (/** @type {string} */ word) => (word === "instance" ? "vertex" : "instance");
  const swap = (/** @type {string} */ word) => (isSwapped ? other(word) : word);
  const text = recorded.vertex?.text ?? "";
  const code = text.replace(/(?<=@builtin\s*\(\s*)(vertex|instance)(?=_index)/g, swap);
  const buffers = [...(descriptor.vertex.buffers ?? [])].map(
    (layout) =>
      layout && { ...layout, stepMode: /** @type {any} */ (swap(layout.stepMode ?? "vertex")) },
  );
  return device.createRenderPipeline({
    layout: "auto",
    vertex: { ...descriptor.vertex, module: device.createShaderModule({ code }), buffers },
    primitive: { topology: "point-list" },
    depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: false, depthCompare: "always" },
  });
}

/**
 * Begins a pass that is ready to draw the points.
 * @param {GPUCommandEncoder} encoder
 * @param {GpuDraw} draw
 * @param {GPUQuerySet} occlusionQuerySet
 */
function beginPoints(encoder, { pipeline, state, reached, geometry }, occlusionQuerySet) {
  const [{ device }, isSwapped] = [pipeline, geometry.instances > 1];
  const known = remembered(pointPipelines, pipeline, () => new Map());
  const points = remembered(known, isSwapped, () => pointPipeline(pipeline, isSwapped));
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  const view = device.createTexture({ size: [64, 64], format: DEPTH_FORMAT, usage }).createView();
  const depthStencilAttachment = { view, depthReadOnly: true };
  const pass = encoder.beginRenderPass({
    colorAttachments: [],
    depthStencilAttachment,
    occlusionQuerySet,
  });
  pass.setPipeline(points);
  state.groups.forEach(({ group, offsets }, index) => {
    const { entries: all = [], dynamic = [] } = groups.get(group) ?? {};
    const entries = all.flatMap(({ binding, resource }) => {
      if (!reached.includes(`${index}.${binding}`)) return [];
      const shift = offsets[dynamic.indexOf(binding)];
      return {
        binding,
        resource: shift ? { ...resource, offset: (resource.offset ?? 0) + shift } : resource,
      };
    });
    if (entries.length === 0) return;
    pass.setBindGroup(
      index,
      device.createBindGroup({ layout: points.getBindGroupLayout(index), entries }),
    );
  });
  state.vertexBuffers.forEach((args, slot) => pass.setVertexBuffer(slot, ...args));
  if (state.indexBuffer) pass.setIndexBuffer(...state.indexBuffer);
  return pass;
}

/**
 * Those of some parts that have a point on the screen. A part is a start and a length, which count
 * instances if the draw has several. Each instance is then judged by its first vertex.
 * @param {GpuDraw} draw
 * @param {number[][]} parts
 */
async function partsSeen(draw, parts) {
  const { pipeline, first, baseVertex, geometry } = draw;
  const { instances, firstInstance, vertexAt } = geometry;
  const bytes = await readAfter(pipeline.device, (encoder) => {
    const queries = pipeline.device.createQuerySet({ type: "occlusion", count: parts.length });
    const pass = beginPoints(encoder, draw, queries);
    parts.forEach(([start, length], query) => {
      pass.beginOcclusionQuery(query);
      if (instances > 1) pass.draw(length, 1, firstInstance + start, vertexAt(0) ?? 0);
      else if (baseVertex === undefined) pass.draw(length, 1, first + start, firstInstance);
      else pass.drawIndexed(length, 1, first + start, baseVertex, firstInstance);
      pass.endOcclusionQuery();
    });
    pass.end();
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    const results = pipeline.device.createBuffer({ size: parts.length * 8, usage });
    encoder.resolveQuerySet(queries, 0, parts.length, results, 0);
    return results;
  }).catch(() => new Uint8Array());
  return parts.filter((_, query) => bytes.subarray(query * 8, query * 8 + 8).some(Boolean));
}

/**
 * Some places in a draw that are on the screen. There are none if it cannot be made again.
 * @param {GpuDraw} draw
 * @param {number} most
 */
export async function findVisibleInGpu(draw, most) {
  const { count, instances } = draw.geometry;
  let seen = [[0, Math.min(instances > 1 ? instances : count, MAX_LOCATED)]];
  do {
    const pursued = spread(seen.length, PURSUED).map((at) => seen[at]);
    const parts = pursued.flatMap(([start, length]) => {
      const size = Math.ceil(length / Math.floor(PARTS / pursued.length));
      const starts = Array.from({ length: Math.ceil(length / size) }, (_, at) => at * size);
      return starts.map((offset) => [start + offset, Math.min(size, length - offset)]);
    });
    seen = await partsSeen(draw, parts);
  } while (seen.some(([, length]) => length > 1));
  const each = instances > 1 ? count : 1;
  return spread(seen.length * each, most).map(
    (at) => seen[Math.floor(at / each)][0] * each + (at % each),
  );
}
