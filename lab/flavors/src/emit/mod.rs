//! Prints a flavor as a library to paste or include.

mod fence_word;
mod header;
pub mod luma;
mod names;
mod outline;
mod startup;
mod translated;

use std::str::FromStr;

use fp64_lab_call::is_public;
use fp64_lab_kernel::{Backend, Kernel, Language};
use fp64_lab_probes::Op;
use fp64_lab_source::{Diagnostic, Source, did_you_mean, wgsl_tokens};

use self::fence_word::{LUMA_BLOCK, LUMA_NAMES};
pub use self::fence_word::{with_fence_home, with_fence_word, with_lumas_words};
pub use self::names::Prefix;
use self::outline::{Grammar, Outline};
pub use self::startup::{StartupForm, startup_test};
use crate::Flavor;
use crate::arguments::own_length;

/// Where a library's first resource is bound. Any others follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// At a group and a binding number.
    At(u32, u32),
    /// As `@binding(auto)`, which luma.gl's assembler resolves.
    Auto,
}

impl FromStr for Binding {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let at = || {
            let (group, binding) = text.split_once(',')?;
            Some(Self::At(
                group.trim().parse::<u8>().ok()?.into(),
                binding.trim().parse::<u16>().ok()?.into(),
            ))
        };
        (text == "auto")
            .then_some(Self::Auto)
            .or_else(at)
            .ok_or("write GROUP,BINDING as in 0,3, or auto")
    }
}

/// How to print a library.
#[derive(Clone, Debug)]
pub struct Options {
    /// The language, or none for the flavor's own.
    pub backend: Option<Backend>,
    /// Where its resources are bound.
    pub binding: Binding,
    /// The functions to print, with what they need. If there are none, all are printed.
    pub functions: Vec<String>,
    /// What goes before each name that it declares.
    pub prefix: Option<Prefix>,
}

/// The flavor as a commented library.
pub fn emit(flavor: &Flavor, options: &Options) -> Result<String, Diagnostic> {
    let &Options { backend, binding, .. } = options;
    let refuse = |why: &str| Err(Diagnostic::new(why));
    let (group, first) = match (binding, backend) {
        (Binding::At(group, first), _) => (group, Some(first)),
        (Binding::Auto, None) => (0, None),
        (Binding::Auto, Some(_)) => {
            return refuse("only WGSL has `@binding(auto)`; give GROUP,BINDING");
        }
    };
    let (source, grammar) = match flavor.language {
        Language::Wgsl => (flavor.source.clone(), Grammar::Wgsl),
        Language::Glsl => (Source::from_text(&flavor.name, flavor.catalogue().library), Grammar::C),
    };
    let named: Vec<&str> = options.functions.iter().map(String::as_str).collect();
    let named = Some(named.as_slice()).filter(|named| !named.is_empty());
    let mut source = source.slice(0..own_length(source.text()));
    if let Some(named) = named {
        require_functions(flavor, &Outline::of(source.text(), grammar), named)?;
        source = names::reached_from(&source, grammar, named);
    }
    let code = match (flavor.language, backend) {
        (Language::Wgsl, None) => spaced(source.with_bindings(group, first).text()),
        (Language::Glsl, None | Some(Backend::Glsl)) => {
            format!("{}{}", Kernel::GLSL_PRECISION, source.text())
        }
        (Language::Glsl, Some(_)) => return refuse("a GLSL library can be printed only as GLSL"),
        (_, Some(Backend::Spirv)) => {
            return refuse("SPIR-V cannot be pasted; choose wgsl, msl, hlsl or glsl");
        }
        (_, Some(backend)) => {
            translated::library(&source.with_bindings(group, first), backend, named)?
        }
    };
    let declared: Vec<&str> = Outline::of(source.text(), grammar).names().collect();
    let is_printed = |name: &str| named.is_none() || declared.contains(&name);
    let header = header::header(flavor, backend, binding, is_printed);
    let mut library = format!("{header}\n{}\n", code.trim());
    if backend == Some(Backend::Glsl) {
        library = fence_word::with_lumas_block(library);
    }
    let Some(prefix) = &options.prefix else { return Ok(library) };
    // luma.gl finds its uniform by name.
    let kept = [LUMA_NAMES, LUMA_BLOCK].concat();
    prefix.apply(&library, if backend.is_some() { Grammar::C } else { grammar }, &kept)
}

fn require_functions(flavor: &Flavor, outline: &Outline, named: &[&str]) -> Result<(), Diagnostic> {
    let Some(name) = named.iter().find(|name| !outline.functions().any(|own| own == **name)) else {
        return Ok(());
    };
    let operation = flavor.spec.ops.iter().find(|(op, _)| op.to_string() == *name);
    let hint = match operation {
        Some((_, function)) => format!("; that operation is `{function}`"),
        None => did_you_mean(name, outline.functions().filter(|name| is_public(name))),
    };
    Err(Diagnostic::new(format!("flavor `{}` has no function `{name}`{hint}", flavor.name)))
}

/// The operations whose code reaches an `fma`.
pub fn operations_with_fma(flavor: &Flavor) -> impl Iterator<Item = Op> {
    let calls_fma = |function: &str| {
        let reached = names::reached_from(&flavor.source, Grammar::Wgsl, &[function]);
        wgsl_tokens(reached.text()).any(|(_, token)| token == "fma")
    };
    let ops = flavor.spec.ops.iter().filter(|_| flavor.language == Language::Wgsl);
    ops.filter(move |(_, function)| calls_fma(function)).map(|(op, _)| *op)
}

/// WGSL with a blank line where one of its files ends and the next starts with a comment.
fn spaced(wgsl: &str) -> String {
    wgsl.replace("}\n//", "}\n\n//").replace(";\n// ", ";\n\n// ")
}
