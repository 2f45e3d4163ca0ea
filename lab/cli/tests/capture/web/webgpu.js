// Pages that use WebGPU's ways of giving a shader its inputs.

import { NOISE, report } from "./common.js";

const adapter = /** @type {GPUAdapter} */ (await navigator.gpu.requestAdapter());
const device = await adapter.requestDevice();
device.onuncapturederror = (/** @type {any} */ { error }) => reportError(new Error(error.message));
const { COPY_DST, INDEX, INDIRECT, MAP_READ, STORAGE, UNIFORM, VERTEX } = GPUBufferUsage;

/**
 * A buffer that is filled while it is mapped.
 * @param {number} usage
 * @param {ArrayBufferView} data
 */
function mapped(usage, data) {
  const buffer = device.createBuffer({ size: data.byteLength, usage, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(data.buffer));
  buffer.unmap();
  return buffer;
}

/**
 * @param {string} label
 * @param {string} code
 * @param {object} vertex
 * @param {GPUTextureFormat} format
 * @param {GPUPipelineLayout | "auto"} layout
 */
function points(label, code, vertex, format = "rgba8unorm", layout = "auto") {
  const paint = code.includes("@fragment")
    ? ""
    : "@fragment fn paint() -> @location(0) vec4f { return vec4f(); }";
  const module = device.createShaderModule({ label, code: code + paint });
  const fragment = { module, targets: [{ format }] };
  return device.createRenderPipeline({
    layout,
    vertex: { module, ...vertex },
    fragment,
    primitive: { topology: "point-list" },
  });
}

function canvasTexture() {
  const context = /** @type {GPUCanvasContext} */ (
    new OffscreenCanvas(40, 30).getContext("webgpu")
  );
  context.configure({ device, format: "rgba8unorm" });
  return context.getCurrentTexture();
}

/** @type {(encoder: GPUCommandEncoder, texture?: GPUTexture) => GPURenderPassEncoder} */
const begin = (encoder, texture = canvasTexture()) =>
  encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });

/** @type {(location: number, stepMode?: GPUVertexStepMode) => GPUVertexBufferLayout} */
const floats = (shaderLocation, stepMode) => ({
  ...{ arrayStride: 4, stepMode },
  attributes: [{ shaderLocation, offset: 0, format: "float32" }],
});

