// The page's own verdict. The host works out what each result must be, and this only compares.

/** @import { Check, Fault, Judgement, Span, Words } from "./types.js" */

const MAX_BITS = 53;
const scratch = new DataView(new ArrayBuffer(8));

/**
 * @param {number} upper
 * @param {number} lower
 */
function doubleFrom(upper, lower) {
  scratch.setUint32(0, upper);
  scratch.setUint32(4, lower);
  return scratch.getFloat64(0);
}

/**
 * Judges a check's lanes of a job's output.
 * @param {Check} check
 * @param {ArrayBuffer} arrays what the check's spans point into
 * @param {Words} output
 * @param {number} stride words in each lane's output
 * @returns {Judgement}
 */
export function judge(check, arrays, output, stride) {
  const doubles = (/** @type {Span} */ [start, end]) => {
    return new Float64Array(arrays, start, (end - start) / Float64Array.BYTES_PER_ELEMENT);
  };
  const spans = [check.expected, check.tails, check.scales, check.highTerms];
  const [expected, tails, scales, highTerms] = spans.map(doubles);
  const tolerances = new Uint32Array(arrays, check.tolerances[0], expected.length);
  const floats = new Float32Array(output.buffer, output.byteOffset, output.length);
  const [overlapShare, overlapLeast] = check.overlap;
  const isPair = check.format === "double-single";

  let [judged, failed, worst] = [0, 0, 0];
  for (let index = 0; index < expected.length; index++) {
    const scale = scales[index] || Math.abs(expected[index]);
    const tolerance = doubleFrom(tolerances[index], 0) * scale;
    if (Number.isNaN(tolerance)) continue;
    const at = (check.firstLane + index) * stride;
    const high = isPair ? floats[at] : doubleFrom(output[at], output[at + 1]);
    const low = isPair ? floats[at + 1] : 0;
    // Knuth's two-sum keeps what the double sum rounds away.
    const sum = high + low;
    const fromLow = sum - high;
    const rest = high - (sum - fromLow) + (low - fromLow);
    const error = Math.abs(sum - expected[index] + (rest - tails[index]));
    const passed =
      error <= tolerance &&
      Math.abs(low) <= overlapShare * Math.abs(high) + overlapLeast &&
      (Number.isNaN(highTerms[index]) || high === highTerms[index]) &&
      !(check.positiveZero && expected[index] === 0 && Object.is(high, -0));
    judged++;
    if (!passed) failed++;
    worst = Math.max(worst, Number.isNaN(error) ? 1 : error / scale);
  }
  if (judged === 0) return { verdict: "skipped", detail: "the flavor's claim covers no case" };
  const bits = worst < 1 ? Math.floor(10 * Math.min(-Math.log2(worst), MAX_BITS)) / 10 : 0;
  const kept = `${bits.toFixed(1)} bits`;
  return failed === 0
    ? { verdict: "pass", bits, judged, detail: kept }
    : { verdict: "fail", bits, judged, failed, detail: `${failed} of ${judged} cases, keeping ${kept}` };
}

/**
 * The judgement of a check whose shader gave no words.
 * @param {Fault} fault
 * @returns {Judgement}
 */
export function withoutAnswer(fault) {
  if ("Unsupported" in fault) return { verdict: "skipped", detail: fault.Unsupported };
  const detail = "Failed" in fault ? fault.Failed : `timed out after ${fault.TimedOut} s`;
  return { verdict: "error", detail };
}
