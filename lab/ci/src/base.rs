//! Reads another commit's snapshots and baseline through git, and leaves the checkout as it is.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use fp64_lab_results::join::Base;
use fp64_lab_results::{CodeStatus, Results};
use fp64_lab_snapshot::Store;
use tempfile::TempDir;

use crate::programs::output_of;
use fp64_lab_engine::config::Config;
use fp64_lab_engine::stages::snapshots::{compare, key};

fn git(arguments: &[&str]) -> Result<Vec<u8>> {
    output_of(Command::new("git").arg("--literal-pathspecs").args(arguments))
}

/// The commit that `revision` names.
pub fn resolve(revision: &str) -> Result<String> {
    let name = format!("{revision}^{{commit}}");
    let found = git(&["rev-parse", "--quiet", "--verify", "--short=12", "--end-of-options", &name]);
    match found.map(String::from_utf8) {
        // `^REV` verifies too, and comes back with its caret.
        Ok(Ok(commit)) if !commit.starts_with('^') => Ok(commit.trim().to_owned()),
        _ => bail!(
            "git finds no commit `{revision}` here; fetch it, or on GitHub check out with \
             `fetch-depth: 2`"
        ),
    }
}

/// A copy of the files that `commit` has directly in `folder`, with the given extension.
fn extract(commit: &str, folder: &Path, extension: &str) -> Result<TempDir> {
    let copy = tempfile::tempdir()?;
    let inside = format!("{}/", Path::new(".").join(folder).display());
    let listing = git(&["ls-tree", "-z", commit, "--", &inside])
        .with_context(|| format!("cannot read {} at {commit}", folder.display()))?;
    for entry in String::from_utf8_lossy(&listing).split('\0') {
        let Some((about, path)) = entry.split_once('\t') else { continue };
        let path = Path::new(path);
        if let [_, "blob", object] = about.split(' ').collect::<Vec<_>>()[..]
            && let Some(name) = path.file_name()
            && path.extension() == Some(extension.as_ref())
        {
            std::fs::write(copy.path().join(name), git(&["cat-file", "blob", object])?)?;
        }
    }
    Ok(copy)
}

/// Holds `results` against the snapshots and the baseline of `revision`.
pub fn judge(config: &Config, results: &Results, revision: &str) -> Result<Base> {
    use CodeStatus::{Changed, Matches, Missing, Renamed};
    let commit = resolve(revision)?;
    let snapshots = extract(&commit, &config.snapshots(), "snap")?;
    let store = Store::new(snapshots.path());
    let mut judged = results.clone();
    let mut keys = Vec::new();
    for cell in &mut judged.code {
        let is_supported = cell.status != CodeStatus::Unsupported;
        keys.extend(is_supported.then(|| key(&cell.subject, cell.backend)));
        if matches!(cell.status, Matches | Renamed | Changed | Missing) {
            compare(&store, cell)?;
        }
    }
    // A narrowed run has less code than the configuration, and what it skips is still on disk.
    let unmatched = store.orphans(&keys)?;
    let names = unmatched.iter().filter_map(|path| path.file_name()).map(PathBuf::from);
    judged.orphans = names.filter(|name| !config.snapshots().join(name).exists()).collect();

    let baseline = extract(&commit, &config.baseline(), "toml")?;
    Base::new(commit, results, judged, [baseline.path(), &config.baseline()])
        .context("the baseline is unusable")
}
