// deck.gl's stock layers and extensions, one scene each.

import { begin, reportVendor } from "./hook.js";
import { PLACE, RING, SIZE, container, near, picture, runScripts, until } from "./stage.js";

/** @param {9 | 10} version */
export function load(version) {
  const prefix = version === 9 ? "deck9-" : "@deck.gl/";
  const parts = ["core", "layers", "extensions"];
  return runScripts("deck", parts.map((part) => `${prefix}${part}/dist.min.js`));
}

/** One `Deck`, which shows one layer at a time. */
export class View {
  /** @type {Error | undefined} */
  #error;
  #isLoaded = false;

  /**
   * @param {any} deck The library.
   * @param {"webgl" | "webgpu"} type
   * @param {object} [viewState]
   */
  constructor(deck, type, viewState = { longitude: PLACE[0], latitude: PLACE[1], zoom: 14 }) {
    this.deck = new deck.Deck({
      parent: container(),
      width: SIZE,
      height: SIZE,
      deviceProps: { type },
      viewState,
      onLoad: () => (this.#isLoaded = true),
      onError: (/** @type {Error} */ error) => (this.#error ??= error),
    });
  }

  /**
   * Draws a layer, and throws whatever deck.gl reports.
   * @param {any} layer
   */
  async show(layer) {
    let frames = 0;
    this.deck.setProps({ layers: [layer], onAfterRender: () => frames++ });
    await until(() => {
      if (this.#error) throw this.#error;
      const isDrawn = frames > 1 && layer.isLoaded;
      if (this.#isLoaded && !isDrawn) this.deck.redraw("next frame");
      return isDrawn;
    });
  }
}

/**
 * A dot that is projected with emulated doubles.
 * @param {any} deck
 * @param {number[]} position
 * @param {number} radius In pixels.
 * @param {any[]} extensions
 */
export function fp64Dot(deck, position, radius = 6, extensions = []) {
  return new deck.ScatterplotLayer({
    id: "fp64",
    data: [position],
    getPosition: (/** @type {number[]} */ point) => point,
    radiusUnits: "pixels",
    getRadius: radius,
    coordinateSystem: "lnglat",
    extensions: [new deck.Fp64Extension(), ...extensions],
  });
}

/**
 * The layers to show, by the name of their scene.
 * @param {any} deck
 * @returns {[string, any][]}
 */
export function layers(deck) {
  const points = { data: [{ position: PLACE, text: "a", icon: "square" }] };
  const hops = { data: [{ sourcePosition: PLACE, targetPosition: near(1, 1) }] };
  const paths = { data: [{ path: RING }] };
  const polygons = { data: [{ polygon: RING }] };
  const square = { x: 0, y: 0, width: 16, height: 16 };
  const icons = { iconAtlas: picture(), iconMapping: { square } };
  /** @type {Record<string, [any, object, any?]>} */
  const scenes = {
    scatterplot: [deck.ScatterplotLayer, points],
    arc: [deck.ArcLayer, hops],
    line: [deck.LineLayer, hops],
    path: [deck.PathLayer, paths],
    polygon: [deck.SolidPolygonLayer, { ...polygons, extruded: true }],
    "point-cloud": [deck.PointCloudLayer, points],
    bitmap: [deck.BitmapLayer, { image: picture(), bounds: [...near(-1, -1), ...near(1, 1)] }],
    icon: [deck.IconLayer, { ...points, ...icons }],
    text: [deck.TextLayer, { ...points, background: true }],
    filter: [deck.ScatterplotLayer, points, new deck.DataFilterExtension({ fp64: true })],
    brushing: [deck.ScatterplotLayer, points, new deck.BrushingExtension()],
    dashes: [deck.PathLayer, paths, new deck.PathStyleExtension({ dash: true })],
  };
  return Object.entries(scenes).map(([id, [Layer, props, extension]]) => [
    id,
    new Layer({ id, ...props, extensions: extension ? [extension] : [] }),
  ]);
}

/**
 * Shows every scene.
 * @param {9 | 10} version
 */
export async function tour(version) {
  const deck = await load(version);
  /** @type {(type: "webgl" | "webgpu", scenes: [string, any][]) => Promise<void>} */
  const showAll = async (type, scenes) => {
    const view = new View(deck, type);
    for (const [name, layer] of scenes) {
      begin(name);
      await view.show(layer);
    }
    view.deck.finalize();
  };
  await showAll("webgl", [...layers(deck), ["fp64", fp64Dot(deck, PLACE)]]);
  reportVendor("AMD");
  await showAll("webgl", [["fp64-amd", fp64Dot(deck, PLACE)]]);
  if (version === 10) await showAll("webgpu", [...layers(deck), ["fp64", fp64Dot(deck, PLACE)]]);
}

/**
 * An extension that gives a layer the texel which a hardened shader reads.
 * @param {any} deck
 */
export function fenceBinder(deck) {
  const extension = new deck.LayerExtension();
  /** @this {any} The layer. */
  extension.draw = function () {
    const texel = { format: "rgba32uint", width: 1, height: 1 };
    const sampler = { minFilter: "nearest", magFilter: "nearest" };
    this.state.fence ??= this.context.device.createTexture({ ...texel, sampler });
    for (const model of this.getModels()) model.setBindings({ fp64_fence: this.state.fence });
  };
  return extension;
}

/**
 * Draws the fp64 dot alone at the middle of a close view, and measures what was drawn.
 * @param {any} deck
 * @param {number[]} position
 * @param {number} radius
 * @param {any[]} extensions
 * @returns {Promise<{ area: number, offset: number }>} In pixels. The offset is from the middle.
 */
export async function measureDot(deck, position, radius, extensions = []) {
  const view = new View(deck, "webgl", { longitude: position[0], latitude: position[1], zoom: 17 });
  await view.show(fp64Dot(deck, position, radius, extensions));
  view.deck.redraw("to be read");
  const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(SIZE, SIZE).getContext("2d")
  );
  copy.drawImage(view.deck.getCanvas(), 0, 0);
  view.deck.finalize();
  const { data } = copy.getImageData(0, 0, SIZE, SIZE);
  let [area, x, y] = [0, 0, 0];
  for (let pixel = 0; pixel < SIZE * SIZE; pixel++) {
    const cover = data[pixel * 4 + 3] / 255;
    area += cover;
    x += cover * ((pixel % SIZE) + 0.5);
    y += cover * (Math.floor(pixel / SIZE) + 0.5);
  }
  return { area, offset: Math.hypot(x / area - SIZE / 2, y / area - SIZE / 2) };
}
