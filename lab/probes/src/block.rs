//! Cases in blocks: long enough for vector loops, short enough that reads of several columns overlap.

use std::ops::Range;

use crate::{Cases, Format};

/// The most cases in a block. A case's place in its block is its lane.
pub(crate) const BLOCK: usize = 128;

/// The blocks that `count` cases fall into.
pub(crate) fn blocks(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(BLOCK).map(move |start| start..count.min(start + BLOCK))
}

/// The nearest double to every input and step over one block.
pub(crate) struct Values<'a> {
    cases: &'a Cases,
    /// [`Cases`] has only the words of these, since reading them again is as quick as fetching them.
    inputs: Vec<[f64; BLOCK]>,
}

impl<'a> Values<'a> {
    /// Every input reads as zero until [`Values::read_inputs`].
    pub(crate) fn new(cases: &'a Cases) -> Self {
        Self { cases, inputs: vec![[0.0; BLOCK]; cases.expr.inputs().len()] }
    }

    #[inline(always)]
    pub(crate) fn read_inputs(&mut self, block: &Range<usize>) {
        for (slot, values) in self.inputs.iter_mut().enumerate() {
            self.cases.each_input(slot, block, |lane, [high, low]| values[lane] = high + low);
        }
    }

    /// One node's values in the block whose inputs were read last.
    #[inline(always)]
    pub(crate) fn of(&self, node: usize, block: &Range<usize>) -> &[f64] {
        match self.inputs.get(node) {
            Some(input) => &input[..block.len()],
            None => &self.cases.steps[node - self.inputs.len()][block.clone()],
        }
    }
}

impl Cases {
    /// Visits each lane of a block with the terms of one input.
    #[inline(always)]
    pub(crate) fn each_input(
        &self,
        slot: usize,
        block: &Range<usize>,
        visit: impl FnMut(usize, [f64; 2]),
    ) {
        let slots = self.expr.inputs().len();
        let words = &self.words.as_chunks().0[block.start * slots..block.end * slots];
        // A vector loop needs its stride and its start to be constants.
        let pairs = words.as_chunks().0.iter();
        match (slots, slot) {
            (1, _) => self.format.each(words.iter().copied(), visit),
            (2, 0) => self.format.each(pairs.map(|&[first, _]| first), visit),
            (2, _) => self.format.each(pairs.map(|&[_, second]| second), visit),
            _ => self.format.each(words.chunks_exact(slots).map(|case| case[slot]), visit),
        }
    }
}

impl Format {
    /// Visits each lane with its terms, in a loop that does not branch on the format.
    #[inline(always)]
    fn each(self, words: impl Iterator<Item = [u32; 2]>, mut visit: impl FnMut(usize, [f64; 2])) {
        match self {
            Self::DoubleSingle => {
                for (lane, words) in (0..BLOCK).zip(words) {
                    visit(lane, Self::DoubleSingle.terms(words));
                }
            }
            Self::Binary64 => {
                for (lane, words) in (0..BLOCK).zip(words) {
                    visit(lane, Self::Binary64.terms(words));
                }
            }
        }
    }
}
