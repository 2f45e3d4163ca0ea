// The card of one function or vertex shader: what the device did to it, and on which input.

import { API_NAMES, STANDINGS } from "./board.js";
import { element } from "./dom.js";
import { isFurther } from "./movements.js";
import { overlay } from "./overlay.js";
/** @import { Answer, Location, Loss, Question } from "./survey-types.js" */
/** @import { Target } from "./types.js" */
/** @typedef {Answer & { target: Target }} Placed */
/** @typedef {{ question: Question, answers: Placed[], standing: keyof STANDINGS }} Judged */

/** The inputs that a loss shows at once. */
const INPUTS_SHOWN = 6;
const EFFECTS = {
  vanishes: "makes a vertex vanish",
  appears: "shows a vertex that should be hidden",
  "not-a-number": "turns a vertex into NaN, so that its triangles are not drawn",
};

/** @param {string} text */
export const code = (text) => element("code", "", text);

/**
 * One of the lab's messages, with what is between backticks as code.
 * @param {string} message
 */
const prose = (message) => message.split("`").map((part, at) => (at % 2 === 1 ? code(part) : part));

/**
 * @param {string} label
 * @param {Node[]} contents
 */
function folded(label, ...contents) {
  return element("details", "", element("summary", "", label), ...contents);
}

/** @param {Location} location */
const placeOf = ({ file, line }) => `${file.split(/[/\\]/).pop()}, line ${line}`;

/** @param {Target} target */
const nameOf = ({ api, stage }) => `${API_NAMES[api]} ${stage}`;

/**
 * The failure that says most, or else the first pass.
 * @param {Placed[]} answers
 */
export function leading(answers) {
  const failures = answers.filter(({ verdict }) => verdict === "fail");
  const further = (/** @type {Placed} */ one, /** @type {Placed} */ next) => {
    return one.moved && next.moved && isFurther(next.moved.worst, one.moved.worst) ? next : one;
  };
  if (failures.length > 0) return failures.reduce(further);
  return answers.find(({ verdict }) => verdict === "pass");
}

/** @param {NonNullable<Answer["moved"]>} moved */
export function harmTo({ worst: { effect, pixels } }) {
  if (effect !== "moves") return EFFECTS[effect];
  return `moves vertices by up to ${pixels.toFixed(pixels < 100 ? 1 : 0)} pixels`;
}

/**
 * @param {Loss} loss
 * @param {string[]} suspects
 */
function lossView({ input, output, right, got }, suspects) {
  const rank = (/** @type {string} */ name) => suspects.indexOf(name) + 1 || Infinity;
  const ordered = [...input].sort(([one], [other]) => rank(one) - rank(other) || 0);
  const lines = ordered.map(([name, value]) => {
    const text = Array.isArray(value) ? `(${value.join(", ")})` : value;
    return element("li", "", code(`${name} = ${text}`));
  });
  const rest = lines.splice(INPUTS_SHOWN);
  const more = rest.length > 0 ? [folded(`${rest.length} more`, element("ul", "", ...rest))] : [];
  const rows = {
    Result: [code(output)],
    Right: [code(right)],
    Got: [element("strong", "verdict fail", code(got))],
    Input: lines.length === 0 ? ["none"] : [element("ul", "", ...lines), ...more],
  };
  const parts = Object.entries(rows).map(([label, value]) => [
    element("dt", "", label),
    element("dd", "", ...value),
  ]);
  return element("dl", "loss", ...parts.flat());
}

/**
 * What the audit said, beside what happened.
 * @param {Judged} judged
 */
function predictionView({ question: { predictions, asks }, standing }) {
  if (predictions.length === 0) {
    const isNews = standing === "fail" && "calls" in asks;
    return isNews ? [element("p", "note", "The audit did not predict this.")] : [];
  }
  const isKept = standing === "pass" || standing === "partial";
  const lead = isKept ? "Another device may still lose it. The audit warns:" : "The audit warns:";
  const items = predictions.map(({ location, message }) => {
    return element("li", "", location ? `${placeOf(location)}: ` : "", ...prose(message));
  });
  return [element("div", "note", element("p", "", lead), element("ul", "warnings", ...items))];
}

/** @param {Judged} judged */
export function cardOf(judged) {
  const { question, answers } = judged;
  const { name, location, asks, gaps } = question;
  const where = location ? [element("span", "badge", placeOf(location))] : [];
  const mark = element("span", "mark", STANDINGS[judged.standing].mark);
  const title = element("h2", "", mark, code(name), ...where);
  const card = element("section", `card ${judged.standing}`, title);
  card.dataset.question = name;
  const first = leading(answers);
  if (first?.loss && "calls" in asks) {
    card.append(element("p", "", `On ${nameOf(first.target)} it loses the answer:`));
    card.append(lossView(first.loss, asks.calls.suspects));
  }
  if (first?.moved && first.verdict === "fail") {
    card.append(element("p", "", `This device ${harmTo(first.moved)}.`), ...overlay(first.moved));
  }
  const rows = answers.map(({ target, verdict, detail, judged, failed }) => {
    const parts = [
      element("span", "mark", STANDINGS[verdict].mark),
      element("span", "target", nameOf(target)),
    ];
    const row = element("li", verdict, ...parts, element("span", "tally", detail));
    Object.assign(row.dataset, { api: target.api, stage: target.stage, verdict, judged, failed });
    return row;
  });
  const unanswered =
    "nothing" in asks ? [`Not run: ${asks.nothing}.`] : gaps.map((gap) => `Not answered: ${gap}.`);
  if (answers.length + unanswered.length === 0) {
    unanswered.push("Not run: the page has no API or stage for it here.");
  }
  card.append(
    element("ul", "targets", ...rows),
    ...unanswered.map((text) => element("p", "note", ...prose(text))),
  );
  if (first?.moved && first.verdict === "pass") {
    card.append(folded("Show the vertices", ...overlay(first.moved)));
  }
  card.append(...predictionView(judged));
  return card;
}
