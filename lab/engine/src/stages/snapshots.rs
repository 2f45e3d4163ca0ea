//! Holds generated code against its snapshots.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_cost::Inspection;
use fp64_lab_kernel::{Backend, Fault, Language, Stage, contain_panic};
use fp64_lab_results::{CodeCell, CodeStatus, Results, Subject};
use fp64_lab_runners::Compilers;
use fp64_lab_snapshot::{
    Change, Key, Snapshot, Status, Store, of_entry_points, render, with_untranslated,
};
use rayon::prelude::*;
use strum::VariantArray;

use super::code::{Code, Generated, translator_of};
use crate::lab::Lab;
use crate::selection::Selection;
use crate::shader::Shader;

/// What a check does besides comparing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Nothing; and with neither a configuration nor a snapshot, there is nothing to compare.
    WhereKept,
    /// Leaves files for `cargo insta review`, except in CI.
    Review,
}

/// A cell for each subject on each back end, with its code and no comparison yet.
fn cells(lab: &Lab, code: &Code) -> Vec<CodeCell> {
    let of_one_flavor = |code: &[Generated]| {
        let public = code.first().and_then(|generated| generated.flavor.public_shader());
        let on_backend = |one: &Generated| CodeCell {
            translator: translator(lab, one),
            validator: Compilers::validator(one.backend).map(str::to_owned),
            ..cell(
                Subject::flavor(&one.flavor.name),
                one.backend,
                flavor_text(lab, one, public.as_ref()),
            )
        };
        code.par_iter().map(on_backend).collect::<Vec<_>>()
    };
    let of_one_shader = |(shader, inspection): &(&Shader, Inspection)| {
        let backends: BTreeSet<Backend> = inspection.code.iter().map(|it| it.backend).collect();
        let on_backend = |backend| CodeCell {
            translator: translator_of(lab, inspection, backend),
            ..cell(shader.info.subject(), backend, Ok(shader_text(shader, inspection, backend)))
        };
        backends.into_par_iter().map(on_backend).collect::<Vec<_>>()
    };
    let flavors = code.flavors.par_chunk_by(|a, b| a.flavor.name == b.flavor.name);
    flavors.flat_map(of_one_flavor).chain(code.shaders.par_iter().flat_map(of_one_shader)).collect()
}

fn cell(subject: Subject, backend: Backend, text: Result<String, Fault>) -> CodeCell {
    let (status, code, detail) = match text {
        Ok(code) => (CodeStatus::Unchecked, code, None),
        Err(Fault::Unsupported(why)) => (CodeStatus::Unsupported, String::new(), Some(why)),
        Err(fault) => (CodeStatus::Invalid, String::new(), Some(fault.to_string())),
    };
    let (translator, validator, changed_functions) = Default::default();
    CodeCell { subject, backend, translator, validator, status, code, detail, changed_functions }
}

fn translator(lab: &Lab, generated: &Generated) -> String {
    match generated.flavor.language {
        Language::Wgsl => lab.tools.translator.name().to_owned(),
        Language::Glsl => "none".to_owned(),
    }
}

/// The code of every public function. What a back end cannot write is there as WGSL, so that a
/// helper which only one back end can express still shows its edits and fails no other.
fn flavor_text(
    lab: &Lab,
    generated: &Generated,
    public: Option<&fp64_lab_translate::Shader>,
) -> Result<String, Fault> {
    let &Generated { flavor, ref kernel, backend, ref code } = generated;
    if flavor.language == Language::Glsl && backend != Backend::Glsl {
        // No translator under test writes the others, so they could only repeat this one's changes.
        return Err(Fault::Unsupported("a GLSL library's snapshot is its GLSL".to_owned()));
    }
    let operations = &code.as_ref().map_err(Clone::clone)?.translation;
    let translated = public.and_then(|shader| {
        let (translator, entry_point) = (&lab.tools.translator, kernel.entry_point(Stage::Compute));
        let translate =
            || translator.translate_shader(shader, &entry_point, Stage::Compute, backend.into());
        contain_panic(translate).ok()
    });
    let (translation, shader) = match &translated {
        Some(translation) => (translation, public),
        None => (operations, flavor.catalogue_shader()),
    };
    let text = render(backend, &translation.code).map_err(Fault::failed)?;
    let rest = shader.map(|shader| flavor.source_outside(shader)).unwrap_or_default();
    Ok(with_untranslated(backend, text, &rest))
}

