// Restores the arrays that a page holds as their XOR with a guess. `src/arrays.rs` says why.

/** @import { Guess } from "./types.js" */

const ITEM_BYTES = 8;

/** @type {Record<Exclude<Guess["formula"], "copy">, (a: number, b: number) => number>} */
const FORMULAS = {
  binary64: (a) => a,
  sum: (a, b) => a + b,
  difference: (a, b) => a - b,
  product: (a, b) => a * b,
  quotient: (a, b) => a / b,
};

/**
 * @param {ArrayBuffer} arrays
 * @param {Guess[]} guesses
 */
export function restore(arrays, guesses) {
  const [words, floats] = [new Uint32Array(arrays), new Float32Array(arrays)];
  const guessed = new Uint32Array(2);
  const double = new Float64Array(guessed.buffer);
  for (const { span: [start, end], source, formula } of guesses) {
    for (let index = 0; index < Math.floor((end - start) / ITEM_BYTES); index++) {
      const from = (source.start + index * source.stride) / words.BYTES_PER_ELEMENT;
      if (formula === "copy") {
        [guessed[0], guessed[1]] = [words[from], words[from + 1]];
      } else {
        const [a, b] = [floats[from] + floats[from + 1], floats[from + 2] + floats[from + 3]];
        const value = FORMULAS[formula](a, b);
        double[0] = Number.isNaN(value) ? 0 : value;
        if (formula === "binary64") guessed.reverse();
      }
      const to = (start + index * ITEM_BYTES) / words.BYTES_PER_ELEMENT;
      words[to] ^= guessed[0];
      words[to + 1] ^= guessed[1];
    }
  }
}
