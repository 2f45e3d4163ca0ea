#!/usr/bin/env node
// Runs the binary with this process's arguments, streams and signals, and ends as it ends.

import { spawn } from "node:child_process";
import { constants } from "node:os";

import { locate } from "./locate.js";

/**
 * Windows has no signals to pass on. There, Node's children end when it does.
 * @type {NodeJS.Signals[]}
 */
const SIGNALS = process.platform === "win32" ? [] : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/** @param {string} program */
function run(program) {
  // The handlers come first, so that no signal can end this process and leave the binary running.
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`));
  child.on("exit", (status, signal) => {
    // A shell reports a signal as 128 plus its number.
    process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 2);
    // A shell stops its script on Ctrl-C only if the command itself dies of the signal.
    if (signal && SIGNALS.includes(signal)) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

/**
 * Status 2 is the lab's own for an error. Node's, 1, would read as a finding.
 * @param {string} message
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exitCode = 2;
}

try {
  run(locate());
} catch (error) {
  fail(/** @type {Error} */ (error).message);
}
