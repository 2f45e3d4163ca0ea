// Stands between a page and the browser's methods, without changing what they do.

/** What the page did that is not recorded. @type {Set<string>} */
export const omissions = new Set();

/** Methods that change a texture or a buffer on the GPU. @type {[any, string][]} */
const mutators = [];
export let isStopped = false;

/**
 * Puts a function in a method's place. It is given the object, the arguments and the method.
 * @param {any} owner A prototype or an extension. The browser may lack it, or the method.
 * @param {string} name
 * @param {(self: any, args: any[], call: (...args: any[]) => any) => any} standIn
 */
export function replace(owner, name, standIn) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = function (/** @type {any[]} */ ...args) {
    return standIn(this, args, original.bind(this));
  };
}

/**
 * Does some of the recorder's work. A fault in it must not break the page, nor pass unseen.
 * @param {string} name The method that is being recorded.
 * @param {() => void} work
 */
export function guarded(name, work) {
  try {
    if (!isStopped) work();
  } catch {
    omissions.add(`A call of \`${name}\` could not be recorded, so values may be out of date`);
  }
}

/**
 * Has an observer told of each call of some methods, once the call has returned.
 * @param {any} owner
 * @param {Record<string, (self: any, args: any[], result: any) => void>} observers
 */
export function observe(owner, observers) {
  for (const [name, observer] of Object.entries(observers)) {
    replace(owner, name, (self, args, call) => {
      const result = call(...args);
      guarded(name, () => observer(self, args, result));
      return result;
    });
  }
}

/**
 * The prototype of one of the browser's classes, if this page or worker has that class.
 * @param {string} name
 * @returns {any}
 */
export const prototypeOf = (name) => Reflect.get(globalThis, name)?.prototype;

/**
 * Names the methods that will do nothing once recording stops.
 * @param {any} owner
 * @param {RegExp} names
 */
export function disableOnStop(owner, names) {
  for (const name of Object.keys(owner ?? {})) if (names.test(name)) mutators.push([owner, name]);
}

/** Ends the recording, and keeps the page from changing what is still to be read back. */
export function stop() {
  isStopped = true;
  for (const [owner, name] of mutators) owner[name] = () => {};
}

/**
 * What a map has for a key. It is made on first use.
 * @template K, V
 * @param {{ get(key: K): V | undefined, set(key: K, value: V): unknown }} map
 * @param {K} key
 * @param {() => V} make
 */
export function remembered(map, key, make) {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
