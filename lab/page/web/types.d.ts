// The shapes that cross between the page and the Rust crate beside it.

import type { Survey } from "./survey-types.js";

export type Api = "webgpu" | "webgl2";
export type Stage = "compute" | "fragment" | "vertex";
export type Words = Uint32Array<ArrayBuffer>;

/** Why a shader gave no words. */
export type Fault = { Unsupported: string } | { TimedOut: number } | { Failed: string };
export type Result<Value> = { Ok: Value } | { Err: Fault };

/** How kernels lay out their words. */
export interface Layout {
  inputBinding: number;
  outputBinding: number;
  workgroupSize: number;
  texelWords: number;
  textureWidth: number;
  unwritten: number;
}

export interface Resource {
  binding: number;
  kind: "Uniform" | "Storage" | "FloatTexel" | "UintTexel";
  words: number[];
}

/** A kernel in one API's language, with its body in one stage. */
export interface Shader {
  stage: Stage;
  /** A whole WGSL module, or the GLSL of that stage alone. */
  source: string;
  /** In GLSL, the shader of the other stage. */
  partner: string;
  /** In WGSL, each stage's function. */
  entryPoints: Record<Stage, string>;
  /** In GLSL, the binding number of each block and sampler. */
  bindings: Record<string, number>;
  resources: Resource[];
  inputTexels: number;
  outputTexels: number;
  outputWords: number;
  /** Runs before the one that counts, since a driver may recompile a shader that is in use. */
  warmUpRuns: number;
  /**
   * It is the user's own, so it may be slow to compile, and the next job may have the same source.
   * The page waits for it without blocking, and keeps it compiled.
   */
  isOwn?: boolean;
}

/** A shader whose source is left empty. It has the numbers of some of the plan's paragraphs instead. */
export interface PlannedShader extends Shader {
  paragraphs: number[];
}

/** An adapter in the browser's own words, any of which it may leave empty. */
export interface Adapter {
  vendor: string;
  architecture: string;
  description: string;
  driver: string;
  software: boolean;
}

/** One open WebGPU device or WebGL2 context. */
export interface Device {
  adapter: Adapter;
  /** Gives `use` a function from input texels to output texels, and frees the shader afterwards. */
  withShader<Value>(shader: Shader, use: (run: Execute) => Promise<Value>): Promise<Value>;
  isLost(): Promise<boolean>;
  close(): void;
}
export type Execute = (input: Words, lanes: number) => Promise<Words>;

/** Where an array lies among the page's bytes. */
export type Span = [start: number, end: number];

/** An array that is stored as its XOR with a formula of earlier bytes. */
export interface Guess {
  span: Span;
  source: { start: number; stride: number };
  formula: "copy" | "binary64" | "sum" | "difference" | "product" | "quotient";
}

/** One probe of one flavor: some lanes of a job, and what their results must be. */
export interface Check {
  flavor: string;
  probe: string;
  firstLane: number;
  format: "double-single" | "binary64";
  expected: Span;
  tails: Span;
  /** What each error is measured against, or 0 where that is the expected value. */
  scales: Span;
  /** The upper word of each tolerance as a share of its scale. */
  tolerances: Span;
  highTerms: Span;
  positiveZero: boolean;
  overlap: [share: number, least: number];
}

export interface Job {
  digest: string;
  input: Span;
  /** Why it could trip a watchdog, if it could. */
  overBudget: string | null;
  shaders: Partial<Record<Api, Partial<Record<Stage, Result<PlannedShader>>>>>;
  checks: Check[];
}

export interface Flavor {
  name: string;
  description: string;
  control: boolean;
}

export interface Plan {
  /** The start of a saved file, which says what was tested. */
  header: { survey?: Survey };
  /** Seconds that one shader may take. */
  timeLimit: number;
  flavors: Flavor[];
  routes: [Api, Stage][];
  jobs: Job[];
  benchmarks: Benchmark[];
  paragraphs: string[];
  guesses: Guess[];
  decision: Decision;
  /** It was not narrowed to some of the probes. */
  hasEveryProbe: boolean;
  /** The job's output word that is `right` where a fence from a texture holds. */
  texelFence: { name: string; job: string; word: number; right: number; flavors: string[] } | null;
}

/** One operation of one flavor on one API, in a loop. */
export interface Benchmark {
  api: Api;
  shader: Result<PlannedShader>;
  input: Span;
  /** The input word that holds a lane's number of rounds. */
  roundsWord: number;
  /** Operations in each round. */
  steps: number;
  check: Check;
}

export interface Timing extends Judgement {
  api: Api;
  op: string;
  flavor: string;
  picoseconds?: number;
  /** The slowest run less the quickest, as a share of the median. */
  spread?: number;
}

/** Values, each with lower-case words that give it away. */
export type Clues = [value: string, words: string[]][];

/** What `fp64-lab recommend --export` writes. */
export interface Decision {
  vendors: Clues;
  backends: Clues;
  stacks: Clues;
  /** The cheapest first. */
  candidates: { name: string; proved: boolean; conditional: boolean; backends: string[] }[];
  rules: {
    when: { device?: string; vendor?: string; backend?: string; stack?: string };
    flavor: string | null;
    strength: "device" | "vendor" | "stand-in" | "proof" | null;
    passed_over: Record<string, string>;
    notes: string[];
  }[];
}

/** A device in its own words. */
export interface Query {
  vendor?: string;
  renderer?: string;
  userAgent?: string;
  backend?: string;
  stack?: string;
}

export interface Advice {
  flavor: string | null;
  evidence: string;
  notes: string[];
}

/** One API and stage that this browser has. */
export interface Target {
  api: Api;
  stage: Stage;
  adapter: Adapter;
}

export interface Judgement {
  verdict: "pass" | "fail" | "error" | "skipped";
  /** Bits kept in the worst case, if any was judged. */
  bits?: number;
  judged?: number;
  failed?: number;
  detail: string;
}
