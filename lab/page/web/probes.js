// Runs a plan's jobs on every API and stage that the browser has.

import { judge, withoutAnswer } from "./judge.js";
import { withSource } from "./packing.js";
import { Recording } from "./recording.js";
import { pause } from "./session.js";
/** @import { Board } from "./board.js" */
/** @import { Session } from "./session.js" */
/** @import { Api, Plan, Result, Words } from "./types.js" */

/**
 * @param {object} run
 * @param {Plan} run.plan
 * @param {ArrayBuffer} run.arrays what the plan's spans point into
 * @param {Map<Api, Session>} run.sessions
 * @param {Board} run.board
 * @param {boolean} run.ignoreBudget
 * @param {AbortSignal} run.stop
 * @param {(done: number, total: number, next: string) => void} run.onProgress
 */
export async function runProbes({ plan, arrays, sessions, board, ignoreBudget, stop, onProgress }) {
  const targets = plan.routes.flatMap(([api, stage]) => {
    const session = sessions.get(api);
    return session ? [{ session, target: { api, stage, adapter: session.adapter } }] : [];
  });
  // A browser withdraws the GPU from a page that hangs it, so the risky jobs come last.
  const jobs = [...plan.jobs].sort((a, b) => Number(!!a.overBudget) - Number(!!b.overBudget));
  const steps = jobs.flatMap((job) => {
    return targets.flatMap(({ session, target }) => {
      const shader = job.shaders[target.api]?.[target.stage];
      return shader ? [{ job, session, target, shader }] : [];
    });
  });

  const recording = new Recording();
  for (const [done, { job, session, target, shader }] of steps.entries()) {
    /** @type {Result<Words>} */
    let answer;
    if ("Err" in shader) {
      answer = shader;
    } else if (job.overBudget && !ignoreBudget) {
      answer = { Err: { Unsupported: job.overBudget } };
    } else if (stop.aborted) {
      answer = { Err: { Unsupported: "not tried: the run was stopped" } };
    } else {
      const [first] = job.checks;
      onProgress(done, steps.length, first ? `${first.flavor}, ${first.probe}` : "the device");
      // WebGL never waits, and would leave the page no time to paint.
      await pause(0);
      const input = new Uint32Array(arrays.slice(...job.input));
      answer = await session.run(withSource(shader.Ok, plan), input, plan.timeLimit);
    }
    recording.add(target, job, answer);
    const stride = "Ok" in shader ? shader.Ok.outputWords : 0;
    for (const check of job.checks) {
      const judgement =
        "Ok" in answer ? judge(check, arrays, answer.Ok, stride) : withoutAnswer(answer.Err);
      recording.addVerdict(target, check, judgement);
      board.add(check.flavor, target, { probe: check.probe, ...judgement });
    }
    const fence = plan.texelFence;
    if (fence?.job === job.digest && "Ok" in answer && answer.Ok[fence.word] !== fence.right) {
      const detail = "a fence does not hold here";
      for (const flavor of fence.flavors) {
        board.add(flavor, target, { probe: fence.name, verdict: "fail", detail });
      }
    }
  }
  return recording;
}
