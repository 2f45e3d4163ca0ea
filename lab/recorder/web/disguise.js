// Gives the page another GPU's name. Engines choose their guards by it, and so their shaders.

import { GL_PROTOTYPES } from "./gl-state.js";
import { prototypeOf, replace } from "./hooks.js";

/** `UNMASKED_VENDOR_WEBGL` and `UNMASKED_RENDERER_WEBGL`. */
const NAME_PARAMETERS = [0x9245, 0x9246];

const { gpu } = recorderOptions;
if (gpu !== null) {
  for (const prototype of GL_PROTOTYPES) {
    replace(prototype, "getParameter", (_, args, call) =>
      NAME_PARAMETERS.includes(args[0]) ? gpu : call(...args),
    );
  }
  const vendor = gpu.split(" ")[0].toLowerCase();
  const info = { vendor, architecture: "", device: "", description: gpu, isFallbackAdapter: false };
  for (const [field, value] of Object.entries(prototypeOf("GPUAdapterInfo") ? info : {})) {
    Object.defineProperty(prototypeOf("GPUAdapterInfo"), field, { get: () => value });
  }
}
