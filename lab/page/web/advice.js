// Recommends a flavor for this device: from what has just run on it, and else from the decision.

import { API_NAMES } from "./board.js";
import { ruleFor } from "./decide.js";
import { byId, element } from "./dom.js";
/** @import { Board } from "./board.js" */
/** @import { Session } from "./session.js" */
/** @import { Adapter, Advice, Api, Plan } from "./types.js" */

const STRENGTHS = {
  device: "this very device",
  vendor: "the same vendor and API",
  "stand-in": "a compiler standing in",
  proof: "only a proof",
};

/**
 * @param {Plan} plan
 * @param {Api} api
 * @param {Adapter} adapter
 * @param {Board} board
 * @returns {Advice}
 */
function advise({ decision, hasEveryProbe }, api, { vendor, architecture, description }, board) {
  const rule = ruleFor(decision, {
    vendor,
    renderer: description || `${vendor} ${architecture}`.trim(),
    userAgent: navigator.userAgent,
    stack: api === "webgl2" ? "webgl" : undefined,
  });
  const here = new Map(board.standings(api).map(({ flavor, standing }) => [flavor.name, standing]));
  const backend = rule?.when.backend;
  const notes = rule?.notes ?? [];
  let ruledOut = false;
  for (const { name, proved, conditional, backends } of decision.candidates) {
    const standing = here.get(name);
    const isRuled = name === rule?.flavor;
    if (standing === "fail" || standing === "error") {
      ruledOut ||= isRuled;
      continue;
    }
    // The page judges only the probes that are expressions, which is too few without a proof.
    const qualifies = proved && (!backend || backends.includes(backend));
    // A flavor that only some devices can run is left to `recommend`, which judges every probe.
    if (conditional && !isRuled) continue;
    if (qualifies && !conditional && hasEveryProbe && standing === "pass") {
      return { flavor: name, evidence: STRENGTHS.device, notes: [] };
    }
    if (isRuled && rule.strength) return { flavor: name, evidence: STRENGTHS[rule.strength], notes };
    if (qualifies && ruledOut && !rule?.passed_over[name]) {
      return { flavor: name, evidence: STRENGTHS.proof, notes };
    }
  }
  return { flavor: null, evidence: "", notes };
}

/**
 * Shows the advice for each API that opened, and gives each one's flavor.
 * @param {Plan} plan
 * @param {Map<Api, Session>} sessions
 * @param {Board} board
 */
export function showAdvice(plan, sessions, board) {
  const all = Array.from(sessions, ([api, { adapter }]) => {
    return { api, ...advise(plan, api, adapter, board) };
  });
  const lines = all.map(({ api, flavor, evidence }) => {
    const answer = flavor
      ? ["use ", element("strong", "", flavor), `. Evidence: ${evidence}.`]
      : ["none of these flavors is shown to be right and within budget."];
    return element("p", "", `On ${API_NAMES[api]}, `, ...answer);
  });
  const notes = Array.from(new Set(all.flatMap(({ notes }) => notes)));
  byId("advice", HTMLElement).replaceChildren(...lines, ...notes.map((n) => element("p", "note", n)));
  return new Map(all.map(({ api, flavor }) => [api, flavor]));
}
