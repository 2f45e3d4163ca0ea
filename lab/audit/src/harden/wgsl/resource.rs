//! The resource that holds the fence words: its name, its kind and its binding.

use std::collections::BTreeSet;

use fp64_lab_call::{FENCE_WORD, FenceHome};
use fp64_lab_source::{Edit, Source, wgsl_tokens};
use naga::{
    AddressSpace, GlobalVariable, ImageClass, ImageDimension, Scalar, ScalarKind, TypeInner,
    VectorSize,
};

use super::code::{Code, FIRST_AUTO_BINDING};
use crate::harden::syntax::{call_end, mentions};

/// WebGPU's default `maxBindingsPerBindGroup`.
const BINDING_LIMIT: u32 = 1000;

/// A source's fence resource, which it may not have declared yet.
#[derive(Clone)]
pub struct FenceResource {
    /// The variable's name.
    pub name: String,
    /// Its kind.
    pub home: FenceHome,
    /// Whether the source declares it.
    pub(super) is_declared: bool,
    group: u32,
    /// `None` for `@binding(auto)`.
    binding: Option<u32>,
}

impl FenceResource {
    /// The one that a source has, or else a new one in `home` that clashes with nothing.
    pub(super) fn of(whole: &Source, code: &Code, home: FenceHome) -> Self {
        // The lab fills the usual name with zeros, so it is kept even when the functions' are not.
        let mut name = FENCE_WORD.to_owned();
        loop {
            let mut globals = code.module.global_variables.iter().map(|(_, global)| global);
            if let Some(global) = globals.find(|global| global.name.as_ref() == Some(&name))
                && let (Some(home), Some(slot)) = (home_of(code, global), global.binding)
            {
                let binding = Some(slot.binding).filter(|&number| number < FIRST_AUTO_BINDING);
                return Self { name, home, is_declared: true, group: slot.group, binding };
            }
            if mentions(whole.text(), &name) == 0 {
                let is_shared = whole.files().len() > 1;
                let binding =
                    (!whole.has_auto_bindings()).then(|| free_binding(whole, code, is_shared));
                return Self { name, home, is_declared: false, group: 0, binding };
            }
            name = name.replacen('_', "x_", 1);
        }
    }

    /// Moves a new resource to the last binding that is free.
    pub(super) fn bind_last(&mut self, whole: &Source, code: &Code) {
        if !self.is_declared {
            self.binding = self.binding.map(|_| free_binding(whole, code, true));
        }
    }

    /// Its group and its binding, unless that is `auto`.
    pub fn slot(&self) -> Option<(u32, u32)> {
        Some((self.group, self.binding?))
    }

    /// Its declaration, with its group and its binding.
    pub fn declaration(&self) -> String {
        let binding = self.binding.map_or("auto".to_owned(), |number| number.to_string());
        format!("@group({}) @binding({binding}) {}", self.group, self.home.declaration(&self.name))
    }

    /// The edits of a text that declares it, which change that and each read to another `home`.
    pub(super) fn moved(&self, text: &str, home: FenceHome) -> Vec<Edit> {
        let tokens: Vec<(usize, &str)> = wgsl_tokens(text).collect();
        let mut edits: Vec<Edit> = Vec::new();
        for (index, &(at, _)) in tokens.iter().enumerate().filter(|(_, x)| x.1 == self.name) {
            let edit = match tokens[..index] {
                [.., (start, "var")] | [.., (start, "var"), (_, "<"), (_, "uniform"), (_, ">")] => {
                    let end = tokens[index..].iter().find(|(_, token)| *token == ";");
                    end.map(|(end, _)| (start..end + 1, home.declaration(&self.name)))
                }
                [.., (start, "textureLoad"), (_, "(")] => {
                    call_end(text, start).map(|end| (start..end, home.read(&self.name)))
                }
                [.., (_, ".")] => None,
                _ => Some((at..at + self.name.len(), home.read(&self.name))),
            };
            // No line may move.
            edits.extend(edit.map(|(span, new)| {
                let line_ends: String = text[span.clone()].matches('\n').collect();
                (span, new + &line_ends)
            }));
        }
        let comment = |home: FenceHome| format!("// {}\n@group", home.contents());
        let old = comment(self.home);
        let stale = text.match_indices(&old).map(|(at, _)| at..at + old.len());
        edits.extend(stale.map(|span| (span, comment(home))));
        edits.sort_by_key(|(span, _)| span.start);
        edits
    }
}

fn home_of(code: &Code, global: &GlobalVariable) -> Option<FenceHome> {
    match (global.space, &code.module.types[global.ty].inner) {
        (
            AddressSpace::Uniform,
            TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 },
        ) => Some(FenceHome::Uniform),
        (
            _,
            TypeInner::Image {
                dim: ImageDimension::D2,
                arrayed: false,
                class: ImageClass::Sampled { kind: ScalarKind::Uint, multi: false },
            },
        ) => Some(FenceHome::Texture),
        _ => None,
    }
}

/// The number above every binding, or the first gap if WebGPU would refuse that number.
///
/// A file that is imported or spliced may be part of other shaders, whose bindings cannot be seen
/// from here. Those count up from 0, so its fence takes the other end.
fn free_binding(whole: &Source, code: &Code, is_shared: bool) -> u32 {
    let slots = code.module.global_variables.iter().filter_map(|(_, global)| global.binding);
    // naga has evaluated the active code's bindings. Only the text tells of the other branches'.
    let taken = BTreeSet::from_iter(slots.map(|slot| slot.binding).chain(whole.written_bindings()));
    let above = taken.last().map_or(0, |last| last.saturating_add(1));
    let mut free = (0..BINDING_LIMIT).filter(|number| !taken.contains(number));
    match is_shared {
        true => free.next_back(),
        _ if above >= BINDING_LIMIT => free.next(),
        _ => None,
    }
    .unwrap_or(above)
}
