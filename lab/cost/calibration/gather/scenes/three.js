// three.js: physical materials under more and more lights, and its heavier effects.

import { canvas, frames, load, showAll } from "./tour.js";

const addon = (/** @type {string} */ path) => load(`three/addons/${path}.js`);

/** Directional, point and spot lights, and whether they cast shadows. */
const LIGHTS = /** @type {const} */ ([
  [1, 0, 0, true],
  [1, 2, 1, true],
  [2, 3, 3, true],
  [2, 8, 4, false],
  [4, 24, 8, false],
]);

/** A new scene with so many lights. */
function lit(/** @type {any} */ THREE, /** @type {(typeof LIGHTS)[number]} */ lights) {
  const scene = new THREE.Scene();
  [THREE.DirectionalLight, THREE.PointLight, THREE.SpotLight].forEach((Light, kind) => {
    for (let count = 0; count < Number(lights[kind]); count++) {
      scene.add(Object.assign(new Light(), { castShadow: lights[3] }));
    }
  });
  return scene;
}

/** Meshes with the materials that cost most. */
function meshes(/** @type {any} */ THREE) {
  const map = new THREE.DataTexture(new Uint8Array(64), 4, 4);
  Object.assign(map, { needsUpdate: true, magFilter: THREE.LinearFilter });
  const layers = { clearcoat: 1, sheen: 1, iridescence: 1, anisotropy: 1 };
  const materials = [
    new THREE.MeshPhongMaterial({ map }),
    new THREE.MeshStandardMaterial({ map, normalMap: map }),
    new THREE.MeshPhysicalMaterial({ map, normalMap: map, ...layers }),
    new THREE.MeshPhysicalMaterial({ transmission: 1, thickness: 1, dispersion: 1 }),
  ];
  const shadows = { castShadow: true, receiveShadow: true, frustumCulled: false };
  return materials.map((it) => Object.assign(new THREE.Mesh(new THREE.BoxGeometry(), it), shadows));
}

/** A mesh with bones and morph targets. */
function animated(/** @type {any} */ THREE) {
  const geometry = new THREE.BoxGeometry();
  const { position, normal } = geometry.attributes;
  const each = (/** @type {any} */ Values) => new Values(position.count * 4).fill(1);
  geometry.setAttribute("skinIndex", new THREE.BufferAttribute(each(Uint16Array), 4));
  geometry.setAttribute("skinWeight", new THREE.BufferAttribute(each(Float32Array), 4));
  geometry.morphAttributes = { position: Array(24).fill(position), normal: Array(24).fill(normal) };
  const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial());
  mesh.bind(new THREE.Skeleton([new THREE.Bone(), new THREE.Bone()]));
  return Object.assign(mesh, { frustumCulled: false });
}

/** Effects on a pass with depths, normals and velocities, by the file that has each. */
function effects(/** @type {any} */ inputs) {
  const { color, depth, normal, velocity, viewZ, camera, light, tsl } = inputs;
  return /** @type {Record<string, (module: any) => any>} */ ({
    GTAONode: (it) => it.ao(depth, normal, camera),
    SSAONode: (it) => it.ssao(depth, normal, camera),
    SSRNode: (it) => it.ssr(color, depth, normal, { camera, metalnessNode: tsl.float(1) }),
    SSGINode: (it) => it.ssgi(color, depth, normal, camera),
    SSSNode: (it) => it.sss(depth, camera, light),
    DepthOfFieldNode: (it) => it.dof(color, viewZ),
    GodraysNode: (it) => it.godrays(depth, camera, light),
    TRAANode: (it) => it.traa(color, depth, velocity, camera),
    TAAUNode: (it) => it.taau(color, depth, velocity, camera),
    FXAANode: (it) => it.fxaa(color),
    SMAANode: (it) => it.smaa(color),
    BloomNode: (it) => it.bloom(color),
    GaussianBlurNode: (it) => it.gaussianBlur(color, null, 20),
    BilateralBlurNode: (it) => it.bilateralBlur(color, null, 8),
    FSR1Node: (it) => it.fsr1(color),
    hashBlur: (it) => it.hashBlur(color),
  });
}

/**
 * Shows every scene.
 * @param {"webgl" | "nodes" | "webgpu"} kind `nodes` is the WebGPU renderer on its WebGL2 back end.
 */
export async function tour(kind) {
  const THREE = await load(kind === "webgl" ? "three" : "three/webgpu");
  const options = { canvas: canvas(), forceWebGL: kind === "nodes" };
  const renderer = new (THREE.WebGPURenderer ?? THREE.WebGLRenderer)(options);
  await renderer.init?.();
  renderer.shadowMap.enabled = true;
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 5;
  const draw = (/** @type {any} */ scene) => frames(() => renderer.render(scene, camera), 1);

  /** @type {Record<string, () => unknown>} */
  const scenes = { animated: () => draw(lit(THREE, LIGHTS[0]).add(animated(THREE))) };
  for (const lights of LIGHTS) {
    scenes[`lights ${lights}`] = () => draw(lit(THREE, lights).add(...meshes(THREE)));
  }
  scenes.sky = async () => {
    const name = kind === "webgl" ? "Sky" : "SkyMesh";
    await draw(new THREE.Scene().add(new (await addon(`objects/${name}`))[name]()));
  };
  scenes.environment = () => {
    const scene = lit(THREE, LIGHTS[1]).add(...meshes(THREE));
    scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new THREE.Scene(), 0.04).texture;
    return draw(scene);
  };
  if (kind === "webgl") {
    const shaders = ["Bokeh", "BokehShader2", "FXAA", "Halftone", "TriangleBlur", "Volume", "SMAA"];
    for (const name of shaders) {
      scenes[name] = async () => {
        const module = await addon(`shaders/${name.includes("Shader") ? name : `${name}Shader`}`);
        for (const shader of Object.values(module)) {
          const defines = { RINGS: 3, SAMPLES: 4, ...shader.defines };
          const material = new THREE.ShaderMaterial({ ...shader, defines });
          const mesh = new THREE.Mesh(new THREE.PlaneGeometry(), material);
          await draw(new THREE.Scene().add(mesh));
        }
      };
    }
    return showAll(scenes);
  }
  const tsl = await load("three/tsl");
  const scene = lit(THREE, LIGHTS[0]).add(meshes(THREE)[1]);
  const pass = tsl.pass(scene, camera);
  pass.setMRT(tsl.mrt({ output: tsl.output, normal: tsl.normalView, velocity: tsl.velocity }));
  const [color, depth, normal, velocity] = ["output", "depth", "normal", "velocity"].map((name) =>
    pass.getTextureNode(name),
  );
  const inputs = { color, depth, normal, velocity, viewZ: pass.getViewZNode(), camera, tsl };
  scenes.shadows = () => draw(scene);
  for (const [file, make] of Object.entries(effects({ ...inputs, light: scene.children[0] }))) {
    scenes[file] = async () => {
      const output = make(await addon(`tsl/display/${file}`));
      const pipeline = new THREE.RenderPipeline(renderer, tsl.vec4(output));
      await frames(() => pipeline.render(), 2);
    };
  }
  if (kind === "webgpu") {
    scenes.splats = async () => {
      const { createGaussianSplatGeometry } = await addon("utils/GaussianSplatUtils");
      const { GaussianSplat } = await addon("objects/GaussianSplat");
      const arrays = [new Float32Array(3), new Float32Array(6).fill(1), new Uint8Array(4)];
      await draw(new THREE.Scene().add(new GaussianSplat(createGaussianSplatGeometry(...arrays))));
    };
  }
  return showAll(scenes);
}
