//! What a caller knows of the values that a shader is really given.

use std::collections::BTreeMap;

use fp64_lab_source::Range;

/// The values of one real invocation, by scalar name such as `project.center.x`.
///
/// A double holds any `f32`, `i32` or `u32` exactly. A `bool` is 0 or 1.
pub type Row = BTreeMap<String, f64>;

/// Values for the search for witnesses. No proof depends on them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Realistic {
    /// Bounds on inputs. Where two cover a scalar, the later one holds.
    pub ranges: Vec<Range>,
    /// Whole invocations, as a capture has them. A row's value holds over a range.
    pub rows: Vec<Row>,
}

impl Realistic {
    /// The least and the greatest value of a scalar, if a range covers it.
    pub(crate) fn ends(&self, scalar: &str) -> Option<[f64; 2]> {
        self.ranges.iter().rfind(|range| range.covers(scalar)).map(|range| range.ends)
    }
}