/** One pipeline for each kind of format of an attribute. */
export async function formats() {
  const names = `uint8x2 sint8x4 unorm8x4 snorm8x2 uint16x4 sint16x2 unorm16x2 snorm16x4 float16x4
    float32x3 uint32 sint32x3 unorm10-10-10-2 unorm8x4-bgra`.split(/\s+/);
  const noise = mapped(VERTEX, NOISE);
  for (const format of names) {
    const vector = format.startsWith("uint")
      ? "vec4u"
      : format.startsWith("sint")
        ? "vec4i"
        : "vec4f";
    const code = `// ${format}
      struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) bits: vec4u }
      @vertex fn place(@location(3) a: ${vector}) -> Out { return Out(vec4f(0, 0, 0, 1), bitcast<vec4u>(a)); }
      @fragment fn paint(given: Out) -> @location(0) vec4u { return given.bits; }`;
    const buffers = [{ arrayStride: 16, attributes: [{ shaderLocation: 3, offset: 4, format }] }];
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const texture = device.createTexture({ size: [1, 1], format: "rgba32uint", usage });
    const encoder = device.createCommandEncoder();
    const pass = begin(encoder, texture);
    pass.setPipeline(points(format, code, { buffers }, "rgba32uint"));
    pass.setVertexBuffer(0, noise, 8);
    pass.draw(1, 1, 2);
    pass.end();
    const buffer = device.createBuffer({ size: 16, usage: COPY_DST | MAP_READ });
    encoder.copyTextureToBuffer({ texture }, { buffer }, [1, 1]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    await report(format, new Uint32Array(buffer.getMappedRange()));
  }
}

/** A bundle with a dynamic offset, an override and a texture, and an indirect draw that a compute pass prepares. */
export async function commands() {
  const visibility = GPUShaderStage.VERTEX;
  const groupLayout = device.createBindGroupLayout({
    entries: [
      { binding: 2, visibility, buffer: { hasDynamicOffset: true } },
      { binding: 0, visibility, texture: { sampleType: "uint" } },
    ],
  });
  const bundled = points(
    "bundled",
    `override scale = 1.0; struct View { eye: vec2f }
     @group(0) @binding(2) var<uniform> view: View; @group(0) @binding(0) var fence: texture_2d<u32>;
     @vertex fn place(@location(0) a: f32, @location(1) b: f32, @builtin(instance_index) i: u32) -> @builtin(position) vec4f {
       return vec4f(view.eye * scale, a + b, f32(textureLoad(fence, vec2u(), 0).x + i));
     }`,
    { buffers: [floats(0), floats(1, "instance")], constants: { scale: 3 } },
    "rgba8unorm",
    device.createPipelineLayout({ bindGroupLayouts: [groupLayout] }),
  );
  const view = device.createBuffer({ size: 1024, usage: UNIFORM | COPY_DST });
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: [1, 1], format: "rg32uint", usage });
  device.queue.writeTexture({ texture }, Uint32Array.of(8, 9), {}, [1, 1]);
  const entries = [
    { binding: 2, resource: { buffer: view, offset: 256, size: 16 } },
    { binding: 0, resource: texture.createView() },
  ];
  const bundle = device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] });
  bundle.setPipeline(bundled);
  bundle.setBindGroup(0, device.createBindGroup({ layout: groupLayout, entries }), [256]);
  bundle.setVertexBuffer(0, mapped(VERTEX, Float32Array.of(10, 11, 12, 13)));
  bundle.setVertexBuffer(1, mapped(VERTEX, Float32Array.of(20, 21, 22)));
  bundle.setIndexBuffer(mapped(INDEX, Uint16Array.of(0, 0, 2, 0)), "uint16", 2);
  bundle.drawIndexed(1, 1, 1, 1, 2);

  const prepared = device.createBuffer({ size: 32, usage: STORAGE | INDIRECT | VERTEX });
  const code = `@group(0) @binding(0) var<storage, read_write> words: array<u32, 8>;
    @compute @workgroup_size(1) fn prepare() { words = array(1, 1, 5, 0, 0, bitcast<u32>(2.5f), 0, 0); }`;
  const module = device.createShaderModule({ label: "prepare", code });
  const prepare = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const encoder = device.createCommandEncoder();
  const compute = encoder.beginComputePass();
  compute.setPipeline(prepare);
  const storage = [{ binding: 0, resource: { buffer: prepared } }];
  compute.setBindGroup(
    0,
    device.createBindGroup({ layout: prepare.getBindGroupLayout(0), entries: storage }),
  );
  compute.dispatchWorkgroups(1);
  compute.end();

  const pass = begin(encoder);
  pass.setViewport(1, 2, 20, 10, 0, 1);
  pass.executeBundles([bundle.finish()]);
  const plain =
    "@vertex fn place(@location(0) a: f32) -> @builtin(position) vec4f { return vec4f(a); }";
  pass.setPipeline(points("indirect", plain, { buffers: [floats(0)] }));
  pass.setVertexBuffer(0, prepared);
  pass.drawIndirect(prepared, 0);
  pass.end();
  // A draw reads what is there when it is submitted, not when it is encoded or at the end.
  device.queue.writeBuffer(view, 512, Float32Array.of(9, 0.5, -1.5, 9), 1, 2);
  device.queue.submit([encoder.finish()]);
  device.queue.writeBuffer(view, 512, Float32Array.of(7, 7));
}

/** Points on a long line, of which the screen shows numbers 70,001 to 70,009: as vertices, and as instances. */
export function crowd() {
  const line = mapped(
    VERTEX,
    Float32Array.from({ length: 100000 }, (_, at) => at),
  );
  const eye = [{ binding: 0, resource: { buffer: mapped(UNIFORM, Float32Array.of(70005)) } }];
  const encoder = device.createCommandEncoder();
  const pass = begin(encoder);
  for (const step of /** @type {const} */ (["vertex", "instance"])) {
    const label = step === "vertex" ? "vertices" : "instances";
    const code = `// ${label}
      @group(0) @binding(0) var<uniform> eye: f32;
      @vertex fn place(@location(0) a: f32) -> @builtin(position) vec4f { return vec4f(a - eye, 0, 0, 4.5); }`;
    const pipeline = points(label, code, { buffers: [floats(0, step)] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: eye }),
    );
    pass.setVertexBuffer(0, line);
    if (step === "vertex") pass.draw(100000);
    else pass.draw(1, 100000);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
}
