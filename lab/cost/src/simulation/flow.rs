//! The branches and jumps that decide whether a statement runs.

use super::code::Code;
use super::program::{Jump, Place};
use super::value::{Node, Taint, VARYING, WRITABLE};

/// A branch or jump that only some pixels or invocations take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Divergence {
    pub place: Place,
    /// Whether it is a `return` or a `switch`. FXC has another code for a barrier after those.
    pub is_return_or_switch: bool,
    pub taint: Taint,
}

/// A jump that some paths have taken, and whose target is still ahead.
#[derive(Clone, Copy)]
pub(super) struct Taken {
    pub place: Place,
    pub control: Node,
    pub taint: Taint,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    /// The innermost branch or loop.
    pub control: Node,
    /// What the branches around this statement depend on, back to the start of its function.
    pub taint: Taint,
    /// The same, back to the start of its innermost loop.
    pub loop_taint: Taint,
    pub divergence: Option<Divergence>,
    /// Divergence that counts for barriers alone. FXC's rule for derivatives overlooks what is
    /// outside a `switch`.
    pub outer_divergence: Option<Divergence>,
    /// The first branch on a read of writable memory that is still open.
    pub writable: Option<Node>,
    /// One for each [`Jump`].
    pub taken: [Option<Taken>; 4],
}

impl Flow {
    /// The flow inside a branch on a value with this taint.
    pub fn under(self, control: Node, taint: Taint, place: Place) -> Self {
        let own = (taint & VARYING != 0).then_some(Divergence {
            place,
            is_return_or_switch: false,
            taint,
        });
        Self {
            control,
            taint: self.taint | taint,
            loop_taint: self.loop_taint | taint,
            divergence: own.or(self.divergence),
            writable: self.writable.or((taint & WRITABLE != 0).then_some(control)),
            ..self
        }
    }

    /// The flow inside a call, loop or switch, which has jumps of its own.
    pub fn inside(self, code: &mut Code) -> Self {
        Self {
            control: self.deciders(code),
            taint: self.taint_for(Jump::Return),
            loop_taint: self.taint_for(Jump::Break),
            divergence: self.of_pixels(),
            outer_divergence: self.outer_divergence,
            writable: self.writable_since(),
            taken: [None; 4],
        }
    }

    /// Notes the jumps that were taken on another path.
    pub fn take_from(&mut self, other: &Self) {
        for (own, other) in self.taken.iter_mut().zip(other.taken) {
            if other.is_some() && own.is_none_or(|own| own.taint & VARYING == 0) {
                let taint = own.map_or(0, |own| own.taint);
                *own = other.map(|other| Taken { taint: other.taint | taint, ..other });
            }
        }
    }

    /// A node for all that decides whether this statement runs.
    pub fn deciders(&self, code: &mut Code) -> Node {
        self.taken.iter().flatten().fold(self.control, |all, taken| code.both(all, taken.control))
    }

    /// What decides whether a jump here is taken, between it and its target.
    pub fn taint_for(&self, jump: Jump) -> Taint {
        let (own, taken) = match jump {
            Jump::Break | Jump::Continue => (self.loop_taint, &self.taken[1..]),
            Jump::Return | Jump::LeaveSwitch => (self.taint, &self.taken[..]),
        };
        taken.iter().flatten().fold(own, |taint, taken| taint | taken.taint)
    }

    /// What keeps some pixels from this statement, as FXC's rule for derivatives sees it.
    pub fn of_pixels(&self) -> Option<Divergence> {
        let diverges = |(index, taken): (usize, &Option<Taken>)| {
            let Taken { place, taint, .. } = taken.filter(|taken| taken.taint & VARYING != 0)?;
            let is_return_or_switch =
                index == Jump::Return as usize || index == Jump::LeaveSwitch as usize;
            Some(Divergence { place, is_return_or_switch, taint })
        };
        self.divergence.or_else(|| self.taken.iter().enumerate().find_map(diverges))
    }

    /// The node since which a read of writable memory has decided the flow.
    pub fn writable_since(&self) -> Option<Node> {
        let mut taken = self.taken.iter().flatten();
        self.writable.or_else(|| taken.find(|it| it.taint & WRITABLE != 0).map(|it| it.control))
    }

    /// What keeps some invocations from this statement.
    pub fn of_invocations(&self) -> Option<Divergence> {
        self.of_pixels().or(self.outer_divergence)
    }
}
