// CesiumJS: the globe with its lighting, water and shadows, ground primitives, voxels and effects.

import { frames, load, showAll } from "./tour.js";

const { PLACE, RING, container, runScripts } = await load("/tests/stage.js");

/** One tile of voxels, which Cesium draws by marching rays. */
function voxels(/** @type {any} */ Cesium, /** @type {string} */ shape) {
  const provider = {
    shape,
    dimensions: new Cesium.Cartesian3(2, 2, 2),
    names: ["color"],
    types: [Cesium.MetadataType.VEC4],
    componentTypes: [Cesium.MetadataComponentType.FLOAT32],
    globalTransform: Cesium.Matrix4.fromUniformScale(7e6),
    requestData: async () => Cesium.VoxelContent.fromMetadataArray([new Float32Array(32)]),
  };
  return new Cesium.VoxelPrimitive({ provider });
}

/** A glTF triangle with a metallic, clear-coated material. */
function triangle() {
  const bytes = new Uint8Array(new Float32Array([1, 0, 0, 0, 1, 0, 0, 0, 1]).buffer);
  const bounds = { min: [0, 0, 0], max: [1, 1, 1] };
  const gltf = {
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 0 }, material: 0 }] }],
    materials: [{ extensions: { KHR_materials_clearcoat: { clearcoatFactor: 1 } } }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", ...bounds }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36, uri: `data:;base64,${btoa(String.fromCharCode(...bytes))}` }],
  };
  return URL.createObjectURL(new Blob([JSON.stringify(gltf)]));
}

/** Shows every scene. */
export async function tour() {
  const base = "/node_modules/cesium/Build/Cesium/";
  Reflect.set(globalThis, "CESIUM_BASE_URL", base);
  const Cesium = await runScripts("Cesium", ["cesium/Build/Cesium/Cesium.js"]);
  const { Cartesian3, PostProcessStageLibrary: Stages } = Cesium;
  const options = { baseLayer: false, useDefaultRenderLoop: false };
  const widget = new Cesium.CesiumWidget(container(), options);
  const { scene } = widget;
  scene.rethrowRenderErrors = true;
  const position = Cartesian3.fromDegrees(...PLACE, 100);
  const positions = Cartesian3.fromDegreesArray(RING.flat());
  const instance = (/** @type {any} */ geometry) => ({
    geometryInstances: new Cesium.GeometryInstance({ geometry }),
    asynchronous: false,
  });
  const material = (/** @type {string} */ type) => ({ material: Cesium.Material.fromType(type) });

  /** @type {Record<string, () => unknown>} */
  const changes = {
    lighting: () => Object.assign(scene.globe, { enableLighting: true }),
    atmosphere: () => Object.assign(scene.skyAtmosphere, { perFragmentAtmosphere: true, hueShift: 0.1 }),
    imagery: () => {
      for (let layer = 0; layer < 6; layer++) {
        const added = scene.imageryLayers.addImageryProvider(new Cesium.GridImageryProvider());
        Object.assign(added, { alpha: 0.5, hue: 0.1, saturation: 0.9, gamma: 1.1 });
      }
    },
    close: () => scene.camera.setView({ destination: Cartesian3.fromDegrees(...PLACE, 2000) }),
    model: async () => {
      const modelMatrix = Cesium.Transforms.eastNorthUpToFixedFrame(position);
      scene.primitives.add(await Cesium.Model.fromGltfAsync({ url: triangle(), modelMatrix }));
    },
    ground: async () => {
      await Cesium.GroundPrimitive.initializeTerrainHeights();
      const polygon = instance(Cesium.PolygonGeometry.fromPositions({ positions }));
      const appearance = new Cesium.EllipsoidSurfaceAppearance(material("Water"));
      scene.primitives.add(new Cesium.GroundPrimitive({ ...polygon, appearance }));
      const line = instance(new Cesium.GroundPolylineGeometry({ positions }));
      const dashes = new Cesium.PolylineMaterialAppearance(material("PolylineDash"));
      scene.primitives.add(new Cesium.GroundPolylinePrimitive({ ...line, appearance: dashes }));
    },
    shadows: () => Object.assign(scene.shadowMap, { enabled: true, softShadows: true }),
    contours: () => Object.assign(scene.globe, material("ElevationContour")),
    translucency: () => Object.assign(scene.globe.translucency, { enabled: true, frontFaceAlpha: 0.5 }),
    hdr: () => Object.assign(scene, { highDynamicRange: true }),
    effects: () => {
      for (const name of ["Blur", "DepthOfField", "Silhouette", "LensFlare"]) {
        scene.postProcessStages.add(Stages[`create${name}Stage`]());
      }
    },
    far: () => scene.camera.setView({ destination: Cartesian3.fromDegrees(...PLACE, 3e7) }),
  };
  for (const shape of Object.values(Cesium.VoxelShapeType).filter((it) => typeof it === "string")) {
    changes[shape] = () => scene.primitives.add(voxels(Cesium, shape));
  }
  const shown = (/** @type {() => unknown} */ change) => async () => {
    await change();
    await frames(() => [widget.resize(), widget.render()], 12);
  };
  await showAll(Object.fromEntries(Object.entries(changes).map(([name, it]) => [name, shown(it)])));
}
