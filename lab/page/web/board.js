// Shows each flavor's verdicts as they arrive.

import { byId, element } from "./dom.js";
/** @import { Api, Flavor, Judgement, Target } from "./types.js" */
/** @typedef {Judgement & { probe: string }} Entry */

export const API_NAMES = { webgpu: "WebGPU", webgl2: "WebGL2" };

/** What a set of verdicts amounts to, the best first. Only a set of passes is a pass. */
export const STANDINGS = {
  pass: { mark: "✓", heading: "Passed every probe" },
  partial: { mark: "◐", heading: "Passed what ran, but some probes were skipped" },
  fail: { mark: "✗", heading: "Failed" },
  error: { mark: "!", heading: "Some shaders gave no answer" },
  skipped: { mark: "–", heading: "Did not run" },
};

/**
 * @param {Judgement[]} entries
 * @returns {keyof STANDINGS}
 */
export function standing(entries) {
  const seen = new Set(entries.map(({ verdict }) => verdict));
  if (seen.has("fail")) return "fail";
  if (seen.has("error")) return "error";
  if (!seen.has("pass")) return "skipped";
  return seen.has("skipped") ? "partial" : "pass";
}

/** @param {Entry[]} entries */
function tally(entries) {
  const words = { fail: "failed", error: "gave no answer", skipped: "skipped", pass: "passed" };
  const counts = Object.entries(words).flatMap(([verdict, word]) => {
    const count = entries.filter((entry) => entry.verdict === verdict).length;
    return count > 0 ? [`${count}\u00a0${word}`] : [];
  });
  return counts.join(", ");
}

/** One flavor on one target: a line that opens to a list of its probes. */
class Row {
  /** @type {Entry[]} */
  entries = [];
  #mark = element("span", "mark");
  #tally = element("span", "tally");
  #list = element("ul", "probes");

  /** @param {Target} target */
  constructor({ api, stage }) {
    const name = element("span", "target", `${API_NAMES[api]} ${stage}`);
    const summary = element("summary", "", this.#mark, name, this.#tally);
    this.view = element("details", "", summary, this.#list);
    Object.assign(this.view.dataset, { api, stage });
  }

  /** @param {Entry} entry */
  add(entry) {
    this.entries.push(entry);
    const { probe, verdict, detail } = entry;
    const parts = Object.entries({ verdict, probe, detail });
    const item = element("li", verdict, ...parts.map(([part, text]) => element("span", part, text)));
    this.#list.insertBefore(item, verdict === "pass" ? null : this.#list.querySelector(".pass"));
    this.view.className = standing(this.entries);
    this.#mark.textContent = STANDINGS[standing(this.entries)].mark;
    this.#tally.textContent = tally(this.entries);
  }
}

export class Board {
  /** @type {Map<string, { flavor: Flavor, view: HTMLElement, rows: Map<Target, Row> }>} */
  #cards = new Map();

  /** @param {Flavor[]} flavors */
  constructor(flavors) {
    for (const flavor of flavors) {
      const badge = flavor.control ? [element("span", "badge", "control: should fail")] : [];
      const title = element("h2", "", element("span", "name", flavor.name), ...badge);
      const view = element("section", "card", title, element("p", "note", flavor.description));
      this.#cards.set(flavor.name, { flavor, view, rows: new Map() });
    }
    const views = Array.from(this.#cards.values(), ({ view }) => view);
    byId("flavors", HTMLElement).replaceChildren(...views);
    byId("verdict", HTMLElement).replaceChildren();
  }

  /**
   * @param {string} flavor
   * @param {Target} target
   * @param {Entry} entry
   */
  add(flavor, target, entry) {
    const card = this.#cards.get(flavor);
    if (!card) return;
    const row = card.rows.get(target) ?? new Row(target);
    if (!card.rows.has(target)) card.view.append(row.view);
    card.rows.set(target, row);
    row.add(entry);
  }

  /**
   * Each flavor with how it stands over every target, or over those of one API.
   * @param {Api} [api]
   */
  standings(api) {
    return Array.from(this.#cards.values(), ({ flavor, rows }) => {
      const chosen = Array.from(rows).filter(([target]) => !api || target.api === api);
      const entries = chosen.flatMap(([, row]) => row.entries);
      return { flavor, standing: standing(entries) };
    });
  }

  /** Shows the verdict on the whole run. */
  conclude() {
    const all = this.standings();
    const lines = Object.entries(STANDINGS).flatMap(([kind, { mark, heading }]) => {
      const here = all.filter((one) => !one.flavor.control && one.standing === kind);
      const names = element("strong", "", here.map(({ flavor }) => flavor.name).join(", "));
      const text = element("span", "", `${heading}: `, names);
      return here.length > 0 ? [element("li", kind, element("span", "mark", mark), text)] : [];
    });
    for (const { flavor } of all.filter((one) => one.flavor.control && one.standing === "pass")) {
      const warning = `The control ${flavor.name} passed, so these probes show no lost precision.`;
      lines.push(element("li", "error", element("span", "mark", "!"), warning));
    }
    byId("verdict", HTMLElement).replaceChildren(...lines);
  }
}
