//! Prints a flavor as a library to paste or include.

mod fence_word;
mod header;
mod translated;

use std::str::FromStr;

use fp64_lab_kernel::{Backend, Kernel, Language};
use fp64_lab_source::Diagnostic;

pub use self::fence_word::{with_fence_home, with_fence_word};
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

/// The flavor as a commented library: in its own language, or else as `backend` spells it.
pub fn emit(
    flavor: &Flavor,
    backend: Option<Backend>,
    binding: Binding,
) -> Result<String, Diagnostic> {
    let refuse = |why: &str| Err(Diagnostic::new(why));
    let (group, first) = match (binding, backend) {
        (Binding::At(group, first), _) => (group, Some(first)),
        (Binding::Auto, None) => (0, None),
        (Binding::Auto, Some(_)) => {
            return refuse("only WGSL has `@binding(auto)`; give GROUP,BINDING");
        }
    };
    let source = flavor.source.with_bindings(group, first);
    let source = source.slice(0..own_length(source.text()));
    let code = match (flavor.language, backend) {
        (Language::Wgsl, None) => {
            source.text().replace("}\n//", "}\n\n//").replace(";\n// ", ";\n\n// ")
        }
        (Language::Glsl, None | Some(Backend::Glsl)) => {
            let library = flavor.catalogue().library;
            format!("{}{}", Kernel::GLSL_PRECISION, &library[..own_length(&library)])
        }
        (Language::Glsl, Some(_)) => return refuse("a GLSL library can be printed only as GLSL"),
        (_, Some(Backend::Spirv)) => {
            return refuse("SPIR-V cannot be pasted; choose wgsl, msl, hlsl or glsl");
        }
        (_, Some(backend)) => translated::library(&source, backend)?,
    };
    let library = format!("{}\n{}\n", header::header(flavor, backend, binding), code.trim());
    Ok(if backend == Some(Backend::Glsl) { fence_word::with_lumas_block(library) } else { library })
}
