//! Random choices that do not depend on the machine.

use std::cell::RefCell;

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// A seeded stream of choices.
pub struct Random(RefCell<Pcg64>);

impl Random {
    /// The stream for a seed.
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(Pcg64::seed_from_u64(seed)))
    }

    /// A number from 0 to `count - 1`.
    pub fn below(&self, count: usize) -> usize {
        (self.0.borrow_mut().next_u64() % count as u64) as usize
    }

    /// A number from `least` to `most`.
    pub fn between(&self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    /// True so many times in a hundred.
    pub fn chance(&self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// One of a list that is not empty.
    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// One of a text's words.
    pub fn word<'a>(&self, words: &'a str) -> &'a str {
        self.any(words.split_whitespace()).unwrap_or_default()
    }

    /// One of the choices, if there are any.
    pub fn any<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    /// Puts a list in a random order.
    pub fn shuffle<T>(&self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}
