// Finds this system's binary, or says why there is none that can run.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

import { SYSTEMS } from "./systems.js";

const require = createRequire(import.meta.url);
const BUILD_IT = "Build it from source with cargo, as docs/getting-started.md describes.";

/** The path of the binary. */
export function locate() {
  const { platform, arch } = process;
  const system = SYSTEMS.find(({ os, cpu }) => os === platform && cpu === arch);
  if (!system) {
    const known = SYSTEMS.map(({ os, cpu }) => `${os}-${cpu}`).join(", ");
    throw new Error(`fp64-lab has no binary for ${platform}-${arch}, only for ${known}.\n${BUILD_IT}`);
  }
  const glibc = platform === "linux" ? glibcVersion() : undefined;
  const manifest = manifestPath(system.name);
  const installed = require(manifest);
  // The packing script adds the version, from Cargo.toml.
  const { version } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  if (installed.version !== version) {
    throw new Error(
      `fp64-lab is at ${version}, but ${system.name} is at ${installed.version}.\n` +
        "Install the same version of both.",
    );
  }
  if (glibc?.localeCompare(installed.glibc, "en", { numeric: true }) === -1) {
    throw new Error(
      `fp64-lab needs glibc ${installed.glibc} or newer, and this system has ${glibc}.\n${BUILD_IT}`,
    );
  }
  return join(dirname(manifest), system.program);
}

function glibcVersion() {
  const report = /** @type {{header: {glibcVersionRuntime?: string}}} */ (process.report.getReport());
  if (report.header.glibcVersionRuntime) return report.header.glibcVersionRuntime;
  throw new Error(
    "fp64-lab needs glibc, and this Linux has another C library, such as Alpine's musl.\n" +
      "Use a system or an image that is based on Debian or Ubuntu.",
  );
}

/** @param {string} name */
function manifestPath(name) {
  try {
    return require.resolve(`${name}/package.json`);
  } catch {
    throw new Error(
      `fp64-lab's binary is in the optional dependency ${name}, which is not installed.\n` +
        "Run `npm install --include=optional`. If node_modules or the lock file came from another\n" +
        "system, delete it first.",
    );
  }
}
