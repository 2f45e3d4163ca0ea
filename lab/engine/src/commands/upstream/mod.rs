//! Sets other versions of naga and wgpu, or other translators, beside the built-in one.

mod bisect;
mod compare;
pub mod side;

pub use bisect::{Bisection, Step, bisect};
pub use compare::{Comparison, Other, Sides, measure_both};
