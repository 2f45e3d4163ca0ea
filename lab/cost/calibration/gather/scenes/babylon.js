// Babylon.js: PBR under more and more lights, each shadow filter, and its post-processes.

import { canvas, frames, load, showAll } from "./tour.js";

const { runScripts } = await load("/tests/stage.js");

/**
 * Shows every scene.
 * @param {"webgl" | "webgpu"} kind
 */
export async function tour(kind) {
  const B = await runScripts("BABYLON", ["babylonjs/babylon.js"]);
  // Babylon would otherwise ask its own servers for some textures and scripts.
  B.Tools.CDNBaseUrl = location.origin;
  const engine = new (kind === "webgl" ? B.Engine : B.WebGPUEngine)(canvas());
  await engine.initAsync?.();
  const { Vector3, ShadowGenerator } = B;

  /** Shows a box under one light, as `arrange` changes it. */
  const stage = (/** @type {(parts: any) => unknown} */ arrange) => async () => {
    const scene = new B.Scene(engine);
    const camera = new B.FreeCamera("camera", new Vector3(0, 0, -5), scene);
    const sun = new B.DirectionalLight("sun", new Vector3(0, -1, 1), scene);
    const box = B.MeshBuilder.CreateBox("box", {}, scene);
    const texture = B.RawTexture.CreateRGBATexture(new Uint8Array(64), 4, 4, scene);
    box.material = new B.PBRMaterial("pbr", scene);
    Object.assign(box.material, { metallic: 0.5, albedoTexture: texture, bumpTexture: texture });
    box.receiveShadows = true;
    await arrange({ scene, camera, sun, box, texture });
    const draw = () => {
      engine.beginFrame();
      scene.render();
      engine.endFrame();
    };
    await frames(draw, 8);
    scene.dispose();
  };
  const lights = (/** @type {any} */ { scene, box }, /** @type {number} */ count, filter = -1) => {
    box.material.maxSimultaneousLights = count;
    for (let at = 1; at < count; at++) {
      if (at % 2 === 0 && filter < 0) new B.PointLight("point", Vector3.One(), scene);
      else new B.SpotLight("spot", Vector3.Up(), Vector3.Down(), 1, 1, scene);
    }
    for (const light of filter < 0 ? [] : scene.lights) {
      Object.assign(new ShadowGenerator(16, light), { filter }).addShadowCaster(box);
    }
  };
  const layered = (/** @type {any} */ { material }) => {
    for (const layer of ["clearCoat", "sheen", "anisotropy", "iridescence"]) {
      material[layer].isEnabled = true;
    }
    material.subSurface.isTranslucencyEnabled = true;
  };

  /** @type {Record<string, (parts: any) => unknown>} */
  const scenes = {
    plain: () => {},
    "4 lights": (parts) => lights(parts, 4),
    "8 lights": (parts) => lights(parts, 8),
    layers: ({ box }) => layered(box),
    "layers and 6 lights": (parts) => [layered(parts.box), lights(parts, 6)],
    pcf: (parts) => lights(parts, 4, ShadowGenerator.FILTER_PCF),
    poisson: (parts) => lights(parts, 3, ShadowGenerator.FILTER_POISSONSAMPLING),
    pcss: (parts) => lights(parts, 1, ShadowGenerator.FILTER_PCSS),
    "3 pcss": (parts) => lights(parts, 3, ShadowGenerator.FILTER_PCSS),
    cascades: ({ sun, box }) => new B.CascadedShadowGenerator(16, sun).addShadowCaster(box),
    standard: (parts) => {
      parts.box.material = new B.StandardMaterial("standard", parts.scene);
      lights(parts, 8);
    },
    parallax: ({ box }) =>
      Object.assign(box.material, { useParallax: true, useParallaxOcclusion: true }),
    filtering: ({ scene, box }) => {
      box.material.reflectionTexture = new B.ReflectionProbe("probe", 16, scene).cubeTexture;
      Object.assign(box.material, { realTimeFiltering: true, realTimeFilteringQuality: 16 });
    },
    openpbr: (parts) => {
      parts.box.material = new B.OpenPBRMaterial("open", parts.scene);
      Object.assign(parts.box.material, { coatWeight: 1, fuzzWeight: 1, thinFilmWeight: 1 });
      lights(parts, 3);
    },
    animated: ({ scene, box }) => {
      const weights = new Float32Array(box.getTotalVertices() * 4);
      for (const name of ["matricesIndices", "matricesWeights"]) box.setVerticesData(name, weights);
      box.skeleton = new B.Skeleton("skeleton", "skeleton", scene);
      new B.Bone("bone", box.skeleton);
      box.morphTargetManager = new B.MorphTargetManager(scene);
      for (let at = 0; at < 8; at++) {
        box.morphTargetManager.addTarget(B.MorphTarget.FromMesh(box, "target", 0.5));
      }
    },
    ssao: ({ scene, camera }) => {
      new B.SSAO2RenderingPipeline("ssao", scene, 1, [camera], true).samples = 32;
    },
    ssr: ({ scene, camera }) => {
      const pipeline = new B.SSRRenderingPipeline("ssr", scene, [camera], true);
      Object.assign(pipeline, { enableSmoothReflections: true, blurDispersionStrength: 0.03 });
    },
    camera: ({ scene, camera }) =>
      Object.assign(new B.DefaultRenderingPipeline("default", true, scene, [camera]), {
        bloomEnabled: true,
        fxaaEnabled: true,
        depthOfFieldEnabled: true,
        chromaticAberrationEnabled: true,
        grainEnabled: true,
      }),
    blur: ({ camera }) => new B.BlurPostProcess("blur", new B.Vector2(1, 0), 255, 1, camera),
    motion: ({ scene, camera }) => new B.MotionBlurPostProcess("motion", scene, 1, camera),
    splats: ({ scene }) =>
      new B.GaussianSplattingMesh("splats", null, scene).updateData(new ArrayBuffer(32 * 4)),
  };
  await showAll(Object.fromEntries(Object.entries(scenes).map(([name, it]) => [name, stage(it)])));
}
