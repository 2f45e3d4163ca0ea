const SHADER = ``;

/**
 * Whether the device computes this flavor rightly in the compute, vertex and fragment stages.
 * Any error is a no.
 * @param {GPUDevice} device
 * @returns {Promise<boolean>}
 */
export async function fusedHolds(device) {
  device.pushErrorScope("validation");
  const verdicts = runStartupTest(device).catch(() => []);
  const error = device.popErrorScope().catch(() => true);
  const [computed, drawn] = await verdicts;
  return !(await error) && computed === 1 && drawn === 1;
}

/**
 * The compute stage's verdict, and that of the vertex and fragment stages together.
 * @param {GPUDevice} device
 */
async function runStartupTest(device) {
  const texel = (/** @type {GPUTextureFormat} */ format, /** @type {number} */ usage) =>
    device.createTexture({ size: [1, 1], format, usage });
  const buffer = (/** @type {number} */ usage) => device.createBuffer({ size: 8, usage });
  const fence = texel("rgba32uint", GPUTextureUsage.TEXTURE_BINDING);
  const target = texel("r32uint", GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC);
  const verdict = buffer(GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC);
  const readback = buffer(GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
  try {
    const module = device.createShaderModule({ code: SHADER });
    const compute = device.createComputePipeline({ layout: "auto", compute: { module } });
    const render = device.createRenderPipeline({
      layout: "auto",
      vertex: { module },
      fragment: { module, targets: [{ format: "r32uint" }] },
    });
    const group = (
      /** @type {GPUPipelineBase} */ pipeline,
      /** @type {GPUBindingResource[]} */ resources,
    ) =>
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: resources.map((resource, binding) => ({ binding, resource })),
      });

    const encoder = device.createCommandEncoder();
    const computing = encoder.beginComputePass();
    computing.setPipeline(compute);
    computing.setBindGroup(0, group(compute, [fence.createView(), { buffer: verdict }]));
    computing.dispatchWorkgroups(1);
    computing.end();
    const drawing = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
    });
    drawing.setPipeline(render);
    drawing.setBindGroup(0, group(render, [fence.createView()]));
    drawing.draw(3);
    drawing.end();
    encoder.copyBufferToBuffer(verdict, 0, readback, 0, 4);
    encoder.copyTextureToBuffer({ texture: target }, { buffer: readback, offset: 4 }, [1, 1]);
    device.queue.submit([encoder.finish()]);

    await readback.mapAsync(GPUMapMode.READ);
    return Array.from(new Uint32Array(readback.getMappedRange()));
  } finally {
    for (const resource of [fence, target, verdict, readback]) resource.destroy();
  }
}
