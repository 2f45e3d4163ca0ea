//! Fills a library's resources with the values that the user set.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_kernel::{INPUT_BINDING, Kernel, OUTPUT_BINDING, Resource, Stage, TEXEL_WORDS};
use fp64_lab_source::{Diagnostic, Source, did_you_mean, is_word_character, parse_number};
use fp64_lab_translate::{Global, Scalar, Shader, Slot};
use serde::Deserialize;

use crate::fence::FENCE_WORD;
use crate::parse::located;

/// Values by the WGSL path of what they set. Several values fill a vector or an array in order.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Uniforms(pub BTreeMap<String, Vec<f64>>);

impl TryFrom<toml::Table> for Uniforms {
    type Error = Diagnostic;

    /// TOML reads an unquoted `a.b = 1` as a table within a table, which means the same here.
    fn try_from(table: toml::Table) -> Result<Self, Diagnostic> {
        let mut values = BTreeMap::new();
        let mut pending: Vec<(String, toml::Value)> = table.into_iter().collect();
        while let Some((path, value)) = pending.pop() {
            let list = match value {
                toml::Value::Table(inner) => {
                    pending.extend(inner.into_iter().map(|(key, v)| (format!("{path}.{key}"), v)));
                    continue;
                }
                toml::Value::Array(list) => list,
                single => vec![single],
            };
            let numbers = list.iter().map(number).collect::<Option<_>>();
            let numbers = numbers.ok_or_else(|| {
                Diagnostic::new(format!("`{path}` takes a number or a list of them"))
            })?;
            values.insert(path, numbers);
        }
        Ok(Self(values))
    }
}

fn number(value: &toml::Value) -> Option<f64> {
    match value {
        toml::Value::Integer(integer) => Some(*integer as f64),
        toml::Value::Float(float) => Some(*float),
        toml::Value::String(text) => parse_number(text).ok(),
        _ => None,
    }
}

fn is_within(slot: &Slot, path: &str) -> bool {
    slot.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn root(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

fn words(slot: &Slot, value: f64) -> Option<Vec<u32>> {
    match slot.scalar {
        Scalar::F32 => Some(vec![(value as f32).to_bits()]),
        Scalar::F64 => Some(vec![value.to_bits() as u32, (value.to_bits() >> 32) as u32]),
        Scalar::I32 => (f64::from(value as i32) == value).then(|| vec![value as i32 as u32]),
        Scalar::U32 | Scalar::Bool => {
            (f64::from(value as u32) == value).then(|| vec![value as u32])
        }
    }
}

/// A path, and then the vectors, matrices and arrays that it is a part of, innermost first.
fn enclosing(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        let (whole, step) = path.split_at(path.rfind(['.', '['])?);
        (step.starts_with('[') || matches!(step, ".x" | ".y" | ".z" | ".w")).then_some(whole)
    })
}

/// The fewest paths that name just those slots which are `chosen`.
fn fewest_paths(slots: &[Slot], chosen: &[bool]) -> Vec<String> {
    let with =
        |wanted| slots.iter().zip(chosen).filter(move |(_, is_chosen)| **is_chosen == wanted);
    let mixed: BTreeSet<&str> = with(false).flat_map(|(slot, _)| enclosing(&slot.path)).collect();
    let widest = with(true).filter_map(|(slot, _)| {
        enclosing(&slot.path).take_while(|path| !mixed.contains(path)).last()
    });
    let mut paths: Vec<&str> = widest.collect();
    paths.dedup();
    paths.into_iter().map(str::to_owned).collect()
}

