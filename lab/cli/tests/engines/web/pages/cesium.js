// CesiumJS with its own render loop: a point, a line and a box of a few metres, seen from close by.
// With `?version=1.113` it is the last release that subtracts the eye with no guard for iOS.

import { PLACE, runScripts } from "../stage.js";

const isOld = new URLSearchParams(location.search).get("version") === "1.113";
const build = `${isOld ? "cesium113" : "cesium"}/Build/Cesium/`;
Reflect.set(globalThis, "CESIUM_BASE_URL", `/node_modules/${build}`);
const Cesium = await runScripts("Cesium", [`${build}Cesium.js`]);
const { Cartesian3, Color } = Cesium;

const element = document.body.appendChild(document.createElement("div"));
const style = document.head.appendChild(document.createElement("style"));
style.textContent = "canvas { width: 100vw; height: 100vh; display: block }";
const widget = new Cesium.CesiumWidget(element, { baseLayer: false, showRenderLoopErrors: false });
const { scene } = widget;
scene.renderError.addEventListener((/** @type {any} */ _, /** @type {Error} */ error) =>
  reportError(error),
);
widget.clock.currentTime = Cesium.JulianDate.fromIso8601("2020-06-01T20:00:00Z");

/** A place about so many metres east and north of the middle, 100 m up. */
const at = (/** @type {number} */ east, /** @type {number} */ north) =>
  Cartesian3.fromDegrees(PLACE[0] + east / 88000, PLACE[1] + north / 111000, 100);
const positions = [at(-2, -2), at(2, -2), at(2, 2), at(-2, 2)];

const points = scene.primitives.add(new Cesium.PointPrimitiveCollection());
for (const position of positions) points.add({ position, color: Color.YELLOW });
scene.primitives.add(new Cesium.PolylineCollection()).add({ positions });
const geometryInstances = new Cesium.GeometryInstance({
  geometry: Cesium.PolygonGeometry.fromPositions({ positions, height: 99, extrudedHeight: 98 }),
  attributes: { color: Cesium.ColorGeometryInstanceAttribute.fromColor(Color.RED) },
});
const appearance = new Cesium.PerInstanceColorAppearance({ translucent: false });
scene.primitives.add(new Cesium.Primitive({ geometryInstances, appearance, asynchronous: false }));
scene.camera.setView({ destination: Cartesian3.fromDegrees(...PLACE, 115) });
Object.assign(globalThis, { widget });
