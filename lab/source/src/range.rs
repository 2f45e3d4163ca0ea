//! The bounds that a user puts on an input.

use std::str::FromStr;

use crate::parse_number;

/// Bounds on a parameter, attribute or uniform, and on all that is inside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    /// Its name, such as `view.zoom`.
    pub name: String,
    /// The least and the greatest value.
    pub ends: [f64; 2],
}

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, ends) = text.split_once('=')?;
            let (low, high) = ends.split_once("..")?;
            let ends = [parse_number(low.trim()).ok()?, parse_number(high.trim()).ok()?];
            let is_ordered = ends[0] <= ends[1] && (ends[1] - ends[0]).is_finite();
            is_ordered.then(|| Self { name: name.trim().to_owned(), ends })
        };
        parse().ok_or("write it as NAME=LO..HI with the lesser number first, as in zoom=1..20")
    }
}

impl Range {
    /// Whether it bounds the scalar with this name, as `view.eye` does `view.eye.x`.
    pub fn covers(&self, scalar: &str) -> bool {
        let rest = scalar.strip_prefix(&self.name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// The option that gives it on a command line.
    pub fn argument(&self) -> String {
        let Self { name, ends: [low, high] } = self;
        format!("--range={name}={low:?}..{high:?}")
    }
}
