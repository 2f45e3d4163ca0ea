//! The cases of the elementary functions, which follow the domain that a flavor claims.

use super::function_inputs::Draw;
pub use super::function_inputs::Scope;
pub use super::hard_function_inputs::NEAREST_MULTIPLES;
use super::operations::Operations;
use crate::{Cases, Claim, Expr, Method, Result};

/// How many cases a sweep has unless more are asked for.
pub const SWEEP_CASES: usize = 512;
/// The fewest of 64 random cases in which a claim must be able to fail.
const FEWEST_TELLING: usize = 8;
/// No claim is looser than this relative error.
const LOOSEST: f64 = 1.0 / 256.0;

impl Scope {
    /// The words of up to `count` seeded cases: two for each operand.
    pub fn sweep(self, count: usize) -> Vec<u32> {
        let mut draw = Draw::new(self, 21);
        draw.sweep(count);
        draw.words
    }

    /// The words of the cases at the scope's ends, and of the function's hard cases inside it.
    pub fn hard_cases(self) -> Vec<u32> {
        let mut draw = Draw::new(self, 22);
        draw.hard_cases();
        // A narrow domain may hold none of those.
        draw.sweep(8);
        draw.words
    }

    /// The exact results of such words.
    pub fn solve(self, words: Vec<u32>) -> Result<Cases> {
        let expr = Expr::parse(&Operations::expression(self.op))?;
        Ok(Cases::new(&expr, &[], self.format, words, Method::Fast))
    }

    /// Whether it holds enough cases whose results are large beside the claim's absolute term and
    /// beside underflow. Without those, a function could return anything small and pass.
    pub fn can_fail(self, claim: &Claim) -> bool {
        let least = claim.absolute_error(self.op).max(self.format.smallest_normal()) / LOOSEST;
        let (words, arity) = (self.sweep(64), self.op.arity());
        let is_telling = |case: &&[[u32; 2]]| {
            self.estimate([case[0], case[arity - 1]].map(|words| self.value(words))).abs() > least
        };
        words.as_chunks().0.chunks(arity).filter(is_telling).count() >= FEWEST_TELLING
    }
}
