//! A page's arrays of numbers, end to end. `web/arrays.js` is the other end.
//!
//! Random operands do not compress, but most other arrays follow from them nearly or wholly. Such an
//! array is stored as its XOR with a guess that the page can repeat: mostly zeros, for gzip. The
//! page gets the same bytes back however poor the guess is.

use std::collections::HashMap;

use serde::Serialize;

/// The bytes of a double, or of a pair of floats. Arrays start at multiples of it.
const ITEM: usize = 8;
/// The items by which a guess is chosen. A shorter array is not worth one.
const SAMPLES: usize = 128;

/// The start and the end of an array among a page's bytes.
pub(crate) type Span = [usize; 2];

/// Where some items are among a page's bytes.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Source {
    pub(crate) start: usize,
    pub(crate) stride: usize,
}

/// What is made of each item of a source, or of the two pairs of floats that start there.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Formula {
    Copy,
    /// The first pair's value, as a kernel takes a double: upper word first.
    Binary64,
    Sum,
    Difference,
    Product,
    Quotient,
}

/// An array that is stored as its XOR with a formula of earlier bytes.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Guess {
    span: Span,
    source: Source,
    formula: Formula,
}

/// Each distinct array once: flavors share inputs, and most share tolerances.
#[derive(Default)]
pub(crate) struct Arrays {
    items: Vec<u64>,
    spans: HashMap<Vec<u8>, Span>,
    /// The arrays of each length, in order.
    by_length: HashMap<usize, Vec<Source>>,
    /// In the order in which the page must undo them.
    pub(crate) guesses: Vec<Guess>,
}

impl Arrays {
    /// Adds an array. `operands` are two pairs for each of its items, which may have been its source.
    pub(crate) fn add(&mut self, mut array: Vec<u8>, operands: Option<Source>) -> Span {
        let length = array.len();
        if let Some(span) = self.spans.get(&array) {
            return *span;
        }
        let start = self.items.len() * ITEM;
        let span = [start, start + length];
        self.spans.insert(array.clone(), span);
        array.resize(length.next_multiple_of(ITEM), 0);
        self.items.extend(array.as_chunks().0.iter().map(|item| u64::from_le_bytes(*item)));
        if length >= SAMPLES * ITEM {
            self.guesses.extend(self.best_guess(span, operands));
            self.by_length.entry(length).or_default().push(Source { start, stride: ITEM });
        }
        span
    }

    /// The bytes that the page holds.
    pub(crate) fn stored(&self) -> Vec<u8> {
        let mut stored = self.items.clone();
        for guess in &self.guesses {
            let [start, end] = guess.span.map(|bytes| bytes / ITEM);
            for (index, item) in stored[start..end].iter_mut().enumerate() {
                *item ^= self.guessed(guess, index);
            }
        }
        stored.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    fn best_guess(&self, span: Span, operands: Option<Source>) -> Option<Guess> {
        use Formula::*;
        let own = &self.items[span[0] / ITEM..span[1] / ITEM];
        // The bytes of a sample that some guess gets wrong.
        let misses = |guessed: &dyn Fn(usize) -> u64| -> usize {
            let sample = (1..own.len()).step_by(own.len() / SAMPLES);
            let bytes = sample.flat_map(|index| (own[index] ^ guessed(index)).to_le_bytes());
            bytes.filter(|byte| *byte != 0).count()
        };
        let with = |source| move |formula| Guess { span, source, formula };
        let alike = self.by_length.get(&(span[1] - span[0])).into_iter().flatten();
        let guesses = alike.flat_map(|source| [Copy, Binary64].map(with(*source))).chain(
            operands.into_iter().flat_map(|it| [Sum, Difference, Product, Quotient].map(with(it))),
        );
        let scored = guesses.map(|guess| (misses(&|index| self.guessed(&guess, index)), guess));
        let (least, best) = scored.min_by_key(|(misses, _)| *misses)?;
        // gzip does well enough with an array that repeats itself.
        (2 * least < misses(&|index| own[index - 1])).then_some(best)
    }

    fn guessed(&self, Guess { source, formula, .. }: &Guess, index: usize) -> u64 {
        let at = (source.start + index * source.stride) / ITEM;
        let [a, b] = [at, at + 1].map(|at| pair_value(self.items[at]));
        // A NaN's bits differ from one processor to the next.
        let bits = |value: f64| if value.is_nan() { 0 } else { value.to_bits() };
        match formula {
            Formula::Copy => self.items[at],
            Formula::Binary64 => bits(a).rotate_left(32),
            Formula::Sum => bits(a + b),
            Formula::Difference => bits(a - b),
            Formula::Product => bits(a * b),
            Formula::Quotient => bits(a / b),
        }
    }
}

fn pair_value(item: u64) -> f64 {
    f64::from(f32::from_bits(item as u32)) + f64::from(f32::from_bits((item >> 32) as u32))
}