/// Paths as part of a sentence. A long list is cut short.
pub fn listed(paths: &[String]) -> String {
    const SHOWN: usize = 16;
    let shown = Vec::from_iter(paths.iter().take(SHOWN).map(|path| format!("`{path}`"))).join(", ");
    match paths.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The resources that a WGSL kernel reaches, given its compute shader.
pub fn globals_of(
    kernel: &Kernel,
    shader: &Shader,
    source: &Source,
) -> Result<Vec<Global>, Diagnostic> {
    let entry_point = kernel.entry_point(Stage::Compute);
    if let [name, ..] = shader.unset_overrides(&entry_point).map_err(located(source))? {
        return Err(Diagnostic::new(format!("override `{name}` needs a default value")));
    }
    shader.globals(&entry_point).map_err(located(source))
}

impl Uniforms {
    /// The contents of the resources that a WGSL kernel reaches, given its compute shader.
    pub fn fill_for(
        &self,
        kernel: &Kernel,
        shader: &Shader,
        source: &Source,
        how_to_set: &str,
    ) -> Result<Vec<Resource>, Diagnostic> {
        self.fill(&globals_of(kernel, shader, source)?, source, how_to_set)
    }

    /// The contents of the library's resources among `globals`.
    ///
    /// A scalar that the code reads and nobody set is an error: a zero-filled `ONE` gives garbage.
    pub fn fill(
        &self,
        globals: &[Global],
        source: &Source,
        how_to_set: &str,
    ) -> Result<Vec<Resource>, Diagnostic> {
        let filled = self.fill_all(globals, source)?;
        let unset = filled.iter().flat_map(|(_, unset)| unset.clone()).collect::<Vec<_>>();
        if let Some((first, _)) = filled.iter().find(|(_, unset)| !unset.is_empty()) {
            let global = globals.iter().find(|global| global.binding == first.binding);
            let message =
                format!("the code reads {}, which nothing sets; {how_to_set}", listed(&unset));
            return Err(source.diagnostic(global.map(|global| global.span.clone()), message));
        }
        Ok(filled.into_iter().map(|(resource, _)| resource).collect())
    }

    /// Gives `value` to all that the code reads and that has none yet, and names those.
    pub fn set_rest(
        &mut self,
        globals: &[Global],
        source: &Source,
        value: f64,
    ) -> Result<Vec<String>, Diagnostic> {
        let filled = self.fill_all(globals, source)?;
        let unset: Vec<String> = filled.into_iter().flat_map(|(_, unset)| unset).collect();
        self.0.extend(unset.iter().map(|path| (path.clone(), vec![value])));
        Ok(unset)
    }

    /// Each of the library's resources, with the paths in it that are read and not set.
    fn fill_all(
        &self,
        globals: &[Global],
        source: &Source,
    ) -> Result<Vec<(Resource, Vec<String>)>, Diagnostic> {
        let is_the_labs =
            |global: &&Global| [INPUT_BINDING, OUTPUT_BINDING].contains(&global.binding);
        let theirs: Vec<&Global> = globals.iter().filter(|global| !is_the_labs(global)).collect();
        // A value for a resource that these defines leave unread is harmless; a misspelt one is not.
        let is_declared =
            |name: &str| source.text().split(|c| !is_word_character(c)).any(|word| word == name);
        if let Some(path) = self.0.keys().find(|path| !is_declared(root(path))) {
            return Err(unknown(path, &theirs));
        }
        theirs.into_iter().map(|global| self.fill_one(global, source)).collect()
    }

    fn fill_one(
        &self,
        global: &Global,
        source: &Source,
    ) -> Result<(Resource, Vec<String>), Diagnostic> {
        let Global { name, binding, slots, .. } = global;
        let error = |message: String| source.diagnostic(Some(global.span.clone()), message);
        let kind = global.kind.ok_or_else(|| {
            error(format!(
                "the lab cannot supply `{name}`: it fills uniforms and read-only storage of up to \
                 64 KiB, and one texel of a texture_2d"
            ))
        })?;
        let mut contents = vec![0; (global.bytes as usize / 4).next_multiple_of(TEXEL_WORDS)];
        let mut is_set: Vec<bool> =
            slots.iter().map(|slot| root(&slot.path) == FENCE_WORD).collect();
        let roots: BTreeSet<&str> = slots.iter().map(|slot| root(&slot.path)).collect();
        for (path, values) in self.0.iter().filter(|(path, _)| roots.contains(root(path))) {
            let filled: Vec<usize> =
                (0..slots.len()).filter(|i| is_within(&slots[*i], path)).collect();
            if filled.is_empty() {
                return Err(unknown(path, &[global]));
            }
            if values.len() != 1 && values.len() != filled.len() {
                let (room, given) = (filled.len(), values.len());
                return Err(error(format!("`{path}` holds {room} numbers, not {given}")));
            }
            for (index, value) in filled.into_iter().zip(values.iter().cycle()) {
                let slot @ Slot { path, scalar, .. } = &slots[index];
                let unfit = || error(format!("`{path}` is {scalar}, which cannot hold {value}"));
                let words = words(slot, *value).ok_or_else(unfit)?;
                contents[slot.offset as usize / 4..][..words.len()].copy_from_slice(&words);
                is_set[index] = true;
            }
        }
        let lacks =
            Vec::from_iter(slots.iter().zip(is_set).map(|(slot, is_set)| slot.read && !is_set));
        let resource = Resource { name: name.clone(), binding: *binding, kind, words: contents };
        Ok((resource, fewest_paths(slots, &lacks)))
    }
}

fn unknown(path: &str, globals: &[&Global]) -> Diagnostic {
    let known = globals.iter().flat_map(|global| &global.slots).map(|slot| &slot.path);
    Diagnostic::new(format!("there is no uniform `{path}`{}", did_you_mean(path, known)))
}
