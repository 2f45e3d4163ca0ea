// Wires the page's controls.

import { showAdvice } from "./advice.js";
import { restore } from "./arrays.js";
import { runBenchmark } from "./bench.js";
import { API_NAMES, Board } from "./board.js";
import { byId, element } from "./dom.js";
import { messageOf } from "./kernel.js";
import { unpack } from "./packing.js";
import { judgeProbes, runJobs } from "./probes.js";
import { Remote } from "./remote.js";
import { Session } from "./session.js";
import { SurveyBoard, introduce } from "./survey.js";
/** @import { Api, Job, Plan, Timing } from "./types.js" */

const statusLine = byId("status", HTMLElement);
const progressBar = byId("progress", HTMLProgressElement);

/**
 * Shows which controls apply. The style sheet does the rest.
 * @param {"ready" | "running" | "done" | "broken"} state
 * @param {string} message
 */
function show(state, message) {
  document.body.dataset.state = state;
  statusLine.textContent = message;
}

/** @param {unknown} error */
function showBroken(error) {
  show("broken", `This page cannot run: ${messageOf(error)}`);
}

/**
 * Opens each API that the plan uses, and shows what answered.
 * @param {Plan} plan
 */
async function openSessions(plan) {
  /** @type {Map<Api, Session>} */
  const sessions = new Map();
  const lines = [];
  for (const api of new Set(plan.routes.map(([api]) => api))) {
    let text;
    try {
      const session = await Session.start(api);
      sessions.set(api, session);
      const { description, vendor, architecture, software } = session.adapter;
      text = description || `${vendor} ${architecture}`.trim() || "an unnamed adapter";
      if (software) text += " (software)";
    } catch (error) {
      text = `Not tested: ${messageOf(error)}`;
    }
    lines.push(element("dt", "", API_NAMES[api]), element("dd", "", text));
  }
  byId("adapters", HTMLElement).replaceChildren(...lines);
  return sessions;
}

/** The runs of one plan, and what they have found so far. */
class Visit {
  /** @type {import("./recording.js").Recording | null} */
  #recording = null;
  /** @type {Timing[]} */
  #timings = [];

  /**
   * @param {Plan} plan
   * @param {ArrayBuffer} arrays
   */
  constructor(plan, arrays) {
    this.plan = plan;
    this.arrays = arrays;
    this.board = new Board(plan.flavors);
  }

  /** @param {"probes" | "benchmark"} what */
  async run(what) {
    show("running", "Opening the device…");
    const { plan, arrays } = this;
    const stopper = new AbortController();
    byId("stop", HTMLButtonElement).onclick = () => stopper.abort();
    const awake = navigator.wakeLock?.request("screen").catch(() => null);
    const sessions = await openSessions(plan);
    const shared = { plan, arrays, sessions, stop: stopper.signal, onProgress: showProgress };
    const jobs = { ...shared, ignoreBudget: byId("ignore-budget", HTMLInputElement).checked };
    if (plan.header.survey) {
      const board = new SurveyBoard(plan.header.survey);
      this.#recording = await runJobs(jobs, board.label.bind(board), board.take.bind(board));
      board.conclude(plan.routes.some(([api]) => !sessions.has(api)));
    } else {
      if (what === "probes") {
        const board = (this.board = new Board(plan.flavors));
        const judge = judgeProbes.bind(null, plan, arrays, board);
        this.#recording = await runJobs(jobs, probeLabel, judge);
        board.conclude();
      }
      const recommended = showAdvice(plan, sessions, this.board);
      if (what === "benchmark") this.#timings = await runBenchmark({ ...shared, recommended });
    }
    sessions.forEach((session) => session.close());
    awake?.then((lock) => lock?.release());
    if (sessions.size === 0) return show("ready", "Nothing ran, since no API is available.");
    const ending = stopper.signal.aborted ? "Stopped. The rest is marked as skipped." : "Finished.";
    show(this.#recording ? "done" : "ready", ending);
  }

  async save() {
    const deviceName = byId("device-name", HTMLInputElement).value.trim();
    if (this.#recording) download(await this.#recording.file(this.plan, deviceName, this.#timings));
  }
}

/** @param {Job} job */
function probeLabel({ checks: [first] }) {
  return first ? `${first.flavor}, ${first.probe}` : "the device";
}

/**
 * @param {number} done
 * @param {number} total
 * @param {string} next
 */
function showProgress(done, total, next) {
  progressBar.value = done / total;
  show("running", `${done} of ${total}: ${next}`);
}

/** @param {Blob} file */
function download(file) {
  const link = { href: URL.createObjectURL(file), download: "fp64-lab-page.json" };
  Object.assign(element("a", ""), link).click();
}

/** @param {string} packedPlan */
async function load(packedPlan) {
  /** @type {Plan} */
  const plan = await unpack(packedPlan).json();
  const arrays = await unpack(byId("arrays", HTMLScriptElement).text).arrayBuffer();
  restore(arrays, plan.guesses);
  if (plan.header.survey) introduce(plan.header.survey);
  const visit = new Visit(plan, arrays);
  byId("budget", HTMLElement).hidden = !plan.jobs.some((job) => job.overBudget);
  byId("run", HTMLButtonElement).onclick = () => visit.run("probes").catch(showBroken);
  byId("bench", HTMLButtonElement).onclick = () => visit.run("benchmark").catch(showBroken);
  byId("save", HTMLButtonElement).onclick = () => visit.save().catch(showBroken);
  show("ready", "Nothing leaves this device unless you save it.");
}

// The runners' copy of the page has no plan: they send it one job at a time.
Object.assign(globalThis, { remote: new Remote() });
const packedPlan = byId("plan", HTMLScriptElement).text;
if (packedPlan) load(packedPlan).catch(showBroken);
