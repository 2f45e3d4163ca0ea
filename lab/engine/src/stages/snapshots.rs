//! Holds generated code against its snapshots.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_kernel::{Backend, Fault, Language, Stage, contain_panic};
use fp64_lab_results::{CodeCell, CodeStatus, Results, Subject};
use fp64_lab_runners::Compilers;
use fp64_lab_snapshot::{Change, Key, Snapshot, Status, Store, render, with_untranslated};
use fp64_lab_translate::Shader;
use rayon::prelude::*;
use strum::VariantArray;

use super::code::Generated;
use crate::lab::Lab;
use crate::selection::Selection;

/// What a check does besides comparing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Nothing; and with neither a configuration nor a snapshot, there is nothing to compare.
    WhereKept,
    /// Leaves files for `cargo insta review`, except in CI.
    Review,
}

/// Each piece of code's snapshot, in order. A flavor's back ends are side by side in `code`.
fn snapshots(lab: &Lab, code: &[Generated]) -> Vec<Result<Snapshot, Fault>> {
    let of_one_flavor = |code: &[Generated]| {
        let public = code.first().and_then(|generated| generated.flavor.public_shader());
        code.par_iter().map(|one| snapshot(lab, one, public.as_ref())).collect::<Vec<_>>()
    };
    code.par_chunk_by(|a, b| a.flavor.name == b.flavor.name).flat_map(of_one_flavor).collect()
}

/// The code of every public function. What a back end cannot write is there as WGSL, so that a
/// helper which only one back end can express still shows its edits and fails no other.
fn snapshot(lab: &Lab, generated: &Generated, public: Option<&Shader>) -> Result<Snapshot, Fault> {
    let &Generated { flavor, ref kernel, backend, ref code } = generated;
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
    let text = with_untranslated(backend, text, &rest);
    Ok(Snapshot { key: Key::new(&flavor.name, backend), text })
}

/// The snapshots that the configuration calls for, however the command was narrowed.
fn expected(lab: &Lab) -> Vec<Key> {
    let keys = |flavor| Backend::VARIANTS.iter().map(move |backend| Key::new(flavor, *backend));
    lab.subjects().keys().flat_map(keys).collect()
}

/// A comparison as a cell holds it: the status, and any diff.
pub fn code_status(status: Status) -> (CodeStatus, Option<String>) {
    match status {
        Status::Matches => (CodeStatus::Matches, None),
        Status::Missing => (CodeStatus::Missing, None),
        Status::Changed { diff, change: Change::RenamedOnly } => (CodeStatus::Renamed, Some(diff)),
        Status::Changed { diff, change: Change::Code } => (CodeStatus::Changed, Some(diff)),
    }
}

/// Adds the code, and how it compares, to the results.
pub(crate) fn check(
    lab: &Lab,
    selection: &Selection,
    code: &[Generated],
    mode: Mode,
    results: &mut Results,
) -> Result<()> {
    let store = Store::new(lab.config.snapshots());
    let kept = mode == Mode::Review || lab.config.file.is_some() || !store.is_empty()?;
    let leaves_pending = mode == Mode::Review && std::env::var_os("CI").is_none();
    let compare = |snapshot: &Snapshot| -> Result<_> {
        if !kept || !lab.subjects().contains_key(&snapshot.key.subject) {
            return Ok((CodeStatus::Unchecked, None));
        }
        if leaves_pending {
            store.write_pending(snapshot)?;
        }
        Ok(code_status(store.check(snapshot)?))
    };
    let cell = |(generated, snapshot): (&Generated, Result<Snapshot, Fault>)| -> Result<CodeCell> {
        let ((status, detail), code) = match snapshot {
            Ok(snapshot) => (compare(&snapshot)?, snapshot.text),
            Err(Fault::Unsupported(why)) => ((CodeStatus::Unsupported, Some(why)), String::new()),
            Err(fault) => ((CodeStatus::Invalid, Some(fault.to_string())), String::new()),
        };
        Ok(CodeCell {
            subject: Subject::flavor(&generated.flavor.name),
            backend: generated.backend,
            translator: match generated.flavor.language {
                Language::Wgsl => lab.tools.translator.name().to_owned(),
                Language::Glsl => "none".to_owned(),
            },
            validator: Compilers::validator(generated.backend).map(str::to_owned),
            status,
            code,
            detail,
        })
    };
    results.code = code.par_iter().zip(snapshots(lab, code)).map(cell).collect::<Result<_>>()?;
    if selection.takes(0) {
        results.orphans = store.orphans(&expected(lab))?;
    }
    Ok(())
}

/// Stores the code as the snapshots. Unless narrowed, it removes the orphans and returns them.
pub fn accept(lab: &Lab, selection: &Selection, code: &[Generated]) -> Result<Vec<PathBuf>> {
    let mut valid = Vec::new();
    for (generated, snapshot) in code.iter().zip(snapshots(lab, code)) {
        let Generated { flavor, backend, .. } = generated;
        if !lab.subjects().contains_key(&flavor.name) {
            bail!(
                "`{}` is not one of the configuration's flavors, so it has no snapshots",
                flavor.name
            );
        }
        match snapshot {
            Ok(snapshot) => valid.push(snapshot),
            Err(Fault::Unsupported(_)) => {}
            Err(fault) => bail!("nothing was accepted: `{}` on {backend}: {fault}", flavor.name),
        }
    }
    let store = Store::new(lab.config.snapshots());
    if selection.narrows() {
        store.write(&valid)?;
        return Ok(Vec::new());
    }
    Ok(store.accept(&valid, &expected(lab))?)
}
