//! Sets other versions of naga and wgpu, or other translators, beside the built-in one.

mod bisect;
mod compare;
mod other;
pub mod side;

pub use bisect::{Bisection, Step, bisect};
pub use compare::{Comparison, Sides, measure_both};
pub use other::Other;
