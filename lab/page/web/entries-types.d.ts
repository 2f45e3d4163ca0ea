// An entry point's pipeline, as `src/entry.rs` describes it in WebGPU's own terms.

import type { Stage } from "./types.js";

export interface DeviceJob {
  source: string;
  entryPoint: string;
  stage: Stage;
  constants: Record<string, number>;
  /** The WGSL of a draw's other stage. */
  partner: string;
  /** The one with no `entry` is the shader's `var<immediate>`. */
  bindings: {
    entry?: Omit<GPUBindGroupLayoutEntry, "visibility">;
    texture?: TextureForm;
    sampler?: GPUSamplerDescriptor;
  }[];
  immediateSize: number;
  vertexBuffers: GPUVertexBufferLayout[];
  verticesPerDraw: number;
  /** The one with no location holds the depths. */
  targets: { location: number | null; texture: TextureForm }[];
  runs: Run[];
  readbackBytes: number;
}

export interface TextureForm {
  format: GPUTextureFormat;
  dimension: GPUTextureDimension;
  textureBindingViewDimension: GPUTextureViewDimension;
  /** Each mip level's size, and where it lies in the texture's bytes. */
  levels: (GPUTexelCopyBufferLayout & { size: number[] })[];
}

/** One dispatch or render pass. */
export interface Run {
  bindings: Memory[];
  targets: Memory[];
  /** The vertex buffer of each draw, as base64. */
  draws: string[];
  workgroups: [number, number, number];
}

/** What a buffer or a texture starts with, as base64, and where it is copied to at the end. */
export interface Memory {
  bytes: string;
  readAt: { offset: number; bytesPerRow: number } | null;
}
