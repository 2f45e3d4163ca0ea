// An ordinary three.js scene near the origin, drawn on every frame.

import { objects } from "../three.js";
import { importPackage } from "../stage.js";

const THREE = await importPackage("three/build/three.module.js");
const renderer = new THREE.WebGLRenderer();
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight);
camera.position.set(1, 2, 8);
camera.lookAt(0, 0, 0);

const scene = new THREE.Scene().add(new THREE.HemisphereLight(), new THREE.DirectionalLight());
const { standard, instanced, skinned, points } = objects(THREE);
for (let vertex = 0; vertex < skinned.geometry.attributes.skinWeight.count; vertex++) {
  skinned.geometry.attributes.skinWeight.setX(vertex, 1);
}
instanced.setMatrixAt(1, new THREE.Matrix4().makeTranslation(0, 1.5, 0));
const knot = new THREE.Mesh(new THREE.TorusKnotGeometry(0.5, 0.15), new THREE.MeshNormalMaterial());
[standard, instanced, skinned, points, knot].forEach((object, at) => {
  object.position.x = 1.8 * (at - 2);
  scene.add(object);
});
renderer.setAnimationLoop(() => renderer.render(scene, camera));
Object.assign(globalThis, { camera });
