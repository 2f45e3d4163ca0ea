// Holds a function's results against the right ones. The engine's `calls.rs` is the same judge.

import { withoutAnswer } from "./judge.js";
import { LAYOUT } from "./kernel.js";
/** @import { Answer, Calls, Lookup, Loss, Output } from "./survey-types.js" */
/** @import { Fault } from "./types.js" */

/** @type {Fault} */
export const LEFT_UNWRITTEN = { Failed: "the device left some results unwritten" };

const oneWord = new Uint32Array(1);
const oneFloat = new Float32Array(oneWord.buffer);

/** @param {number} bits */
export function floatFrom(bits) {
  oneWord[0] = bits;
  return oneFloat[0];
}

/**
 * @param {Output} output
 * @param {ArrayLike<number>} call its output words
 */
function valueOf({ number, words }, call) {
  const read = {
    float: floatFrom,
    signed: (/** @type {number} */ bits) => bits | 0,
    unsigned: Number,
  };
  return words.reduce((sum, at) => sum + read[number](call[at]), 0);
}

/**
 * A result in the fewest digits that tell it from its neighbours.
 * @param {Output} output
 * @param {ArrayLike<number>} call
 */
function spelt(output, call) {
  const value = valueOf(output, call);
  const isSingle = output.number === "float" && output.words.length === 1;
  for (let digits = 1; isSingle && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

/**
 * A loss counts even if another job gave no words.
 * @param {Calls} calls
 * @param {Lookup} answerTo
 * @returns {Answer}
 */
export function judgeCalls({ inputs, outputs, stride, batches }, answerTo) {
  let [judged, failed] = [0, 0];
  /** @type {Loss | undefined} */
  let loss;
  /** @type {Fault | undefined} */
  let fault;
  for (const { job, uniforms, cases } of batches) {
    const [answer, due] = [answerTo(job), cases.length * stride];
    const words = "Ok" in answer ? answer.Ok.subarray(0, due) : null;
    if (!words || words.length < due || words.includes(LAYOUT.unwritten)) {
      fault ??= "Err" in answer ? answer.Err : LEFT_UNWRITTEN;
      continue;
    }
    for (const [lane, one] of cases.entries()) {
      const call = words.subarray(lane * stride);
      const lost = outputs.find((output, at) => {
        const [right, got, margin] = [
          valueOf(output, one.right),
          valueOf(output, call),
          one.margins[at],
        ];
        return margin !== null && !(Math.abs(got - right) <= margin || Object.is(got, right));
      });
      judged++;
      if (!lost) continue;
      failed++;
      loss ??= {
        input: [...one.arguments, ...uniforms].map((value, at) => [inputs[at], value]),
        output: lost.name,
        right: spelt(lost, one.right),
        got: spelt(lost, call),
      };
    }
  }
  if (failed > 0) {
    return { verdict: "fail", judged, failed, loss, detail: `${failed} of ${judged} wrong` };
  }
  if (fault || judged === 0) return withoutAnswer(fault ?? { Unsupported: "it has no input" });
  return { verdict: "pass", judged, failed, detail: `all ${judged} right` };
}
