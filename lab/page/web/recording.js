// The raw results, as `merge` takes them.
//
// Flavors and stages give nearly the same words for one input. So each distinct output is kept
// once, as a block, and saved as its XOR with the likest earlier block: mostly zeros, for gzip.

import { pack } from "./packing.js";
/** @import { Check, Job, Judgement, Plan, Result, Target, Timing, Words } from "./types.js" */

/** Odd, so that a sample takes high and low words alike. */
const SAMPLE_STEP = 31;

/**
 * Roughly how many bits it takes to tell two outputs apart.
 * @param {Words} one
 * @param {Words} other
 */
function unlikeness(one, other) {
  let bits = 0;
  for (let at = 0; at < one.length; at += SAMPLE_STEP) bits += 32 - Math.clz32(one[at] ^ other[at]);
  return bits;
}

export class Recording {
  /** @type {{ words: Words, input: number, base: number | null }[]} */
  #blocks = [];
  /** @type {Map<Target, Record<string, Result<number>>>} */
  #answers = new Map();
  /** @type {Map<Target, Record<string, Record<string, Judgement>>>} */
  #verdicts = new Map();
  #started = new Date().toISOString();

  /**
   * @param {Target} target
   * @param {Job} job
   * @param {Result<Words>} answer
   */
  add(target, job, answer) {
    const answers = this.#answers.get(target) ?? {};
    answers[job.digest] = "Ok" in answer ? { Ok: this.#keep(answer.Ok, job.input[0]) } : answer;
    this.#answers.set(target, answers);
  }

  /**
   * Keeps the page's own verdict, for a lab that no longer has the flavor or the probe.
   * @param {Target} target
   * @param {Check} check
   * @param {Judgement} judgement
   */
  addVerdict(target, { flavor, probe }, judgement) {
    // With no prototype, a flavor may have any name.
    const verdicts = this.#verdicts.get(target) ?? Object.create(null);
    (verdicts[flavor] ??= Object.create(null))[probe] = judgement;
    this.#verdicts.set(target, verdicts);
  }

  /**
   * The file to save.
   * @param {Plan} plan
   * @param {string} deviceName
   * @param {Timing[]} timings
   */
  async file(plan, deviceName, timings) {
    const differences = this.#blocks.map(({ words, base }) => {
      const from = base === null ? null : this.#blocks[base].words;
      return from ? words.map((word, at) => word ^ from[at]) : words;
    });
    const contents = {
      ...plan.header,
      started: this.#started,
      user_agent: navigator.userAgent,
      device_name: deviceName,
      timings,
      targets: Array.from(this.#answers, ([target, answers]) => {
        return { ...target, answers, verdicts: this.#verdicts.get(target) };
      }),
      blocks: this.#blocks.map(({ words, base }) => ({ length: words.length, base })),
      words: await pack(differences),
    };
    return new Blob([JSON.stringify(contents)], { type: "application/json" });
  }

  /**
   * The number of the block that holds `words`.
   * @param {Words} words
   * @param {number} input
   */
  #keep(words, input) {
    let [base, least] = /** @type {[number | null, number]} */ ([null, Infinity]);
    for (const [number, block] of this.#blocks.entries()) {
      if (block.input !== input || block.words.length !== words.length) continue;
      const distance = unlikeness(words, block.words);
      if (distance === 0 && words.every((word, at) => word === block.words[at])) return number;
      if (distance < least) [base, least] = [number, distance];
    }
    return this.#blocks.push({ words, input, base }) - 1;
  }
}
