//! What FXC notices in a loop that may make it unroll that loop.

use super::UnrollReason;
use super::flow::Divergence;
use super::machine::{Finding, Machine};
use super::program::{Jump, Place};
use super::value::{Node, Taint, VARYING};
use crate::FxcLimit;

/// One copy of a loop that was unrolled.
pub(super) struct Unrolled {
    pub place: Place,
    pub turns: u64,
    pub force: Force,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Force {
    pub reason: UnrollReason,
    pub construct: Option<Place>,
    pub cause: Option<Place>,
}

/// What has happened in the innermost loop.
#[derive(Clone, Default)]
pub(super) struct Watch {
    /// The calls around its body, or 0 outside any loop.
    pub call_depth: usize,
    /// The branches around its body.
    pub branches: u16,
    /// The first node of the outermost loop that is being compiled as a loop.
    pub outermost_kept: Option<Node>,
    /// That of the innermost, if there is one.
    pub kept_loop: Node,
    /// Whether a `break` leaves its mark on the next turn, as it does once FXC unrolls.
    pub is_unrolling: bool,
    pub derivative: Option<Place>,
    /// What makes some pixels miss the loop, or leave it early.
    pub divergence: Option<(UnrollReason, Place)>,
    /// A jump that only some invocations take.
    pub divergent_jump: Option<Divergence>,
    pub by_derivative: Option<Force>,
    /// The write for which a loop inside it was unrolled.
    pub inner_write: Option<Place>,
    /// What FXC refuses in a literal loop, though it may let it by in another.
    pub fault: Option<Finding>,
    /// Whether no way out depends on anything that unrolling would tell FXC.
    pub is_uncounted: bool,
    pub is_costly: bool,
    pub indexes_array: bool,
}

impl Watch {
    pub fn note_derivative(&mut self, place: Place) {
        self.derivative.get_or_insert(place);
        self.force();
    }

    fn force(&mut self) {
        if let (Some(_), Some((reason, cause))) = (self.derivative, self.divergence) {
            let force = Force { reason, construct: self.derivative, cause: Some(cause) };
            self.by_derivative.get_or_insert(force);
        }
    }

    pub fn note_divergent(&mut self, place: Place, taint: Taint) {
        self.divergence.get_or_insert((UnrollReason::DivergentExit, place));
        self.divergent_jump.get_or_insert(Divergence { place, is_return_or_switch: false, taint });
        self.force();
    }
}

impl Machine<'_> {
    /// Notes an index or a divisor that FXC refuses.
    pub fn fault(&mut self, limit: FxcLimit, place: Place) {
        if self.watch.call_depth > 0 && self.code.nesting.branches == self.watch.branches {
            self.watch.fault.get_or_insert(Finding { limit: limit.clone(), place, cause: None });
        }
        if !self.watch.is_unrolling || limit != FxcLimit::OutOfBounds {
            self.refuse(limit, place, None);
        }
    }

    pub fn note_jump(&mut self, jump: Jump, place: Place) {
        // The entry point's `return` is an instruction of its own, and no jump within the shader.
        let counts = jump != Jump::LeaveSwitch && (jump != Jump::Return || self.frame.depth > 1);
        if counts
            && self.watch.call_depth == self.frame.depth
            && self.flow.taint_for(Jump::Break) & VARYING != 0
        {
            self.watch.note_divergent(place, self.flow.taint_for(Jump::Break));
        }
        if jump == Jump::Break && self.watch.is_unrolling {
            self.arrive(Jump::Continue);
        }
    }
}
