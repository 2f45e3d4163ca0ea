// Runs an engine's scenes one after another, for `fp64-lab capture` to record their shaders.

// Engines write other shaders if they see features that FXC lacks, or WGSL that naga does not read.
const HIDDEN = ["subgroups", "subgroup-size-control", "shader-f16", "primitive-index"];
for (const { prototype } of [GPUAdapter, GPUDevice]) {
  const features = Object.getOwnPropertyDescriptor(prototype, "features");
  Object.defineProperty(prototype, "features", {
    get() {
      return new Set([...(features?.get?.call(this) ?? [])].filter((it) => !HIDDEN.includes(it)));
    },
  });
}
Object.defineProperty(GPU.prototype, "wgslLanguageFeatures", { value: new Set() });

/**
 * Imports a module by its address on the site.
 * @param {string} path
 * @returns {Promise<any>}
 */
export const load = (path) => import(path);

/** A canvas to draw in. */
export function canvas() {
  const element = document.body.appendChild(document.createElement("canvas"));
  element.width = element.height = 64;
  return element;
}

/**
 * Draws some frames, with a pause after each in which an engine can finish what it loads.
 * @param {() => unknown} draw
 */
export async function frames(draw, count = 4) {
  for (let frame = 0; frame < count; frame++) {
    await draw();
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}

/**
 * Shows each scene, and then throws if any of them did.
 * @param {Record<string, () => unknown>} scenes
 */
export async function showAll(scenes) {
  const failures = [];
  for (const [name, show] of Object.entries(scenes)) {
    try {
      await show();
    } catch (error) {
      failures.push(`${name}: ${error}`);
    }
  }
  if (failures.length > 0) throw new Error(failures.join("; "));
}
