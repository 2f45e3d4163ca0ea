//! The shaders that the lab writes for FXC to be timed on. They reach times that few real ones do.

use std::collections::BTreeMap;

pub use super::sample::GENERATED;
pub use super::specimen::Specimen;
use super::{aggregates, filters, generated};

/// Up to the number at which FXC has been reported to trip Windows's GPU watchdog.
const TWO_SUM_CALLS: [u32; 5] = [1, 2, 4, 8, 30];
const TREE_DEPTHS: [u32; 4] = [2, 4, 5, 7];

/// A library, as the corpus needs it.
pub struct Library {
    /// Its name.
    pub name: String,
    /// Its WGSL, which leaves binding 0 free.
    pub wgsl: String,
    /// The function on `vec2f` for each operation, by the operation's name.
    pub operations: BTreeMap<String, String>,
    /// Its `fn(f32, f32) -> vec2f` for an exact sum, if the ceiling is to be shown for it.
    pub two_sum: Option<String>,
}

/// The generated shaders, and those made of `libraries`.
pub fn specimens(libraries: &[Library]) -> Vec<Specimen> {
    let mut all = generated::specimens();
    all.extend(filters::specimens());
    all.extend(aggregates::specimens());
    all.extend(libraries.iter().flat_map(of_library));
    all.extend(libraries.iter().flat_map(two_sum_chains));
    all
}

impl Library {
    fn specimen(&self, what: &str, body: &str) -> Specimen {
        let specimen = Specimen::compute(format!("{}/{what}", self.name), &self.wgsl, body);
        Specimen { library: Some(self.name.clone()), ..specimen }
    }
}

fn of_library(library: &Library) -> Vec<Specimen> {
    let make = |what: &str, value: String| {
        library.specimen(what, &format!("let w = data[n + 64u]; v = vec4f({value}, v.zw);"))
    };
    let function = |op| library.operations.get(op);
    let mut found = Vec::new();
    for op in ["add", "mul", "div"] {
        found.extend(function(op).map(|f| make(op, format!("{f}(v.xy, w.zw)"))));
    }
    if let Some((add, mul)) = function("add").zip(function("mul")) {
        let of_depth = |depth| make(&format!("tree-{depth}"), tree([add, mul], depth, 0));
        found.extend(TREE_DEPTHS.map(of_depth));
    }
    found
}

/// A full binary tree whose levels alternate. No two leaves are alike, so no subtree is shared.
fn tree([outer, inner]: [&String; 2], depth: u32, place: u32) -> String {
    let Some(below) = depth.checked_sub(1) else {
        return format!("data[n + {}u].{}", place / 2, ["xy", "zw"][place as usize % 2]);
    };
    let [left, right] = [0, 1].map(|side| tree([inner, outer], below, 2 * place + side));
    format!("{outer}({left}, {right})")
}

fn two_sum_chains(library: &Library) -> Vec<Specimen> {
    let Some(two_sum) = &library.two_sum else { return Vec::new() };
    let chain = |calls| {
        let link =
            |k| format!("{{ let s = {two_sum}(v.x, data[n + {k}u].y); v.x = s.x; v.y += s.y; }}");
        let body: String = (1..=calls).map(link).collect();
        Specimen { two_sums: Some(calls), ..library.specimen(&format!("two-sums-{calls}"), &body) }
    };
    TWO_SUM_CALLS.map(chain).into()
}
