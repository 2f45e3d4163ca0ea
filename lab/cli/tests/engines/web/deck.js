// deck.gl's stock layers and extensions, one scene each.

import { begin, readFrame, reportVendor } from "./hook.js";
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
 * Runs a script from the manual, with `imports` in place of what it imports.
 * @param {string} script
 * @param {Record<string, unknown>} imports
 */
function runExample(script, imports) {
  const body = script.replace(/^import .*$/gm, "");
  const run = new Function(...Object.keys(imports), `return (async () => {${body}})()`);
  return run(...Object.values(imports));
}

/**
 * Runs the manual's script that replaces luma.gl's modules, and lets it reach those that are named.
 * @param {any} deck
 * @param {string} script
 * @param {Record<string, string>} files What it may fetch.
 * @param {string[]} names
 */
export function swapModules(deck, script, files, names) {
  // The bundle does not export luma.gl's modules, but its projection depends on them.
  const fp64 = deck.project64.dependencies.find((/** @type {any} */ one) => one.name === "fp64");
  const modules = [fp64, ...fp64.dependencies];
  const reached = modules.map((one) => [one.name, names.includes(one.name) ? one : {}]);
  const fetch = async (/** @type {string} */ name) => new Response(files[name]);
  return runExample(script, { ...Object.fromEntries(reached), fetch });
}

/**
 * The extension that the manual's script declares as `Fence`.
 * @param {any} deck
 * @param {string} script
 */
export function fenceOf(deck, script) {
  return runExample(`${script}; return new Fence();`, { LayerExtension: deck.LayerExtension });
}

/**
 * The pixels that a WebGL2 canvas has just been given.
 * @param {HTMLCanvasElement} canvas
 */
function readCanvas(canvas) {
  const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(SIZE, SIZE).getContext("2d")
  );
  copy.drawImage(canvas, 0, 0);
  return copy.getImageData(0, 0, SIZE, SIZE).data;
}

/**
 * Draws the fp64 dot alone at the middle of a close view, and measures what was drawn.
 * @param {any} deck
 * @param {number[]} position
 * @param {number} radius
 * @param {any[]} extensions
 * @param {"webgl" | "webgpu"} type
 * @returns {Promise<{ area: number, offset: number }>} In pixels. The offset is from the middle.
 */
export async function measureDot(deck, position, radius, extensions = [], type = "webgl") {
  const view = new View(deck, type, { longitude: position[0], latitude: position[1], zoom: 17 });
  await view.show(fp64Dot(deck, position, radius, extensions));
  view.deck.redraw("to be read");
  const data = type === "webgl" ? readCanvas(view.deck.getCanvas()) : await readFrame();
  view.deck.finalize();
  let [area, x, y] = [0, 0, 0];
  for (let pixel = 0; pixel < SIZE * SIZE; pixel++) {
    const cover = data[pixel * 4 + 3] / 255;
    area += cover;
    x += cover * ((pixel % SIZE) + 0.5);
    y += cover * (Math.floor(pixel / SIZE) + 0.5);
  }
  return { area, offset: Math.hypot(x / area - SIZE / 2, y / area - SIZE / 2) };
}
