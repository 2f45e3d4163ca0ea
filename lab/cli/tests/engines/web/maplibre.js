// MapLibre: one kind of layer at a time over data in the page, on a flat map and then on a globe.

import { begin } from "./hook.js";
import { PLACE, RING, container, importPackage, near, picture } from "./stage.js";

export const SHAPES = {
  type: "GeometryCollection",
  geometries: [
    { type: "Point", coordinates: PLACE },
    { type: "LineString", coordinates: RING },
    { type: "Polygon", coordinates: [RING] },
  ],
};

/** @type {Record<string, object>} */
export const LAYERS = {
  background: { type: "background", source: undefined, paint: { "background-opacity": 0.5 } },
  circle: { type: "circle", paint: { "circle-radius": ["coalesce", ["get", "radius"], 5] } },
  line: { type: "line" },
  dashes: { type: "line", paint: { "line-dasharray": [2, 1] } },
  fill: { type: "fill" },
  pattern: { type: "fill", paint: { "fill-pattern": "square" } },
  extrusion: { type: "fill-extrusion", paint: { "fill-extrusion-height": 50 } },
  heatmap: { type: "heatmap" },
  icon: { type: "symbol", layout: { "icon-image": "square" } },
  sdf: { type: "symbol", layout: { "icon-image": "field" } },
  raster: { type: "raster", source: "picture", paint: { "raster-fade-duration": 0 } },
};

/** Shows every scene. */
export async function tour() {
  const maplibre = await importPackage("maplibre-gl/dist/maplibre-gl.mjs");
  const corners = [near(-1, 1), near(1, 1), near(1, -1), near(-1, -1)];
  const sources = {
    shapes: { type: "geojson", data: SHAPES },
    picture: { type: "image", url: picture().toDataURL(), coordinates: corners },
  };
  const style = { version: 8, sources, layers: [], transition: { duration: 0 } };
  const options = { style, center: PLACE, zoom: 14, fadeDuration: 0, attributionControl: false };
  const map = new maplibre.Map({ container: container(), ...options });
  const failure = map.once("error").then((/** @type {any} */ event) => Promise.reject(event.error));
  const idle = () => Promise.race([map.once("idle"), failure]);
  await idle();
  map.addImage("square", new ImageData(4, 4));
  map.addImage("field", new ImageData(4, 4), { sdf: true });
  const { circle, line, extrusion, icon } = LAYERS;
  const shown = { mercator: LAYERS, "vertical-perspective": { circle, line, extrusion, icon } };
  for (const [projection, layers] of Object.entries(shown)) {
    map.setProjection({ type: projection });
    for (const [id, layer] of Object.entries(layers)) {
      begin(projection === "mercator" ? id : `globe-${id}`);
      map.addLayer(JSON.parse(JSON.stringify({ id, source: "shapes", ...layer })));
      await idle();
      map.removeLayer(id);
    }
  }
}
