//! Where each instruction stands among a function's branches and loops.

use std::ops::Range;

use rspirv::dr::{Block, Function, Instruction, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::operands::{id_at, ids};

/// The flow control around a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub nesting: u64,
    /// The innermost loop, as an index into [`Flow::loops`].
    pub in_loop: Option<usize>,
}

pub(super) struct Step<'a> {
    pub instruction: &'a Instruction,
    pub place: Place,
}

pub(super) struct Loop {
    /// The loop around it, which comes earlier in the list.
    pub parent: Option<usize>,
    /// From its first step to its last.
    pub steps: Range<usize>,
}

/// A function's instructions, in order.
#[derive(Default)]
pub(super) struct Flow<'a> {
    pub steps: Vec<Step<'a>>,
    pub loops: Vec<Loop>,
}

impl<'a> Flow<'a> {
    /// One pass is enough, because a block comes after the header of every construct around it.
    pub fn new(function: &'a Function) -> Self {
        let mut flow = Self::default();
        let mut places = FxHashMap::default();
        for block in &function.blocks {
            flow.read(block, &mut places);
        }
        for index in (0..flow.loops.len()).rev() {
            if let Some(parent) = flow.loops[index].parent {
                let end = flow.loops[index].steps.end.max(flow.loops[parent].steps.end);
                flow.loops[parent].steps.end = end;
            }
        }
        flow
    }

    fn read(&mut self, block: &'a Block, places: &mut FxHashMap<Word, Place>) {
        let label = block.label_id().unwrap_or_default();
        let outside = *places.entry(label).or_default();
        let (mut here, mut onward) = (outside, outside);
        let mut ending = block.instructions.iter().rev().filter(|i| i.class.opcode != Op::Line);
        let (last, merge) = (ending.next(), ending.next());
        if let Some(merge) = merge
            && let (Op::SelectionMerge | Op::LoopMerge, Some(exit)) =
                (merge.class.opcode, id_at(merge, 0))
        {
            places.insert(exit, outside);
            onward.nesting += 1;
            if let [_, Operand::IdRef(again), Operand::LoopControl(_), ..] = merge.operands[..] {
                onward.in_loop = Some(self.loops.len());
                here = onward;
                places.entry(again).or_insert(onward);
                self.loops.push(Loop {
                    parent: outside.in_loop,
                    steps: self.steps.len()..self.steps.len(),
                });
            }
        }
        if let Some(last) = last {
            for target in ids(last) {
                places.entry(target).or_insert(onward);
            }
        }
        let step = |instruction| Step { instruction, place: here };
        self.steps.extend(block.instructions.iter().map(step));
        if let Some(index) = here.in_loop {
            self.loops[index].steps.end = self.steps.len();
        }
    }

    /// The loops around a place, innermost first.
    pub fn loops_around(&self, place: Place) -> impl Iterator<Item = usize> {
        std::iter::successors(place.in_loop, |index| self.loops[*index].parent)
    }
}
