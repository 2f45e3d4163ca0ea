// Usage: node npm/test.js BINARY
//
// Packs a Linux binary, installs the tarballs offline into new projects, and uses them.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { SYSTEMS } from "./launcher/systems.js";

const BINARY = resolve(process.argv[2]);
const REPOSITORY = fileURLToPath(new URL("..", import.meta.url));
const OWN = `${process.platform}-${process.arch}`;
const LAUNCHER = "node_modules/.bin/fp64-lab";
const INSTALLED = `node_modules/@fp64-lab/${OWN}`;
const UNGUARDED = "fn error(a: f32, b: f32) -> f32 { let sum = a + b; return b - (sum - a); }";

const read = (/** @type {string[]} */ ...path) => fs.readFileSync(join(...path), "utf8");
const version = read(REPOSITORY, "Cargo.toml").match(/^version = "(.*)"/m)?.[1];
const scratch = fs.mkdtempSync(join(tmpdir(), "fp64-lab npm "));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
Object.assign(process.env, {
  npm_config_cache: join(scratch, "cache"),
  npm_config_offline: "true",
  FP64_LAB_NO_CACHE: "true",
});

/**
 * @param {string} cwd
 * @param {string[]} command
 */
function run(cwd, [program, ...rest], input = "") {
  return spawnSync(program, rest, { cwd, input, encoding: "utf8", timeout: 300_000 });
}

/**
 * @param {ReturnType<typeof run>} result
 * @param {RegExp} message
 */
function assertRefused({ status, stdout, stderr }, message) {
  assert.match(stderr, /^error: /);
  assert.match(stderr, message);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
}

/** Packs the binary as this system's, and a stand-in as each other system's. */
function packAll() {
  const assets = SYSTEMS.map(({ name, asset }) => {
    const contents = name.endsWith(OWN) ? fs.readFileSync(BINARY) : "\0GLIBC_2.17";
    fs.writeFileSync(join(scratch, asset), contents, { mode: 0o644 });
    return asset;
  });
  execFileSync("node", [join(REPOSITORY, "npm/pack.js"), "packages", ...assets], { cwd: scratch });
}

/**
 * A project that depends on the launcher. Overrides stand in for the registry, so that npm still
 * chooses among the launcher's optional dependencies.
 * @param {string[]} options
 */
