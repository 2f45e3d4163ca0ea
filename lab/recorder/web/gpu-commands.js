// Follows WebGPU's encoders. Their commands take effect when they are submitted, which is when the
// buffers hold what a draw reads.

import { markCleared } from "./frames.js";
import { holdGpuDraw } from "./gpu-draws.js";
import { canvasTextures, countCopyTo, groups, memoryOf, pipelines, viewed } from "./gpu-objects.js";
import { observe, omissions, prototypeOf, remembered } from "./hooks.js";
import { markRendered, requireContents, requirePixels } from "./pixels.js";

/** @typedef {import("./gpu-draws.js").PassState} PassState */
/** @typedef {import("./gpu-draws.js").PassTarget} PassTarget */
/** @typedef {{ state: PassState, target: PassTarget }} Pass */

/** The commands of each encoder, pass, bundle and command buffer. */
const commandLists = /** @type {WeakMap<object, ((pass: Pass) => void)[]>} */ (new WeakMap());

/** @param {object} encoder */
const commandsOf = (encoder) => remembered(commandLists, encoder, () => []);

/** @returns {PassState} */
const freshState = () => ({ groups: [], vertexBuffers: [] });

/**
 * Has each call of some methods put off until its commands are submitted.
 * @param {string} className
 * @param {Record<string, (args: any[], result: any) => (pass: Pass) => void>} commands
 */
function encode(className, commands) {
  for (const [name, command] of Object.entries(commands)) {
    observe(prototypeOf(className), {
      [name]: (encoder, args, result) => commandsOf(encoder).push(command(args, result)),
    });
  }
}

/**
 * Notes that a shader may write to a group's storage buffers, from what it reads in its textures.
 * @param {GPUBindGroup} group
 */
function markWritten(group) {
  for (const { resource } of groups.get(group)?.entries ?? []) {
    if (resource.buffer?.usage & GPUBufferUsage.STORAGE) memoryOf(resource.buffer).isStale = true;
    requireContents(viewed(resource)?.texture);
  }
}

/** @param {GPURenderPassDescriptor} descriptor */
function targetOfPass({ colorAttachments, depthStencilAttachment }) {
  const colors = [...colorAttachments].flatMap((one) => [one?.view, one?.resolveTarget]);
  const attached = [...colors, depthStencilAttachment?.view].flatMap((view) => viewed(view) ?? []);
  for (const { texture } of attached) markRendered(texture);
  const [width, height] = attached[0]?.size ?? [0, 0];
  const offscreen = !attached.some(({ texture }) => canvasTextures.has(texture));
  return {
    offscreen,
    surface: attached[0]?.texture ?? {},
    viewport: { x: 0, y: 0, width, height },
  };
}

/** @type {Parameters<typeof encode>[1]} */
const DRAWING = {
  setPipeline:
    ([pipeline]) =>
    ({ state }) =>
      (state.pipeline = pipeline),
  setBindGroup([index, group, given = [], start = 0, length = Infinity]) {
    const offsets = [...given].slice(start, start + length);
    return ({ state }) => (state.groups[index] = { group, offsets });
  },
  setVertexBuffer:
    ([slot, buffer, offset, size]) =>
    ({ state }) => {
      state.vertexBuffers[slot] = [buffer, offset, size];
    },
  setIndexBuffer:
    ([buffer, format, offset, size]) =>
    ({ state }) => {
      state.indexBuffer = [buffer, format, offset, size];
    },
  setImmediates:
    () =>
    ({ state }) =>
      (state.hasImmediates = true),
};
for (const method of ["draw", "drawIndexed", "drawIndirect", "drawIndexedIndirect"]) {
  DRAWING[method] =
    (args) =>
    ({ state, target }) => {
      holdGpuDraw(state, target, method, args);
      const text = pipelines.get(state.pipeline ?? {})?.recorded.fragment?.text;
      if (!text?.includes("read_write")) return;
      state.groups.forEach(({ group }) => markWritten(group));
      requirePixels();
    };
}
for (const method of ["multiDrawIndirect", "multiDrawIndexedIndirect"]) {
  DRAWING[method] = () => () => omissions.add(`The draws of \`${method}\` are not recorded`);
}

encode("GPURenderBundleEncoder", DRAWING);
encode("GPURenderPassEncoder", {
  ...DRAWING,
  setViewport:
    ([x, y, width, height]) =>
    (pass) => {
      pass.target = { ...pass.target, viewport: { x, y, width, height } };
    },
  executeBundles([given]) {
    const bundles = [...given];
    return (pass) => {
      for (const bundle of bundles) run(bundle, pass.target);
      pass.state = freshState();
    };
  },
});
encode("GPUComputePassEncoder", {
  setBindGroup:
    ([, group]) =>
    () =>
      markWritten(group),
});

const NOWHERE = { offscreen: true, surface: {}, viewport: { x: 0, y: 0, width: 0, height: 0 } };

/**
 * @param {object} encoded
 * @param {PassTarget} [target]
 */
function run(encoded, target = NOWHERE) {
  const pass = { state: freshState(), target };
  for (const command of commandsOf(encoded)) command(pass);
}

encode("GPUCommandEncoder", {
  beginRenderPass([descriptor], pass) {
    const target = targetOfPass(descriptor);
    const { colorAttachments, depthStencilAttachment } = descriptor;
    const load = [...colorAttachments].find(Boolean)?.loadOp ?? depthStencilAttachment?.depthLoadOp;
    return () => {
      if (load === "clear") markCleared(target.surface);
      run(pass, target);
    };
  },
  beginComputePass: (_, pass) => () => run(pass),
  copyBufferToBuffer: (args) => () => {
    // The short form has no offsets.
    const long = args[1] instanceof GPUBuffer ? [args[0], 0, args[1], 0, args[2]] : args;
    const [source, start, destination, offset, size = Infinity] = long;
    if (destination.usage & GPUBufferUsage.MAP_READ) return;
    memoryOf(destination).isStale ||= memoryOf(source).isStale;
    memoryOf(destination).write(offset, memoryOf(source).bytes.subarray(start, start + size));
  },
  clearBuffer:
    ([buffer, offset = 0, size = buffer.size - offset]) =>
    () => {
      memoryOf(buffer).write(offset, new Uint8Array(size));
    },
  copyTextureToBuffer:
    ([{ texture }, { buffer }]) =>
    () => {
      requireContents(texture);
      memoryOf(buffer).isStale = true;
    },
  resolveQuerySet:
    ([, , , buffer]) =>
    () =>
      (memoryOf(buffer).isStale = true),
  copyBufferToTexture:
    ([, { texture }]) =>
    () =>
      countCopyTo(texture),
  copyTextureToTexture:
    ([, { texture }]) =>
    () => {
      markRendered(texture);
      countCopyTo(texture);
    },
});

for (const className of ["GPUCommandEncoder", "GPURenderBundleEncoder"]) {
  observe(prototypeOf(className), {
    finish: (encoder, _, finished) => commandLists.set(finished, commandsOf(encoder)),
  });
}
observe(prototypeOf("GPUQueue"), {
  submit(_, [buffers]) {
    for (const buffer of buffers) run(buffer);
  },
});
