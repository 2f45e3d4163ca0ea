//! Makes a GLSL source into a library that a kernel can hold.
//!
//! A kernel is an ES 3.00 fragment shader. A library goes into it as its author wrote it wherever
//! that can be, so that each driver's own preprocessor sees it. Any other goes in expanded.

mod signatures;
mod undeclared;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fp64_lab_glsl::{Function, Global, Glsl, Kind, Options, Storage, Token, Version, tokens};
use fp64_lab_kernel::Stage;
use fp64_lab_source::{Defines, Diagnostic, ShaderText, Source};

pub(crate) use self::signatures::{signatures, type_name};
pub(crate) use self::undeclared::undeclared;
use crate::FlavorSpec;

/// A library as kernels hold it.
pub(crate) struct Embedded {
    pub(crate) source: Source,
    /// The macros that go before it.
    pub(crate) defines: Defines,
    /// The name that a function has in it, by the name that its author gave it.
    pub(crate) renamed: BTreeMap<String, String>,
}

const QUALIFIERS: [&str; 3] = ["highp", "mediump", "lowp"];

/// The library of a source, which `glsl` is the reading of.
pub(crate) fn embed(text: &ShaderText, glsl: &Glsl, spec: &FlavorSpec) -> Embedded {
    let mut declared = String::new();
    for name in undeclared(glsl).iter().filter(|name| spec.uniforms.0.contains_key(*name)) {
        declared += &format!("layout(std140) uniform {name}Block {{ highp float {name}; }}; ");
    }
    let is_library = glsl.main().is_none();
    if is_library
        && glsl.version == Version::Es300
        && glsl.included.is_empty()
        && declared.is_empty()
    {
        let source = text.source.replaced(edits(text.source.text()));
        if read(&source, &text.defines).is_ok_and(|edited| has_every_uniform_in_a_block(&edited)) {
            return Embedded { source, defines: text.defines.clone(), renamed: BTreeMap::new() };
        }
    }
    let is_wanted = |one: &&Function| is_library || spec.ops.values().any(|name| *name == one.name);
    let wanted = || glsl.functions.iter().filter(is_wanted);
    let mut source = Source::from_text("<uniforms>", declared);
    source.append(&glsl.for_kernel(wanted()));
    let renamed = wanted().map(|one| (one.name.clone(), glsl.name_in_kernel(one))).collect();
    Embedded { source, defines: Defines::default(), renamed }
}

/// Reads a library that is ready for a kernel.
pub(crate) fn read(source: &Source, defines: &Defines) -> Result<Glsl, Diagnostic> {
    Glsl::read(source, &Options { defines, include: &[], stage: Some(Stage::Fragment) })
}

/// It has not if a macro writes a uniform's declaration.
fn has_every_uniform_in_a_block(glsl: &Glsl) -> bool {
    let is_loose = |global: &Global| {
        global.storage == Storage::Uniform && !global.variable.ty.to_string().contains("sampler")
    };
    let names: BTreeSet<&String> = glsl.blocks.iter().map(|block| &block.name).collect();
    names.len() == glsl.blocks.len() && !glsl.globals.iter().any(is_loose)
}

/// Drops a desktop's `#version`, since the arithmetic in such a source is often valid ES as well.
pub(crate) fn without_foreign_version(source: &Source) -> Source {
    let text = source.text();
    let first: Vec<Token> = tokens(text).take(3).collect();
    match Vec::from_iter(first.iter().map(|token| token.text(text)))[..] {
        ["#", "version", number] if !["100", "300"].contains(&number) => {
            source.replaced([(line_from(text, first[0].start), String::new())])
        }
        _ => source.clone(),
    }
}

/// The rest of a line from a byte, with the blanks before that.
fn line_from(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].trim_end_matches([' ', '\t']).len();
    start..text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// Drops `#version`, and puts each uniform that is in no block in one of its own, since wgpu can
/// set no other. Lines keep their numbers.
fn edits(text: &str) -> Vec<(Range<usize>, String)> {
    let all: Vec<Token> = tokens(text).collect();
    let word = |at: usize| all.get(at).map_or("", |token| token.text(text));
    let (mut edits, mut depth): (Vec<(Range<usize>, String)>, i32) = (Vec::new(), 0);
    for (at, token) in all.iter().enumerate() {
        match word(at) {
            "{" => depth += 1,
            "}" => depth = 0.max(depth - 1),
            _ if edits.last().is_some_and(|(span, _)| token.start < span.end) => {}
            "#" if word(at + 1) == "version" => {
                edits.push((line_from(text, token.start), String::new()));
            }
            "uniform" if depth == 0 => {
                let is_declarator = |next: &usize| {
                    matches!(word(*next), "," | "[" | "]")
                        || (all[*next].kind != Kind::Symbol && word(*next) != "uniform")
                };
                let end = at + 1 + (at + 1..all.len()).take_while(is_declarator).count();
                let mut names = (at + 1..end).filter(|at| all[*at].kind == Kind::Word).map(word);
                let ty = names.find(|name| !QUALIFIERS.contains(name)).unwrap_or_default();
                if let (Some(name), ";") = (names.next(), word(end))
                    && !ty.contains("sampler")
                {
                    let members = &text[all[at + 1].start..all[end].start];
                    let block = format!("layout(std140) uniform {name}Block {{ {members}; }};");
                    edits.push((token.start..all[end].end, block));
                }
            }
            _ => {}
        }
    }
    edits
}