function install(...options) {
  const project = fs.mkdtempSync(join(scratch, "project "));
  const tarball = (/** @type {string} */ name) =>
    `file:${scratch}/packages/${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
  const manifest = {
    devDependencies: { "fp64-lab": tarball("fp64-lab") },
    overrides: Object.fromEntries(SYSTEMS.map(({ name }) => [name, tarball(name)])),
  };
  fs.writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
  execFileSync("npm", ["install", "--no-audit", ...options], { cwd: project });
  return project;
}

/**
 * A project whose binary is a shell script.
 * @param {string} script
 * @param {object} fields what differs in the binary's package.json
 */
function withStandIn(script, fields = {}) {
  const copy = fs.mkdtempSync(join(scratch, "copy "));
  const filter = (/** @type {string} */ path) => !path.endsWith(`${OWN}/fp64-lab`);
  fs.cpSync(project, copy, { recursive: true, verbatimSymlinks: true, filter });
  fs.writeFileSync(join(copy, INSTALLED, "fp64-lab"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  const manifest = { ...JSON.parse(read(copy, INSTALLED, "package.json")), ...fields };
  fs.writeFileSync(join(copy, INSTALLED, "package.json"), JSON.stringify(manifest));
  return copy;
}

/** @param {string} code JavaScript that makes Node describe another system */
const runOn = (code) =>
  run(project, ["node", "--import", `data:text/javascript,${code}`, LAUNCHER, "--version"]);

packAll();
const project = install();
const npx = (/** @type {string[]} */ ...rest) => run(project, ["npx", "fp64-lab", ...rest]);

test("npm installs only this system's binary, with Cargo's version", () => {
  assert.deepEqual(fs.readdirSync(join(project, "node_modules/@fp64-lab")), [OWN]);
  assert.equal(npx("--version").stdout, `fp64-lab ${version}\n`);
});

test("npm can choose each other system's binary", () => {
  for (const { os, cpu, name, program } of SYSTEMS.filter(({ os }) => os !== "linux")) {
    const other = install(`--os=${os}`, `--cpu=${cpu}`);
    assert.deepEqual(fs.readdirSync(join(other, "node_modules/@fp64-lab")), [`${os}-${cpu}`]);
    fs.accessSync(join(other, "node_modules", name, program), fs.constants.X_OK);
  }
});

test("the binary is unchanged, since `init` looks for its checksum in the release", () => {
  assert.ok(fs.readFileSync(join(project, INSTALLED, "fp64-lab")).equals(fs.readFileSync(BINARY)));
});

test("npx audits and repairs a shader", () => {
  fs.writeFileSync(join(project, "my pair.wgsl"), UNGUARDED);
  const broken = npx("audit", "my pair.wgsl");
  assert.match(broken.stdout, /my pair\.wgsl:1/);
  assert.equal(broken.status, 1);
  assert.equal(npx("harden", "my pair.wgsl", "--in-place").status, 0);
  assert.equal(npx("audit", "my pair.wgsl").status, 0);
  assertRefused(npx("audit", "absent.wgsl"), /absent\.wgsl/);
});

test("the lab can start itself as a worker", () => {
  const { status, stdout, stderr } = npx("eval", "a + b", "a=1", "b=0.5", "--runner", "spirv-opt");
  assert.equal(status, 0, stderr);
  assert.match(stdout, /spirv-opt.*1\.5/);
});

test("arguments, streams and the status pass through", () => {
  const echo = withStandIn(`printf '[%s]' "$@"; cat; echo aside >&2; exit 7`);
  const { status, stdout, stderr } = run(echo, [LAUNCHER, "a b", "", `"$HOME" *`], "input");
  assert.deepEqual([status, stdout, stderr], [7, `[a b][]["$HOME" *]input`, "aside\n"]);
});

test("a signal to the launcher ends the binary, and then the launcher", async () => {
  const cwd = withStandIn("echo $$; exec sleep 60");
  for (const signal of /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"])) {
    const launcher = spawn(LAUNCHER, { cwd });
    const [pid] = await once(launcher.stdout, "data");
    launcher.kill(signal);
    assert.deepEqual(await once(launcher, "exit"), [null, signal]);
    assert.throws(() => process.kill(Number(pid), 0), { code: "ESRCH" });
  }
});

test("a binary that is killed is no pass", () => {
  assert.equal(run(withStandIn("kill -KILL $$"), [LAUNCHER]).status, 137);
});

test("an install that cannot run says why", () => {
  assertRefused(run(install("--omit=optional"), [LAUNCHER]), /--include=optional/);
  assertRefused(run(withStandIn("", { version: "0.0.1" }), [LAUNCHER]), /is at 0\.0\.1/);
  const unrunnable = withStandIn("");
  fs.chmodSync(join(unrunnable, INSTALLED, "fp64-lab"), 0o644);
  assertRefused(run(unrunnable, [LAUNCHER]), /cannot start .*EACCES/);
});

test("a system that cannot run the binary says why", () => {
  const report = "process.report.getReport = () => ";
  assertRefused(runOn("Object.defineProperty(process, 'arch', {value: 'mips'})"), /linux-mips/);
  assertRefused(runOn(`${report}({header: {}})`), /musl/);
  assertRefused(runOn(`${report}({header: {glibcVersionRuntime: '2.9'}})`), /needs glibc 2\.\d\d /);
});

test("the packages hold the licences, and no script", () => {
  for (const folder of ["node_modules/fp64-lab", INSTALLED]) {
    for (const file of ["LICENSE-APACHE", "LICENSE-MIT"]) {
      assert.equal(read(project, folder, file), read(REPOSITORY, file));
    }
    assert.equal(JSON.parse(read(project, folder, "package.json")).scripts, undefined);
  }
  const notices = read(project, INSTALLED, "THIRD-PARTY-LICENSES.txt");
  for (const words of ["\nnaga ", "\nobjc2-metal ", "ANGLE Project", "3Dlabs", "Yann Collet"]) {
    assert.ok(notices.includes(words), words);
  }
});

test("the release builds a binary for each of the launcher's systems", () => {
  const built = read(REPOSITORY, "workflows/release.yml").match(/(?<=asset: )fp64-lab[\w.-]+/g);
  assert.deepEqual(built, SYSTEMS.map(({ asset }) => asset));
});

test("packing refuses what is not a release's binary", () => {
  const pack = ["node", join(REPOSITORY, "npm/pack.js"), "refused"];
  assertRefused(run(project, [...pack, "package.json"]), /not one of fp64-lab-linux-x64/);
  assertRefused(run(project, [...pack, "fp64-lab-macos-x64"]), /no such file/);
  assert.ok(!fs.existsSync(join(project, "refused")));
});
