// three.js: each built-in material, and the features that add most to their shaders.

import { begin } from "./hook.js";
import { SIZE, importPackage, picture } from "./stage.js";

/**
 * The objects to show, by the name of their scene.
 * @param {any} THREE
 */
export function objects(THREE) {
  const box = new THREE.BoxGeometry();
  const map = new THREE.CanvasTexture(picture());
  const mesh = (/** @type {string} */ kind, options = {}) =>
    new THREE.Mesh(box, new THREE[`Mesh${kind}Material`](options));

  const limb = box.clone();
  const zeros = () => new THREE.Float32BufferAttribute(limb.attributes.position.count * 4, 4);
  limb.setAttribute("skinIndex", zeros()).setAttribute("skinWeight", zeros());
  limb.morphAttributes.position = [limb.attributes.position];
  const skinned = new THREE.SkinnedMesh(limb, new THREE.MeshLambertMaterial());
  skinned.bind(new THREE.Skeleton([new THREE.Bone()]));

  const layers = { clearcoat: 1, sheen: 1, iridescence: 1, anisotropy: 1, transmission: 1 };
  return {
    basic: mesh("Basic", { map }),
    lambert: mesh("Lambert"),
    phong: mesh("Phong", { bumpMap: map }),
    toon: mesh("Toon"),
    matcap: mesh("Matcap"),
    normal: mesh("Normal"),
    depth: mesh("Depth"),
    standard: mesh("Standard", { map, normalMap: map, roughnessMap: map }),
    physical: mesh("Physical", layers),
    shadow: Object.assign(mesh("Standard"), { castShadow: true, receiveShadow: true }),
    instanced: new THREE.InstancedMesh(box, new THREE.MeshPhongMaterial(), 2),
    skinned,
    points: new THREE.Points(box, new THREE.PointsMaterial()),
    dashes: new THREE.Line(box, new THREE.LineDashedMaterial()),
    sprite: new THREE.Sprite(new THREE.SpriteMaterial({ map })),
  };
}

/** Shows every scene. */
export async function tour() {
  const THREE = await importPackage("three/build/three.module.js");
  const renderer = new THREE.WebGLRenderer({ logarithmicDepthBuffer: true });
  renderer.setSize(SIZE, SIZE);
  renderer.toneMapping = THREE.AgXToneMapping;
  renderer.debug.onShaderError = () => {
    throw new Error("Chromium refused one of three.js's shaders");
  };
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 4;
  const scene = new THREE.Scene();
  scene.fog = new THREE.Fog(0, 1, 10);
  const lights = [new THREE.DirectionalLight(), new THREE.PointLight(), new THREE.SpotLight()];
  scene.add(new THREE.HemisphereLight(), ...lights);
  for (const [name, object] of Object.entries(objects(THREE))) {
    begin(name);
    renderer.shadowMap.enabled = object.castShadow;
    for (const light of lights) light.castShadow = object.castShadow;
    object.frustumCulled = false;
    scene.add(object);
    renderer.render(scene, camera);
    scene.remove(object);
  }
  begin("environment");
  new THREE.PMREMGenerator(renderer).fromScene(scene, 0.02, 0.1, 10, { size: 16 });
}
