// Says what this device does to the user's own functions or draws.

import { API_NAMES, STANDINGS, standing } from "./board.js";
import { judgeCalls } from "./calls.js";
import { cardOf, code, harmTo, leading } from "./cards.js";
import { byId, element } from "./dom.js";
import { judgeDraws } from "./movements.js";
/** @import { Judged } from "./cards.js" */
/** @import { Question, Survey } from "./survey-types.js" */
/** @import { Job, Result, Target, Words } from "./types.js" */

/** The order of the sentences and of the cards. */
const ORDER = ["fail", "error", "partial", "pass", "skipped"];
/** The same where the audit warns of something that did not run. A pass must not lead then. */
const WARY_ORDER = ["fail", "error", "skipped", "partial", "pass"];

/**
 * Makes the page's fixed words those of a survey.
 * @param {Survey} survey
 */
export function introduce({ path, is_capture }) {
  const [question, how] = is_capture
    ? [
        "Does this device move the vertices?",
        "'s draws in this GPU's vertex stage, and compares each position",
      ]
    : ["Does this device keep the answer?", "'s functions on this GPU, and compares each result"];
  document.title = byId("question", HTMLElement).textContent = question;
  const lead = ["fp64-lab runs ", code(path), `${how} with what the code gives as it is written.`];
  byId("lead", HTMLElement).replaceChildren(...lead);
  byId("run", HTMLElement).textContent = "Run on this device";
  byId("bench", HTMLElement).hidden = true;
}

/** Gathers a run's outputs, and judges them once it has ended. */
export class SurveyBoard {
  /** @type {Map<Target, Map<string, Result<Words>>>} */
  #outputs = new Map();

  /** @param {Survey} survey */
  constructor(survey) {
    this.survey = survey;
    byId("verdict", HTMLElement).replaceChildren();
    byId("questions", HTMLElement).replaceChildren();
  }

  /**
   * What a job is a part of.
   * @param {Job} job
   */
  label({ digest }) {
    return this.survey.questions.find((question) => jobsOf(question).includes(digest))?.name ?? "";
  }

  /** @param {import("./probes.js").Step} step */
  take({ job, target, answer }) {
    const outputs = this.#outputs.get(target) ?? new Map();
    this.#outputs.set(target, outputs.set(job.digest, answer));
  }

  /** @param {boolean} lacksApi one of the page's APIs did not open */
  conclude(lacksApi) {
    const all = this.survey.questions.map((question) => this.#judge(question));
    const isOpen = all.some((one) => one.standing === "skipped" && one.question.predictions[0]);
    const order = isOpen ? WARY_ORDER : ORDER;
    all.sort((one, other) => order.indexOf(one.standing) - order.indexOf(other.standing));
    const lines = order.flatMap((kind) => {
      const here = all.filter((one) => one.standing === kind);
      if (here.length === 0) return [];
      const words = this.#sentence(here, lacksApi);
      const mark = element("span", "mark", STANDINGS[here[0].standing].mark);
      return [element("li", kind, mark, element("span", "", ...words))];
    });
    lines[0].classList.add("headline");
    byId("verdict", HTMLElement).replaceChildren(...lines);
    byId("questions", HTMLElement).replaceChildren(...all.map(cardOf));
  }

  /**
   * @param {Question} question
   * @returns {Judged}
   */
  #judge(question) {
    const { asks, gaps } = question;
    const answers = Array.from(this.#outputs).flatMap(([target, outputs]) => {
      if ("nothing" in asks || !jobsOf(question).some((job) => outputs.has(job))) return [];
      /** @type {import("./survey-types.js").Lookup} */
      const answerTo = (job) => outputs.get(job) ?? { Err: { Unsupported: "it was not run" } };
      const answer =
        "calls" in asks ? judgeCalls(asks.calls, answerTo) : judgeDraws(asks.draws, answerTo);
      return [{ ...answer, target }];
    });
    const whole = standing(answers);
    return { question, answers, standing: whole === "pass" && gaps.length > 0 ? "partial" : whole };
  }

  /**
   * What to say of the questions that have one standing.
   * @param {Judged[]} here
   * @param {boolean} lacksApi
   * @returns {(Node | string)[]}
   */
  #sentence(here, lacksApi) {
    const { is_capture, questions } = this.survey;
    const named = here
      .slice(0, 3)
      .flatMap(({ question }) => [", ", code(question.name)])
      .slice(1);
    const names = here.length > 3 ? [...named, ` and ${here.length - 3} more`] : named;
    const answers = here.flatMap((one) => one.answers);
    const apis = Array.from(new Set(answers.map(({ target }) => API_NAMES[target.api])));
    const device = lacksApi ? `On ${apis.join(" and ")}, this device` : "This device";
    const isAll = here.length === questions.length;
    const share = isAll ? "" : ` in ${here.length} of ${questions.length} shaders`;
    const moved = leading(answers)?.moved;
    switch (here[0].standing) {
      case "fail":
        return moved
          ? [`This device ${harmTo(moved)}, in `, ...names, "."]
          : ["This device loses the answer of ", ...names, "."];
      case "error":
        return ["This device gave no answer for ", ...names, "."];
      case "skipped":
        return isAll ? ["Nothing was compared."] : ["Not compared: ", ...names, "."];
      case "partial":
        return ["Only partly compared, with no harm so far: ", ...names, "."];
      case "pass":
        if (!is_capture) return [`${device} keeps the answer of `, ...names, "."];
        return [`${device} leaves the vertices in place${share}.`];
    }
  }
}

/**
 * The digests of the jobs that ask a question.
 * @param {Question} question
 */
function jobsOf({ asks }) {
  if ("nothing" in asks) return [];
  return ("calls" in asks ? asks.calls.batches : asks.draws.draws).map(({ job }) => job);
}
