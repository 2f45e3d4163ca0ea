// CesiumJS: a bare globe under its sky, and then one kind of primitive at a time.

import { begin } from "./hook.js";
import { PLACE, RING, container, picture, runScripts, until } from "./stage.js";

/** Shows every scene. */
export async function tour() {
  Reflect.set(globalThis, "CESIUM_BASE_URL", "/node_modules/cesium/Build/Cesium/");
  const Cesium = await runScripts("Cesium", ["cesium/Build/Cesium/Cesium.js"]);
  const { Cartesian3, Color } = Cesium;
  begin("globe");
  const widget = new Cesium.CesiumWidget(container(), {
    baseLayer: false,
    useDefaultRenderLoop: false,
  });
  const { scene } = widget;
  scene.rethrowRenderErrors = true;
  const draw = async (/** @type {() => boolean} */ isReady) => {
    let frames = 0;
    await until(() => {
      widget.resize();
      widget.render();
      return isReady() && ++frames > 2;
    });
  };
  await draw(() => scene.globe.tilesLoaded);

  const position = Cartesian3.fromDegrees(...PLACE, 100);
  const positions = Cartesian3.fromDegreesArray(RING.flat());
  const holding = (/** @type {any} */ collection, /** @type {object} */ item) => {
    collection.add(item);
    return collection;
  };
  const shape = (/** @type {any} */ geometry, /** @type {any} */ appearance) => {
    const attributes = { color: Cesium.ColorGeometryInstanceAttribute.fromColor(Color.RED) };
    const geometryInstances = new Cesium.GeometryInstance({ geometry, attributes });
    return new Cesium.Primitive({ geometryInstances, appearance, asynchronous: false });
  };
  const polygon = () => Cesium.PolygonGeometry.fromPositions({ positions, extrudedHeight: 50 });
  const material = Cesium.Material.fromType("Grid");
  const primitives = {
    point: holding(new Cesium.PointPrimitiveCollection(), { position }),
    billboard: holding(new Cesium.BillboardCollection(), { position, image: picture() }),
    label: holding(new Cesium.LabelCollection(), { position, text: "a" }),
    polyline: holding(new Cesium.PolylineCollection(), { positions }),
    cloud: holding(new Cesium.CloudCollection(), { position }),
    polygon: shape(polygon(), new Cesium.PerInstanceColorAppearance({ translucent: false })),
    material: shape(polygon(), new Cesium.MaterialAppearance({ material })),
    line: shape(new Cesium.PolylineGeometry({ positions }), new Cesium.PolylineColorAppearance()),
  };
  begin("ground");
  scene.camera.setView({ destination: Cartesian3.fromDegrees(...PLACE, 2000) });
  await draw(() => true);
  for (const [name, primitive] of Object.entries(primitives)) {
    begin(name);
    scene.primitives.add(primitive);
    await draw(() => primitive.ready ?? true);
  }
  for (const name of ["fxaa", "bloom", "ambientOcclusion"]) {
    begin(name.toLowerCase());
    const effect = scene.postProcessStages[name];
    effect.enabled = true;
    await draw(() => effect.ready);
  }
}
