//! The C++ translation unit that holds a batch of kernels.

use std::collections::BTreeSet;

use crate::Launch;

const COMPONENTS: &str = "xyzw";

/// Each kernel's MSL in a namespace of its own, and a table of functions that run one lane each.
///
/// Every function is inlined, as in a GPU's compiler. The MSL's own includes then find nothing new.
pub(crate) fn source(launches: &[&Launch]) -> String {
    let swizzles: BTreeSet<&str> = launches.iter().flat_map(|l| swizzles(l.msl)).collect();
    let swizzles: String = swizzles.into_iter().map(declare_swizzle).collect();
    let kernels: String = launches.iter().enumerate().map(kernel).collect();
    let lanes: String = (0..launches.len()).map(|number| format!("lane{number}, ")).collect();
    format!(
        "#define LAB_SWIZZLES{swizzles}
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#include <metal_stdlib>
#include <simd/simd.h>
#include <driver.h>
{kernels}
#pragma clang attribute pop
lab::Lane lab::lanes[] = {{{lanes}nullptr}};
"
    )
}

fn kernel((number, launch): (usize, &&Launch)) -> String {
    let (msl, statement) = (launch.msl, launch.statement(&format!("kernel{number}")));
    format!(
        "namespace {{ namespace kernel{number} {{
#line 1 \"kernel.metal\"
{msl}
}} }}
#line 1 \"launch.cpp\"
void lane{number}(const lab::Block* blocks, unsigned lane) {{ {statement}; }}
"
    )
}

/// Declaring all 336 swizzles for every vector type would slow each compile.
fn swizzles(msl: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let members = msl.split('.').filter_map(move |after| after.split(ends_name).next());
    members.filter(|name| {
        (2..=4).contains(&name.len()) && name.chars().all(|c| COMPONENTS.contains(c))
    })
}

fn declare_swizzle(name: &str) -> String {
    let places = name.chars().filter_map(|c| COMPONENTS.find(c));
    let places: String = places.map(|place| format!(", {place}")).collect();
    format!(" LAB_SWIZZLE({name}{places})")
}
