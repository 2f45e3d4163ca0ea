/** The type of a shader's value: its components' type, and how many there are. */
interface ValueType {
  scalar: "float" | "int" | "uint" | "bool";
  columns: number;
  rows: number;
}

/** How a buffer holds one vertex's components. */
interface VertexFormat {
  /** The width of a component, or of all four where they are packed as 10, 10, 10 and 2. */
  bits: number;
  count: number;
  encoding: "float" | "uint" | "sint" | "unorm" | "snorm";
  packing?: "10-10-10-2" | "bgra";
}

/** An attribute's place in a buffer. A divisor of 0 steps with the vertex. */
interface VertexStream {
  bytes: Uint8Array;
  offset: number;
  stride: number;
  divisor: number;
  format: VertexFormat;
}

/** A vertex shader's input. Each column comes from a buffer, or is four constant words. */
interface VertexInput {
  key: string;
  type: ValueType;
  columns: (VertexStream | Uint32Array)[];
}

/** The vertices of a draw. */
interface Geometry {
  inputs: VertexInput[];
  count: number;
  instances: number;
  firstInstance: number;
  /** The vertex at a place in the draw, unless its index restarts a strip or is past the buffer. */
  vertexAt(place: number): number | undefined;
}

/** A texture as capture.json has it. */
interface RecordedTexture {
  size: number[];
  texels: "rgba8unorm" | "rgba32float" | "rgba32sint" | "rgba32uint";
  words: Uint32Array;
}

/** What the lab found in a program's text. */
interface ProgramNeeds {
  /** The names, or WGSL bindings, that the vertex stage reaches. Null if the lab cannot tell. */
  vertex: string[] | null;
  /** How many bytes of each WGSL buffer any stage reaches. Null if the lab cannot tell. */
  bufferBytes: Record<string, number> | null;
  /** What GLSL calls each uniform block that has a name of its own. */
  instances: Record<string, string>;
}

/** All that a draw read. The fields before `geometry` are as capture.json has them. */
interface DrawInputs {
  missing: string[];
  uniforms?: Record<string, string>;
  buffers?: Record<string, string>;
  textures: Record<string, RecordedTexture>;
  samplers: Record<string, { filter: string; wrap: string[] }>;
  geometry: Geometry;
  /** Some places in the draw that are on the screen, each as `instance * count + place`. */
  findVisible(most: number): Promise<number[]>;
}

/** A draw, held cheaply until it is known to be in the last frame. */
interface HeldDraw {
  topology: string;
  offscreen: boolean;
  viewport: { x: number; y: number; width: number; height: number };
  /** What it draws into: a context, a framebuffer or a texture. */
  surface: object;
  /** Its vertices times its instances, or 1 where only the GPU knows. */
  size: number;
  inputs(needs: ProgramNeeds): Promise<DrawInputs>;
}

/** One stage of a program. */
interface RecordedStage {
  text: string;
  label?: string;
  entry_point?: string;
  overrides?: Record<string, number>;
}

/** A WebGL program or a WebGPU pipeline. */
interface RecordedProgram {
  api: "webgl1" | "webgl2" | "webgpu";
  vertex?: RecordedStage;
  fragment?: RecordedStage;
  compute?: RecordedStage;
  /** Waits for the browser's compiler, and tells whether it took the program. */
  isValid(): boolean | Promise<boolean>;
}

/** What the lab tells the recorder. */
declare const recorderOptions: {
  gpu: string | null;
  draws: number;
  vertices: number;
  rasterize: boolean;
};

/** Sends the lab a word. DevTools defines it. */
declare function fp64LabSignal(word: string): void;
