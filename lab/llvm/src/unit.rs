//! The C++ translation unit that holds a batch of kernels.

use std::collections::BTreeSet;

use crate::call::NAMESPACE;
use crate::signature::is_in_word;
use crate::{Launch, coverage};

const COMPONENTS: &str = "xyzw";

/// The only swizzles that naga spells as colours. They are in its code for external textures.
const COLOUR_SWIZZLES: &str = " LAB_SWIZZLE(r, 0) LAB_SWIZZLE(rgb, 0, 1, 2)";

/// The syntax in MSL that no macro can turn into C++, and what stands for it.
const RESPELLINGS: [(&str, &str); 5] = [
    // Two overloads of its compare-and-exchange differ only in address space. One serves both.
    ("threadgroup A *", "volatile A *"),
    ("coherent device ", "device "),
    // The macro for the address space would take the name out of this attribute of Tint's.
    ("[[threadgroup(", "[[threadgroup_slot("),
    // Newer clangs want a comma between two attributes.
    (") index(0)]]", "), index(0)]]"),
    (") index(1)]]", "), index(1)]]"),
];

/// Each kernel's MSL in a namespace of its own, and a table of functions that run one invocation.
///
/// Every function is inlined, as in a GPU's compiler. The MSL's own includes then find nothing new.
pub(crate) fn source(launches: &[&Launch]) -> String {
    let swizzles: BTreeSet<&str> = launches.iter().flat_map(|l| swizzles(l.msl)).collect();
    let mut swizzles: String = swizzles.into_iter().map(declare_swizzle).collect();
    if launches.iter().any(|launch| launch.msl.contains("NagaExternalTexture")) {
        swizzles += COLOUR_SWIZZLES;
    }
    let headers: BTreeSet<&str> = launches.iter().flat_map(|l| coverage::headers(l.msl)).collect();
    let headers: String = headers.into_iter().map(|name| format!("#include <{name}>\n")).collect();
    let kernels: String = launches.iter().enumerate().map(kernel).collect();
    let table: String = (0..launches.len()).map(|number| format!("invoke{number}, ")).collect();
    format!(
        "#define LAB_SWIZZLES{swizzles}
#include <runtime.h>
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#include <metal_stdlib>
#include <simd/simd.h>
#include <launch.h>
{headers}{kernels}
#pragma clang attribute pop
lab_kernel lab_kernels[] = {{{table}nullptr}};
"
    )
}

fn kernel((number, launch): (usize, &&Launch)) -> String {
    let respell = |msl: String, (old, new): &(&str, &str)| msl.replace(old, new);
    let msl = RESPELLINGS.iter().fold(launch.msl.to_owned(), respell);
    let statements = &launch.call.statements;
    format!(
        "namespace {{ namespace kernel{number} {{
#line 1 \"kernel{number}.metal\"
{msl}
}} }}
#line 1 \"kernel{number}.cpp\"
void invoke{number}(unsigned* const* blocks, const lab_invocation* at) {{
namespace {NAMESPACE} = kernel{number};
{statements}}}
"
    )
}

/// Declaring all 336 swizzles for every vector type would slow each compile.
fn swizzles(msl: &str) -> impl Iterator<Item = &str> {
    let members = msl.split('.').filter_map(|after| after.split(|c| !is_in_word(c)).next());
    members.filter(|name| {
        (2..=4).contains(&name.len()) && name.chars().all(|c| COMPONENTS.contains(c))
    })
}

fn declare_swizzle(name: &str) -> String {
    let places = name.chars().filter_map(|c| COMPONENTS.find(c));
    let places: String = places.map(|place| format!(", {place}")).collect();
    format!(" LAB_SWIZZLE({name}{places})")
}
