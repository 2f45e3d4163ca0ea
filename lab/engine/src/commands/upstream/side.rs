//! What `compare` and `bisect` both need to put a lab on another translator.

use anyhow::Result;
use fp64_lab_results::{CodeStatus, Results};
use fp64_lab_upstream::Cache;

use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;
use crate::stages::snapshots::{self, Mode};
use crate::stages::{code, cost};

/// The folder in which other versions are built, which reports its progress.
pub fn open_cache() -> Result<Cache> {
    Ok(Cache::open(|message| note(message))?)
}

/// The code and its cost, held against neither snapshots nor a baseline.
pub fn code_and_cost(lab: &Lab, selection: &Selection) -> Result<Results> {
    let (flavors, shaders) = lab.flavors_and_shaders(selection)?;
    let mut results = lab.start_results(selection, &flavors);
    let code = code::generate(lab, selection, &flavors);
    let code = code.with_shaders(lab, selection, &shaders, &mut results)?;
    snapshots::check(lab, selection, &code, Mode::WhereKept, &mut results)?;
    forget_snapshots(&mut results);
    cost::measure(lab, selection, &code, &mut results)?;
    Ok(results)
}

/// Takes out how the code compares with its snapshots, which only the lab's own options can match.
pub(super) fn forget_snapshots(results: &mut Results) {
    results.orphans.clear();
    for cell in results.code.iter_mut().filter(|cell| !cell.code.is_empty()) {
        (cell.status, cell.detail) = (CodeStatus::Unchecked, None);
        cell.changed_functions.clear();
    }
}
