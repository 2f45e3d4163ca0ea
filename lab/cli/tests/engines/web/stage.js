// What every scene needs: its engine, a place to draw, and a way to wait.

/** The width and height of every scene, in pixels. */
export const SIZE = 128;

/** Where the scenes on a map are. */
export const PLACE = [-122.41669, 37.7853];

/**
 * A point near the place, in thousandths of a degree.
 * @param {number} east
 * @param {number} north
 */
export const near = (east, north) => [PLACE[0] + east / 1000, PLACE[1] + north / 1000];

/** A closed outline around the place. */
export const RING = [near(-1, -1), near(1, -1), near(1, 1), near(-1, 1), near(-1, -1)];

/**
 * Imports a module from the installed packages.
 * @param {string} path
 * @returns {Promise<any>}
 */
export const importPackage = (path) => import(`/node_modules/${path}`);

/**
 * Runs classic scripts from the installed packages, and gives the global that they define.
 * @param {string} name
 * @param {string[]} paths
 * @returns {Promise<any>}
 */
export async function runScripts(name, paths) {
  for (const path of paths) {
    const script = document.createElement("script");
    script.src = `/node_modules/${path}`;
    await new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error(`${path} is not installed`));
      document.head.append(script);
    });
  }
  return Reflect.get(globalThis, name);
}

/** A new element to draw in. */
export function container() {
  const element = document.createElement("div");
  element.style.cssText = `position: relative; width: ${SIZE}px; height: ${SIZE}px`;
  return document.body.appendChild(element);
}

/** A small picture, for whatever needs a texture. */
export function picture() {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = 16;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = "teal";
  context.fillRect(2, 2, 12, 12);
  return canvas;
}

/**
 * Takes a step again and again, until it says that it is done.
 * @param {() => boolean} step
 */
export async function until(step) {
  while (!step()) await new Promise((resolve) => setTimeout(resolve, 10));
}
