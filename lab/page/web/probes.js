// Runs a plan's jobs on every API and stage that the browser has.

import { judge, withoutAnswer } from "./judge.js";
import { pause } from "./kernel.js";
import { withSource } from "./packing.js";
import { Recording } from "./recording.js";
/** @import { Board } from "./board.js" */
/** @import { Session } from "./session.js" */
/** @import { Api, Job, Plan, PlannedShader, Result, Target, Words } from "./types.js" */

/**
 * One job on one API and stage, with what it gave.
 * @typedef {object} Step
 * @property {Job} job
 * @property {Target} target
 * @property {Result<PlannedShader>} shader
 * @property {Result<Words>} answer
 * @property {Recording} recording
 */

/**
 * @param {object} run
 * @param {Plan} run.plan
 * @param {ArrayBuffer} run.arrays what the plan's spans point into
 * @param {Map<Api, Session>} run.sessions
 * @param {boolean} run.ignoreBudget
 * @param {AbortSignal} run.stop
 * @param {(done: number, total: number, next: string) => void} run.onProgress
 * @param {(job: Job) => string} label
 * @param {(step: Step) => void} onAnswer
 */
export async function runJobs(run, label, onAnswer) {
  const { plan, arrays, sessions, ignoreBudget, stop, onProgress } = run;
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
      onProgress(done, steps.length, label(job));
      // WebGL does not wait for a flavor's shader, and would leave the page no time to paint.
      await pause(0);
      const input = new Uint32Array(arrays.slice(...job.input));
      const whole = { ...withSource(shader.Ok, plan), isOwn: plan.header.survey !== undefined };
      answer = await session.run(whole, input, plan.timeLimit);
    }
    recording.add(target, job, answer);
    onAnswer({ job, target, shader, answer, recording });
  }
  return recording;
}

/**
 * Judges the probes that one job answers.
 * @param {Plan} plan
 * @param {ArrayBuffer} arrays
 * @param {Board} board
 * @param {Step} step
 */
export function judgeProbes(plan, arrays, board, { job, target, shader, answer, recording }) {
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
