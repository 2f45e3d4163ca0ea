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
pub(crate) fn source(launches: &[&Launch]) -> String {
    let kernels: String = launches.iter().enumerate().map(kernel).collect();
    let table: String = (0..launches.len()).map(|number| format!("invoke{number}, ")).collect();
    let texts = Vec::from_iter(launches.iter().map(|launch| launch.msl));
    format!("{}lab_kernel lab_kernels[] = {{{table}nullptr}};\n", with_library(&texts, &kernels))
}

/// One entry point with no caller. Its address is exported, so nothing is known of its arguments.
pub(crate) fn alone(msl: &str, entry_point: &str) -> String {
    let unit = with_library(&[msl], &in_namespace(0, msl));
    format!("{unit}#line 1 \"kernel0.cpp\"\nvoid* lab_entry = (void*)&kernel0::{entry_point};\n")
}

/// `code` after as much of Metal's library as the MSL in it needs.
///
/// Every function is inlined, as in a GPU's compiler. The MSL's own includes then find nothing new.
fn with_library(texts: &[&str], code: &str) -> String {
    let swizzles: BTreeSet<&str> = texts.iter().flat_map(|msl| swizzles(msl)).collect();
    let mut swizzles: String = swizzles.into_iter().map(declare_swizzle).collect();
    if texts.iter().any(|msl| msl.contains("NagaExternalTexture")) {
        swizzles += COLOUR_SWIZZLES;
    }
    let headers: BTreeSet<&str> = texts.iter().flat_map(|msl| coverage::headers(msl)).collect();
    let headers: String = headers.into_iter().map(|name| format!("#include <{name}>\n")).collect();
    format!(
        "#define LAB_SWIZZLES{swizzles}
#include <runtime.h>
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#include <metal_stdlib>
#include <simd/simd.h>
#include <launch.h>
{headers}{code}
#pragma clang attribute pop
"
    )
}

fn in_namespace(number: usize, msl: &str) -> String {
    let respell = |msl: String, (old, new): &(&str, &str)| msl.replace(old, new);
    let msl = RESPELLINGS.iter().fold(msl.to_owned(), respell);
    format!(
        "namespace {{ namespace kernel{number} {{
#line 1 \"kernel{number}.metal\"
{msl}
}} }}
"
    )
}

fn kernel((number, launch): (usize, &&Launch)) -> String {
    let (code, statements) = (in_namespace(number, launch.msl), &launch.call.statements);
    format!(
        "{code}#line 1 \"kernel{number}.cpp\"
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
