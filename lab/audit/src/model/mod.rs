//! A model of a compiler under fast-math.

mod algebra;
mod apply;
mod rules;
mod tree;
mod view;

pub use self::rules::{RULES, Rewrite, VARIANTS};
pub use self::view::Model;
