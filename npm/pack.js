// Usage: node npm/pack.js FOLDER BINARY...
//
// Writes npm tarballs into FOLDER: one for each binary, which must be named as in a release, and one
// for the launcher that starts them. The licences of the code in them are written there too.

import { execFileSync, execSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

import { SYSTEMS } from "./launcher/systems.js";
import { notices } from "./notices.js";

const REPOSITORY = fileURLToPath(new URL("..", import.meta.url));
const LAUNCHER = join(REPOSITORY, "npm", "launcher");
const NOTICES = "THIRD-PARTY-LICENSES.txt";
/** One of Rust's targets for each operating system. The processor adds no crate. */
const TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

/** @returns {import("./notices.js").Metadata} */
function cargoMetadata() {
  const filters = TARGETS.map((target) => `--filter-platform=${target}`);
  const command = ["metadata", "--quiet", "--locked", "--format-version=1", ...filters];
  const options = { cwd: REPOSITORY, maxBuffer: Infinity };
  return JSON.parse(execFileSync("cargo", command, options).toString());
}

/**
 * The oldest glibc that can load a binary, which is the newest that its symbols name.
 * @param {string} binary
 */
function glibcFloor(binary) {
  const names = fs.readFileSync(binary, "latin1").matchAll(/\0GLIBC_2\.(\d+)/g);
  const minors = Array.from(names, ([, minor]) => Number(minor));
  if (minors.length === 0) throw new Error(`${binary} is not a program that uses glibc`);
  return `2.${Math.max(...minors)}`;
}

/**
 * A binary's package: its own fields, and what to put in its folder.
 * @param {string} binary
 */
function binaryPackage(binary) {
  const system = SYSTEMS.find(({ asset }) => asset === basename(binary));
  if (!system) {
    throw new Error(`${binary} is not one of ${SYSTEMS.map(({ asset }) => asset).join(", ")}`);
  }
  fs.accessSync(binary);
  const { name, os, cpu, program } = system;
  return {
    fields: {
      name,
      description: `The binary that the fp64-lab package runs on ${os}-${cpu}`,
      os: [os],
      cpu: [cpu],
      ...(os === "linux" && { libc: ["glibc"], glibc: glibcFloor(binary) }),
      // Yarn would keep the package in a zip, where nothing can be run.
      preferUnplugged: true,
    },
    fill: (/** @type {string} */ folder) => {
      fs.copyFileSync(binary, join(folder, program));
      // GitHub's artifacts lose the executable bit, and npm sets it only on a package's `bin`.
      fs.chmodSync(join(folder, program), 0o755);
      fs.copyFileSync(join(output, NOTICES), join(folder, NOTICES));
    },
  };
}

/** @param {import("./notices.js").Crate} program */
function launcherPackage({ description, version }) {
  return {
    fields: {
      ...JSON.parse(fs.readFileSync(join(LAUNCHER, "package.json"), "utf8")),
      description,
      optionalDependencies: Object.fromEntries(SYSTEMS.map(({ name }) => [name, version])),
    },
    fill: (/** @type {string} */ folder) => fs.cpSync(LAUNCHER, folder, { recursive: true }),
  };
}

/**
 * @param {{fields: object, fill: (folder: string) => void}} contents
 * @param {import("./notices.js").Crate} program
 */
function pack({ fields, fill }, { version, license }) {
  // npm takes a package from a workflow only if the package names that workflow's repository.
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: path } = process.env;
  const repository = server && path ? { type: "git", url: `git+${server}/${path}.git` } : undefined;
  const folder = fs.mkdtempSync(join(tmpdir(), "fp64-lab-npm-"));
  try {
    fill(folder);
    for (const file of ["LICENSE-APACHE", "LICENSE-MIT"]) {
      fs.copyFileSync(join(REPOSITORY, file), join(folder, file));
    }
    const manifest = { ...fields, version, license, repository };
    fs.writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // On Windows npm is a batch file, which only a shell can start.
    const [{ filename }] = JSON.parse(execSync("npm pack --json", { cwd: folder }).toString());
    fs.copyFileSync(join(folder, filename), join(output, filename));
    console.log(join(output, filename));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const [output, ...binaries] = process.argv.slice(2);
try {
  if (binaries.length === 0) throw new Error("the usage is: node npm/pack.js FOLDER BINARY...");
  const packages = binaries.map(binaryPackage);
  const metadata = cargoMetadata();
  const program = metadata.packages.find(({ name }) => name === "fp64-lab");
  if (!program) throw new Error("the workspace has no crate named fp64-lab");
  fs.mkdirSync(output, { recursive: true });
  fs.writeFileSync(join(output, NOTICES), notices(metadata, program));
  for (const contents of [...packages, launcherPackage(program)]) pack(contents, program);
} catch (error) {
  console.error(`error: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
