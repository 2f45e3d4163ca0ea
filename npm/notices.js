// Gathers the licences of other people's code that is linked into the binaries.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * The parts of `cargo metadata` that are read.
 * @typedef {object} Crate
 * @property {string} id
 * @property {string} name
 * @property {string} version
 * @property {string} description
 * @property {string} license
 * @property {string[]} authors
 * @property {string | null} source
 * @property {string} manifest_path
 * @property {{kind: string[]}[]} targets
 * @typedef {{id: string, deps: {pkg: string, dep_kinds: {kind: string | null}[]}[]}} Node
 * @typedef {{packages: Crate[], resolve: {nodes: Node[]}}} Metadata
 */

const ANGLE = "gfx/angle/checkout/src";

/**
 * C and C++ files whose licence is not their crate's, and is given only in their first comment.
 * @type {Record<string, string[]>}
 */
const HEADED_FILES = {
  mozangle: [
    `${ANGLE}/common/third_party/base/anglebase/sha1.cc`,
    `${ANGLE}/common/third_party/xxhash/xxhash.c`,
    `${ANGLE}/third_party/compiler/ArrayBoundsClamper.cpp`,
  ],
  "spirv-tools-sys": ["spirv-headers/include/spirv/unified1/spirv.hpp11"],
};

const PREFACE = `fp64-lab's binaries hold Rust's standard library (MIT OR Apache-2.0, by the Rust Project
Developers) and, depending on the system, some of the crates below. Where one has no licence file, the
terms are the standard text of the licence named, and the copyright is its authors'.`;

/**
 * The text of the notices. Crates that have the same licence file share one copy of it.
 * @param {Metadata} metadata
 * @param {Crate} program
 */
export function notices(metadata, program) {
  const crates = linkedCrates(metadata, program);
  const list = crates.map(({ name, version, license, authors }) =>
    [`${name} ${version}: ${license.trim()}`, ...authors].join("; "),
  );
  /** @type {Map<string, string[]>} */
  const holders = new Map();
  for (const crate of crates) {
    for (const { path, text } of licenceTexts(crate)) {
      holders.set(text, [...(holders.get(text) ?? []), `${crate.name} ${crate.version}: ${path}`]);
    }
  }
  const texts = [...holders].map(([text, files]) => ["=".repeat(80), ...files, "", text].join("\n"));
  return `${[PREFACE, list.join("\n"), ...texts].join("\n\n")}\n`;
}

/**
 * The program's dependencies from outside the workspace, without those that only build or test it.
 * @param {Metadata} metadata
 * @param {Crate} program
 */
function linkedCrates({ packages, resolve }, program) {
  const isMacro = (/** @type {Crate} */ crate) => crate.targets[0].kind.includes("proc-macro");
  const macros = new Set(packages.filter(isMacro).map(({ id }) => id));
  const edges = new Map(resolve.nodes.map(({ id, deps }) => [id, deps]));
  const linked = new Set([program.id]);
  for (const id of linked) {
    for (const { pkg, dep_kinds } of edges.get(id) ?? []) {
      if (!macros.has(pkg) && dep_kinds.some(({ kind }) => kind === null)) linked.add(pkg);
    }
  }
  return packages.filter(({ id, source }) => source && linked.has(id));
}

/** @param {Crate} crate */
function licenceTexts(crate) {
  const folder = dirname(crate.manifest_path);
  const read = (/** @type {string} */ path) =>
    readFileSync(join(folder, path), "utf8").replaceAll("\r\n", "\n").trim();
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /^((un)?licen[cs]e|copying|copyright|notice)/i.test(basename(path)))
    .filter((path) => !/\.(rs|cfg|py|sh)$/.test(path) && statSync(join(folder, path)).isFile())
    .sort();
  return [
    ...files.map((path) => ({ path, text: read(path) })),
    ...(HEADED_FILES[crate.name] ?? []).map((path) => ({ path, text: read(path).split("\n\n")[0] })),
  ];
}
