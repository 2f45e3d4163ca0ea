// Chooses which draws of a program are kept, and which of their vertices.

import { fetchAttributes } from "./vertices.js";

/** How many draws are looked at for each that may be kept. */
const DRAWS_TRIED = 8;
/** The share of a sample that is looked for on the screen. The rest is spread over the whole draw. */
const VISIBLE_SHARE = 3 / 4;
/** The most vertices of one draw that are searched for those on the screen. */
export const MAX_LOCATED = 1 << 20;
/** A sample that has one in this many of a draw's vertices is not worth a compile for a search. */
const DENSE_SAMPLE = 4;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * Up to `most` different numbers below `total`, of which any first few are spread over all of it.
 * Even steps would keep meeting the same corner of each quad.
 * @param {number} total
 * @param {number} most
 */
export function spread(total, most) {
  const chosen = new Set();
  for (let step = 0; chosen.size < Math.min(total, most); step++) {
    chosen.add(Math.floor(((step * GOLDEN) % 1) * total));
  }
  return /** @type {number[]} */ ([...chosen]);
}

/**
 * @param {DrawInputs} inputs
 * @param {number[]} visible
 */
function sampleVertices({ geometry, missing }, visible) {
  const { inputs, count, instances, firstInstance, vertexAt } = geometry;
  const most = recorderOptions.vertices;
  const vertices = new Map();
  let isPastEnd = false;
  const take = (/** @type {number[]} */ places, /** @type {number} */ until) => {
    for (const place of places) {
      const [vertex, instance] = [
        vertexAt(place % count),
        firstInstance + Math.floor(place / count),
      ];
      if (vertices.size >= until) return;
      if (vertex === undefined) continue;
      const attributes = fetchAttributes(inputs, vertex, instance);
      if (attributes) vertices.set(`${instance} ${vertex}`, { vertex, instance, attributes });
      isPastEnd ||= !attributes;
    }
  };
  take(visible, Math.ceil(most * VISIBLE_SHARE));
  // Indices name most vertices several times.
  take(spread(count * instances, most * 8), most);
  if (isPastEnd) missing.push("the vertices that are past the end of their buffers");
  else if (vertices.size === 0) missing.push("vertices: its indices name none");
  return [...vertices.values()].sort((a, b) => a.instance - b.instance || a.vertex - b.vertex);
}

/**
 * The draws to keep, in the order that they were made, and how many were left out.
 * @param {HeldDraw[]} last Those of the last frame, which are preferred.
 * @param {HeldDraw[]} earlier
 * @param {ProgramNeeds} needs
 * @param {(texture: RecordedTexture) => number} placeOf Lists a texture, and gives its place.
 */
export async function sampleDraws(last, earlier, needs, placeOf) {
  const held = [...earlier, ...last];
  const most = recorderOptions.draws;
  /** @type {Map<string, { order: number, isVisible: boolean, draw: object }>} */
  const distinct = new Map();
  let needless = 0;
  const latest = spread(last.length, most * DRAWS_TRIED).map((at) => earlier.length + at);
  for (const order of [...latest, ...spread(earlier.length, Infinity)]) {
    if ([...distinct.values()].filter(({ isVisible }) => isVisible).length === most) break;
    const { topology, offscreen, viewport } = held[order];
    const inputs = await held[order].inputs(needs);
    const { geometry, findVisible, textures, ...values } = inputs;
    const size = geometry.count * geometry.instances;
    const mustChoose = size > recorderOptions.vertices * DENSE_SAMPLE || last.length > most;
    const visible = size > 0 && mustChoose ? await findVisible(recorderOptions.vertices * 4) : [];
    const places = Object.entries(textures).map(([key, texture]) => [key, placeOf(texture)]);
    const draw = {
      ...{ topology, offscreen, viewport, ...values },
      vertex_count: geometry.count,
      instance_count: geometry.instances,
      textures: Object.fromEntries(places),
      vertices: sampleVertices(inputs, visible),
    };
    const text = JSON.stringify(draw);
    if (size === 0 || distinct.has(text)) needless++;
    else distinct.set(text, { order, isVisible: visible.length > 0, draw });
  }
  const best = [...distinct.values()].sort((a, b) => Number(b.isVisible) - Number(a.isVisible));
  const kept = best.slice(0, most).sort((a, b) => a.order - b.order);
  return { draws: kept.map(({ draw }) => draw), needless };
}
