// Times the benchmark's kernels. WebGL2 has no dependable timer, so both APIs use wall time, less
// that of a run with no rounds, which pays for the same transfers.

import { API_NAMES } from "./board.js";
import { byId, element } from "./dom.js";
import { judge, withoutAnswer } from "./judge.js";
import { LAYOUT, pause } from "./kernel.js";
import { withSource } from "./packing.js";
/** @import { Session } from "./session.js" */
/** @import { Api, Benchmark, Execute, Plan, Shader, Timing, Words } from "./types.js" */

/** Far above a browser's coarsened clock, and far below its watchdog. */
const RUN_MILLISECONDS = 40;
const MOST_LANES = 2 ** 17;
const MOST_ROUNDS = 2 ** 14;
const REPEATS = 5;

/**
 * @param {Execute} execute
 * @param {Shader} shader
 * @param {Benchmark} benchmark
 * @param {Words} cases each case's input, once
 */
async function timeChain(execute, shader, { roundsWord, steps }, cases) {
  const stride = shader.inputTexels * LAYOUT.texelWords;
  let [lanes, rounds] = [cases.length / stride, 16];
  const run = async (/** @type {number} */ count) => {
    const input = new Uint32Array(lanes * stride);
    for (let at = 0; at < input.length; at += cases.length) input.set(cases, at);
    for (let at = roundsWord; at < input.length; at += stride) input[at] = count;
    const started = performance.now();
    const output = await execute(input, lanes);
    return { output, milliseconds: performance.now() - started };
  };
  const net = async () => {
    const [idle, busy] = [await run(0), await run(rounds)];
    return { output: busy.output, milliseconds: busy.milliseconds - idle.milliseconds };
  };

  await run(1);
  while ((await net()).milliseconds < RUN_MILLISECONDS && rounds < MOST_ROUNDS) {
    if (lanes < MOST_LANES) lanes *= 2;
    else rounds *= 2;
  }
  const runs = [];
  while (runs.length < REPEATS) runs.push(await net());
  const times = runs.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  const median = times[REPEATS >> 1];
  if (median <= 0) throw new Error("the runs were too quick, or too uneven, to time");
  return {
    picoseconds: (median * 1e9) / (lanes * rounds * steps),
    spread: (times[REPEATS - 1] - times[0]) / median,
    output: runs[REPEATS - 1].output,
  };
}

/**
 * A chain's time, with the verdict on what it computed.
 * @param {Session} session
 * @param {Benchmark} benchmark
 * @param {ArrayBuffer} arrays
 * @param {Plan} plan
 */
async function measure(session, benchmark, arrays, plan) {
  const { shader, check, input } = benchmark;
  if ("Err" in shader) return withoutAnswer(shader.Err);
  const cases = new Uint32Array(arrays.slice(...input));
  const work = (/** @type {Execute} */ execute) => timeChain(execute, shader.Ok, benchmark, cases);
  const answer = await session.use(withSource(shader.Ok, plan), work, plan.timeLimit);
  if ("Err" in answer) return withoutAnswer(answer.Err);
  const { output, ...speed } = answer.Ok;
  return { ...speed, ...judge(check, arrays, output, LAYOUT.texelWords) };
}

/**
 * @param {Timing} timing
 * @param {boolean} recommended
 */
function timingRow({ op, flavor, picoseconds, spread = 0, verdict, detail }, recommended) {
  const [scale, unit] = picoseconds && picoseconds >= 1e3 ? [1e3, "ns"] : [1, "ps"];
  const time = picoseconds && `${(picoseconds / scale).toPrecision(3)}\u00a0${unit}`;
  const cells = [
    element("td", "", op),
    element("td", "", recommended ? element("strong", "", `${flavor}\u00a0*`) : flavor),
    element("td", "", time ? `${time} (${Math.round(100 * spread)}%)` : ""),
    element("td", "", element("span", "verdict", verdict), " ", element("span", "detail", detail)),
  ];
  return element("tr", verdict, ...cells);
}

/** @param {Api} api */
function addTimingTable(api) {
  const titles = ["op", "flavor", "time (spread)", "result"].map((text) => element("th", "", text));
  const table = element("table", "", element("tr", "", ...titles));
  const note = "Wall time for one operation with the whole GPU busy. * is the recommended flavor.";
  const parts = [element("h2", "", `${API_NAMES[api]} timings`), element("p", "note", note), table];
  byId("timings", HTMLElement).append(element("section", "card", ...parts));
  return table;
}

/**
 * Times every chain on every API, and shows each row as it arrives.
 * @param {object} run
 * @param {Plan} run.plan
 * @param {ArrayBuffer} run.arrays what the plan's spans point into
 * @param {Map<Api, Session>} run.sessions
 * @param {Map<Api, string | null>} run.recommended
 * @param {AbortSignal} run.stop
 * @param {(done: number, total: number, next: string) => void} run.onProgress
 */
export async function runBenchmark({ plan, arrays, sessions, recommended, stop, onProgress }) {
  /** @type {Timing[]} */
  const timings = [];
  byId("timings", HTMLElement).replaceChildren();
  const total = plan.benchmarks.filter(({ api }) => sessions.has(api)).length;
  for (const [api, session] of sessions) {
    const table = addTimingTable(api);
    for (const benchmark of plan.benchmarks.filter((one) => one.api === api)) {
      if (stop.aborted) return timings;
      const { flavor, probe: op } = benchmark.check;
      onProgress(timings.length, total, `${flavor}, ${op}`);
      await pause(0);
      const timing = { api, op, flavor, ...(await measure(session, benchmark, arrays, plan)) };
      timings.push(timing);
      table.append(timingRow(timing, recommended.get(api) === flavor));
    }
  }
  return timings;
}
