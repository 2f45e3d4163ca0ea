// A MapLibre map of shapes that are in the page.

import { LAYERS, SHAPES } from "../maplibre.js";
import { PLACE, importPackage } from "../stage.js";

const maplibre = await importPackage("maplibre-gl/dist/maplibre-gl.mjs");
const container = document.body.appendChild(document.createElement("div"));
container.style.cssText = "width: 100vw; height: 100vh";
const layers = ["fill", "extrusion", "line", "circle"].map((id) => ({
  id,
  source: "shapes",
  ...LAYERS[id],
}));
const style = { version: 8, sources: { shapes: { type: "geojson", data: SHAPES } }, layers };
const map = new maplibre.Map({
  container,
  style,
  center: PLACE,
  zoom: 16,
  attributionControl: false,
});
map.on("error", (/** @type {any} */ event) => reportError(event.error));
Object.assign(globalThis, { map });