/// The code of every entry point. As for a flavor, what the back end did not write is there as source.
fn shader_text(shader: &Shader, inspection: &Inspection, backend: Backend) -> String {
    let code = inspection.code.iter().filter(|one| one.backend == backend);
    let texts = code.map(|one| {
        let text = one.code.as_ref().ok().and_then(|it| render(backend, &it.code).ok());
        (one.entry_point.as_str(), text)
    });
    let texts: Vec<_> = texts.collect();
    let rows = inspection.costs.iter().filter(|row| row.backend == backend);
    let counted: HashSet<&str> = rows.map(|row| row.entry_point.as_str()).collect();
    // A library's entry point is the lab's, which cannot call a function that takes a texture.
    let is_library = texts.iter().all(|(name, _)| !shader.has(name));
    let is_uncalled = |name: &str| is_library && !counted.contains(name);
    let rest = if texts.iter().any(|(_, text)| text.is_none()) {
        shader.source_without(|_| false)
    } else if shader.own_functions().any(is_uncalled) {
        shader.source_without(|name| !is_uncalled(name))
    } else {
        String::new()
    };
    with_untranslated(backend, of_entry_points(backend, texts), &rest)
}

/// Whether the configuration keeps a subject's snapshots, as it does not a control's.
fn is_kept(lab: &Lab, subject: &Subject) -> bool {
    let is_own = |flavor| !lab.config.has_only_shaders() && lab.subjects().contains_key(flavor);
    subject.as_flavor().is_none_or(is_own)
}

/// The snapshots that the configuration calls for, however the command was narrowed.
fn expected(lab: &Lab, code: &Code) -> Result<Vec<Key>> {
    let mut shaders = lab.shader_names(&Selection::default())?;
    // A file that has lost all of its functions must not keep their snapshots.
    for (shader, _) in code.shaders.iter().filter(|(shader, _)| shader.file.is_none()) {
        shaders.remove(&shader.info.name);
    }
    let flavors = lab.subjects().keys().map(|name| Subject::flavor(name));
    let subjects =
        flavors.filter(|it| is_kept(lab, it)).chain(shaders.into_iter().map(Subject::Shader));
    let keys = |subject| Backend::VARIANTS.iter().map(move |backend| key(&subject, *backend));
    Ok(subjects.flat_map(keys).collect())
}

/// Which file holds a subject's code on a back end.
pub fn key(subject: &Subject, backend: Backend) -> Key {
    match subject {
        Subject::Flavor(name) => Key::new(name, backend),
        Subject::Shader(name) | Subject::Fault(name) => Key::of_shader(name, backend),
    }
}

fn snapshot(cell: &CodeCell) -> Snapshot {
    Snapshot { key: key(&cell.subject, cell.backend), text: cell.code.clone() }
}

/// Sets a cell's status, and any diff, from how its code compares with the snapshot in `store`.
pub fn compare(store: &Store, cell: &mut CodeCell) -> Result<()> {
    (cell.status, cell.detail, cell.changed_functions) = match store.check(&snapshot(cell))? {
        Status::Matches => (CodeStatus::Matches, None, Vec::new()),
        Status::Missing => (CodeStatus::Missing, None, Vec::new()),
        Status::Changed { diff, change, functions } => match change {
            Change::RenamedOnly => (CodeStatus::Renamed, Some(diff), functions),
            Change::Code => (CodeStatus::Changed, Some(diff), functions),
        },
    };
    Ok(())
}

/// Adds the code, and how it compares, to the results.
pub(crate) fn check(
    lab: &Lab,
    selection: &Selection,
    code: &Code,
    mode: Mode,
    results: &mut Results,
) -> Result<()> {
    let store = Store::new(lab.config.snapshots());
    let kept = mode == Mode::Review || lab.config.file.is_some() || !store.is_empty()?;
    let leaves_pending = mode == Mode::Review && std::env::var_os("CI").is_none();
    results.code = cells(lab, code);
    results.code.par_iter_mut().try_for_each(|cell| {
        if !kept || cell.status != CodeStatus::Unchecked || !is_kept(lab, &cell.subject) {
            return Ok(());
        }
        if leaves_pending {
            store.write_pending(&snapshot(cell))?;
        }
        compare(&store, cell)
    })?;
    if selection.takes(0) {
        results.orphans = store.orphans(&expected(lab, code)?)?;
    }
    Ok(())
}

/// Stores the code as the snapshots. Unless narrowed, it removes the orphans and returns them.
pub fn accept(lab: &Lab, selection: &Selection, code: &Code) -> Result<Vec<PathBuf>> {
    let mut valid = Vec::new();
    for cell in cells(lab, code) {
        let CodeCell { subject, backend, status, detail, .. } = &cell;
        if !is_kept(lab, subject) {
            bail!("`{subject}` is not one of the configuration's flavors, so it has no snapshots");
        }
        match (status, detail) {
            (CodeStatus::Unsupported, _) => {}
            (_, Some(fault)) => bail!("nothing was accepted: `{subject}` on {backend}: {fault}"),
            (_, None) => valid.push(snapshot(&cell)),
        }
    }
    let store = Store::new(lab.config.snapshots());
    if selection.narrows() {
        store.write(&valid)?;
        return Ok(Vec::new());
    }
    Ok(store.accept(&valid, &expected(lab, code)?)?)
}
