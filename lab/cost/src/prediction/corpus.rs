//! The shaders that FXC is timed on.

use std::collections::BTreeMap;

use super::generated;
use super::specimen::specimen;
pub use super::specimen::{ENTRY_POINT, Origin, Specimen};

/// One shader in this many is held out of the fit, by its place in the corpus.
const HELD_OUT_EVERY: usize = 3;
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
    let mut all = generated::small();
    all.extend(libraries.iter().flat_map(of_library));
    all.extend(generated::large());
    for (place, specimen) in all.iter_mut().enumerate() {
        specimen.held_out = place % HELD_OUT_EVERY == HELD_OUT_EVERY - 1;
    }
    all.extend(libraries.iter().flat_map(two_sum_chains));
    all
}

fn of_library(library: &Library) -> Vec<Specimen> {
    let make = |what: &str, origin, value: String| {
        let body = format!("let w = data[n + 64u]; v = vec4f({value}, v.zw);");
        specimen(format!("{}/{what}", library.name), origin, &library.wgsl, &body)
    };
    let function = |op| library.operations.get(op);
    let mut found = Vec::new();
    for op in ["add", "mul", "div"] {
        found.extend(function(op).map(|f| make(op, Origin::Operation, format!("{f}(v.xy, w.zw)"))));
    }
    if let Some((add, mul)) = function("add").zip(function("mul")) {
        let of_depth =
            |depth| make(&format!("tree-{depth}"), Origin::Tree, tree([add, mul], depth, 0));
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
        let origin = Origin::TwoSums { library: library.name.clone(), calls };
        let name = format!("{}/two-sums-{calls}", library.name);
        specimen(name, origin, &library.wgsl, &(1..=calls).map(link).collect::<String>())
    };
    TWO_SUM_CALLS.map(chain).into()
}
