// A deck.gl map. The query may give `version` (9 or 10), `type` (webgl or webgpu) and `scene`.

import { View, fp64Dot, layers, load } from "../deck.js";
import { PLACE } from "../stage.js";

const query = new URLSearchParams(location.search);
const deck = await load(query.get("version") === "10" ? 10 : 9);
const type = query.get("type") === "webgpu" ? "webgpu" : "webgl";

/** The middle of the close view. */
const CLOSE_PLACE = [2.2945, 48.8584];

/** A million points over ten degrees, of which the view shows about a hundred. */
function crowd() {
  const SIDE = 1000;
  const value = new Float64Array(SIDE * SIDE * 2);
  for (let point = 0; point < SIDE * SIDE; point++) {
    value[point * 2] = PLACE[0] + ((point % SIDE) - SIDE / 3) / 1000;
    value[point * 2 + 1] = PLACE[1] + (Math.floor(point / SIDE) - SIDE / 3) / 1000;
  }
  const data = { length: SIDE * SIDE, attributes: { getPosition: { value, size: 2 } } };
  return new deck.ScatterplotLayer({ id: "crowd", data, radiusMinPixels: 2 });
}

/** Each scene's layers, and its view if that is not the usual one. */
const SCENES = /** @type {Record<string, () => [any[], object?]>} */ ({
  dot: () => [
    [fp64Dot(deck, CLOSE_PLACE)],
    { longitude: CLOSE_PLACE[0], latitude: CLOSE_PLACE[1], zoom: 17 },
  ],
  layers: () => [
    layers(deck)
      .slice(0, 6)
      .map(([, layer]) => layer),
  ],
  crowd: () => [[crowd()]],
});

const [shown, viewState] = SCENES[query.get("scene") ?? "dot"]();
const map = new View(deck, type, viewState).deck;
map.setProps({ layers: shown, onError: reportError });
Object.assign(globalThis, { map });
