//! Holds generated code against its snapshots.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_kernel::{Backend, Fault, Language};
use fp64_lab_results::{CodeCell, CodeStatus, Results};
use fp64_lab_runners::Compilers;
use fp64_lab_snapshot::{Change, Key, Snapshot, Status, Store, render};
use rayon::prelude::*;
use strum::VariantArray;

use super::code::Generated;
use crate::lab::Lab;

/// What a check does besides comparing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Nothing; and with neither a configuration nor a snapshot, there is nothing to compare.
    WhereKept,
    /// Leaves files for `cargo insta review`, except in CI.
    Review,
}

fn snapshot(generated: &Generated) -> Result<Snapshot, Fault> {
    let code = &generated.code.as_ref().map_err(Clone::clone)?.translation.code;
    let text = render(generated.backend, code).map_err(Fault::failed)?;
    Ok(Snapshot { key: Key::new(&generated.flavor.name, generated.backend), text })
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
pub fn check(lab: &Lab, code: &[Generated], mode: Mode, results: &mut Results) -> Result<()> {
    let store = Store::new(lab.config.snapshots());
    let kept = mode == Mode::Review || lab.config.file.is_some() || !store.is_empty()?;
    let leaves_pending = mode == Mode::Review && std::env::var_os("CI").is_none();
    let compare = |snapshot: &Snapshot| -> Result<_> {
        if !kept || !lab.subjects().contains_key(&snapshot.key.flavor) {
            return Ok((CodeStatus::Unchecked, None));
        }
        if leaves_pending {
            store.write_pending(snapshot)?;
        }
        Ok(code_status(store.check(snapshot)?))
    };
    let cell = |generated: &Generated| -> Result<CodeCell> {
        let ((status, detail), code) = match snapshot(generated) {
            Ok(snapshot) => (compare(&snapshot)?, snapshot.text),
            Err(Fault::Unsupported(why)) => ((CodeStatus::Unsupported, Some(why)), String::new()),
            Err(fault) => ((CodeStatus::Invalid, Some(fault.to_string())), String::new()),
        };
        Ok(CodeCell {
            flavor: generated.flavor.name.clone(),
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
    results.code = code.par_iter().map(cell).collect::<Result<_>>()?;
    if lab.options.takes(0) {
        results.orphans = store.orphans(&expected(lab))?;
    }
    Ok(())
}

/// Stores the code as the snapshots. Unless narrowed, it removes the orphans and returns them.
pub fn accept(lab: &Lab, code: &[Generated]) -> Result<Vec<PathBuf>> {
    let mut snapshots = Vec::new();
    for generated in code {
        let Generated { flavor, backend, .. } = generated;
        if !lab.subjects().contains_key(&flavor.name) {
            bail!(
                "`{}` is not one of the configuration's flavors, so it has no snapshots",
                flavor.name
            );
        }
        match snapshot(generated) {
            Ok(snapshot) => snapshots.push(snapshot),
            Err(Fault::Unsupported(_)) => {}
            Err(fault) => bail!("nothing was accepted: `{}` on {backend}: {fault}", flavor.name),
        }
    }
    let store = Store::new(lab.config.snapshots());
    if lab.options.narrows() {
        store.write(&snapshots)?;
        return Ok(Vec::new());
    }
    Ok(store.accept(&snapshots, &expected(lab))?)
}
