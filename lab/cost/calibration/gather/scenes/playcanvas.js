// PlayCanvas: its standard material under each shadow filter, its camera effects, a sky and splats.

import { canvas, frames, load, showAll } from "./tour.js";

/** A cloud of four splats with every band of spherical harmonics. */
function splats(/** @type {any} */ pc, /** @type {any} */ device) {
  const numbered = (/** @type {string} */ name, /** @type {number} */ length) =>
    Array.from({ length }, (_, at) => `${name}_${at}`);
  const names = ["x", "y", "z", "opacity", ...numbered("f_dc", 3), ...numbered("f_rest", 45)];
  const properties = [...names, ...numbered("scale", 3), ...numbered("rot", 4)].map((name) => ({
    name,
    type: "float",
    byteSize: 4,
    storage: new Float32Array(4).fill(0.5),
  }));
  return new pc.GSplatResource(device, new pc.GSplatData([{ name: "vertex", count: 4, properties }]));
}

/**
 * Shows every scene.
 * @param {"webgl2" | "webgpu"} kind
 */
export async function tour(kind) {
  const pc = await load("playcanvas");
  const element = canvas();
  const graphicsDevice = await pc.createGraphicsDevice(element, { deviceTypes: [kind] });
  const app = new pc.Application(element, { graphicsDevice });
  app.start();
  const texture = new pc.Texture(graphicsDevice, { width: 4, height: 4 });
  const add = (/** @type {string} */ component, /** @type {object} */ options = {}) => {
    const entity = new pc.Entity();
    app.root.addChild(entity);
    entity.addComponent(component, options);
    return entity;
  };
  const sun = (shadowType = pc.SHADOW_PCF3_32F, numCascades = 1) =>
    add("light", { type: "directional", castShadows: true, shadowType, numCascades });
  const local = (/** @type {number} */ count, /** @type {object} */ options = {}) => {
    for (let at = 0; at < count; at++) add("light", { type: ["omni", "spot"][at % 2], ...options });
  };
  const layers = {
    clearCoat: 1,
    useSheen: true,
    useIridescence: true,
    iridescence: 1,
    enableGGXSpecular: true,
    anisotropyIntensity: 1,
  };
  const script = (/** @type {string} */ path) =>
    load(`/node_modules/playcanvas/scripts/esm/${path}.mjs`);

  /** Shows a box, as `arrange` changes it. */
  const stage = (/** @type {(parts: any) => unknown} */ arrange) => async () => {
    const eye = add("camera");
    eye.setPosition(0, 0, 5);
    const material = new pc.StandardMaterial();
    Object.assign(material, { useMetalness: true, diffuseMap: texture, normalMap: texture });
    add("render", { type: "box", material });
    try {
      await arrange({ material, camera: eye.camera });
      material.update();
      await frames(() => new Promise((resolve) => app.once("frameend", resolve)), 5);
    } finally {
      for (const child of [...app.root.children]) child.destroy();
    }
  };
  const effects = (/** @type {(frame: any) => unknown} */ change) => (/** @type {any} */ parts) => {
    const frame = new pc.CameraFrame(app, parts.camera);
    change(frame);
    frame.update();
  };

  /** @type {Record<string, (parts: any) => unknown>} */
  const scenes = {
    plain: () => sun(),
    pcf5: () => sun(pc.SHADOW_PCF5_32F, 4),
    vsm: () => sun(pc.SHADOW_VSM_16F),
    pcss: () => sun(pc.SHADOW_PCSS_32F),
    "3 suns": () => [sun(pc.SHADOW_PCSS_32F, 4), sun(pc.SHADOW_PCF5_32F, 2), sun()],
    layers: ({ material }) => [Object.assign(material, layers), sun()],
    clusters: () => {
      const all = { shadowsEnabled: true, cookiesEnabled: true, areaLightsEnabled: true };
      Object.assign(app.scene.lighting, { ...all, shadowType: pc.SHADOW_PCF5_32F });
      local(4, { castShadows: true });
    },
    "layered clusters": ({ material }) => [Object.assign(material, layers), sun(), local(2)],
    environment: ({ material }) => {
      const source = new pc.Texture(graphicsDevice, { width: 4, height: 4, cubemap: true });
      app.scene.envAtlas = pc.EnvLighting.generateAtlas(source, { size: 64 });
      Object.assign(material, { refraction: 1, thickness: 1, dispersion: 1, heightMap: texture });
    },
    ssao: effects(({ ssao }) => Object.assign(ssao, { type: pc.SSAOTYPE_LIGHTING, samples: 32 })),
    camera: effects((frame) => {
      frame.bloom.intensity = frame.vignette.intensity = frame.fringing.intensity = 0.1;
      frame.taa.enabled = frame.grading.enabled = true;
      Object.assign(frame.dof, { enabled: true, nearBlur: true });
      frame.rendering.sharpness = 1;
    }),
    fog: (parts) => {
      const { light } = sun(pc.SHADOW_PCF3_32F, 4);
      effects((frame) => Object.assign(frame.volumetricFog, { enabled: true, light }))(parts);
    },
    splats: () => add("gsplat", { resource: splats(pc, graphicsDevice) }),
    sky: async () => add("script").script.create((await script("sky/procedural-sky")).ProceduralSky),
    "6 lights": () => {
      app.scene.clusteredLightingEnabled = false;
      local(6, { castShadows: true });
    },
    "12 lights": ({ material }) => [Object.assign(material, layers), local(12)],
    "area lights": () => local(4, { shape: pc.LIGHTSHAPE_DISK }),
  };
  await showAll(Object.fromEntries(Object.entries(scenes).map(([name, it]) => [name, stage(it)])));
}
