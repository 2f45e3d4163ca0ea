// What a page asks about the user's own code, as the engine's `src/page/own/` writes it.

import type { Judgement, Result, Words } from "./types.js";

export interface Survey {
  path: string;
  is_capture: boolean;
  questions: Question[];
}

export interface Location {
  file: string;
  line: number;
}

/** One function, or one vertex shader. */
export interface Question {
  name: string;
  location: Location | null;
  /** The harms that the audit says a compiler may do to it. */
  predictions: { location: Location | null; message: string }[];
  /** The parts of it that the page cannot answer. */
  gaps: string[];
  asks: { calls: Calls } | { draws: Draws } | { nothing: string };
}

/** A number, the name of one that is not finite, or a vector of those. */
export type Shown = number | string | (number | string)[];

export interface Calls {
  /** The names of the arguments, and then of the uniforms. */
  inputs: string[];
  /** Those on which the predicted harm depends. */
  suspects: string[];
  outputs: Output[];
  /** The words of one call's output. */
  stride: number;
  batches: {
    job: string;
    uniforms: Shown[];
    cases: { arguments: Shown[]; right: number[]; margins: (number | null)[] }[];
  }[];
}

/** One scalar result, or the sum of a high and a low word. */
export interface Output {
  name: string;
  number: "float" | "signed" | "unsigned";
  words: number[];
}

/** A result that is outside its margin. */
export interface Loss {
  input: [name: string, value: Shown][];
  output: string;
  right: string;
  got: string;
}

export interface Draws {
  /** The most pixels that a vertex may move. */
  threshold: number;
  draws: Draw[];
}

export interface Draw {
  number: number;
  job: string;
  /** The words of one vertex's output. The first four are its position. */
  stride: number;
  positions: Positions;
}

export interface Positions {
  viewport: Pixel;
  /** The depth of the near plane. */
  near: number;
  /** The bits of each vertex's position in clip space. */
  right: number[][];
}

export type Pixel = [x: number, y: number];

/** What became of one vertex. */
export interface Movement {
  vertex: number;
  effect: "moves" | "vanishes" | "appears" | "not-a-number";
  pixels: number;
  right: Pixel | null;
  got: Pixel | null;
}

/** What one API and stage made of one question. */
export interface Answer extends Judgement {
  loss?: Loss;
  /** The draw in which a vertex moved furthest. */
  moved?: { draw: Draw; movements: Movement[]; worst: Movement; threshold: number };
}

/** Gives what one API and stage answered to the job with a digest. */
export type Lookup = (job: string) => Result<Words>;
