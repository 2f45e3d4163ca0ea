//! Puts findings where GitHub shows them.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fp64_lab_engine::reports::append;
use fp64_lab_report::annotations;
use fp64_lab_results::Results;
use fp64_lab_results::join::Base;

/// Adds `summary` to the step's, and returns the workflow commands that mark the lines at fault.
pub fn annotate(results: &Results, base: Option<&Base>, summary: &str) -> Result<String> {
    tell_github("GITHUB_STEP_SUMMARY", summary)?;
    let top = repository()?;
    Ok(annotations(results, base, |file| path_from(&top, file)))
}

/// Adds to the file that GitHub names in `variable`. Elsewhere there is none.
pub fn tell_github(variable: &str, text: &str) -> Result<()> {
    let path = env::var_os(variable).filter(|path| !path.is_empty());
    path.map_or(Ok(()), |path| append(path.as_ref(), text))
}

/// The top folder of the checkout that this runs in.
fn repository() -> Result<PathBuf> {
    let here = env::current_dir()?;
    let checkout = here.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let top = checkout.or(env::var_os("GITHUB_WORKSPACE").map(PathBuf::from)).unwrap_or(here);
    Ok(top.canonicalize().unwrap_or(top))
}

/// The path of a file under `top`, as GitHub spells it. The results may come from Windows.
fn path_from(top: &Path, file: &Path) -> Option<String> {
    let file = Path::new(&file.to_str()?.replace('\\', "/")).canonicalize().ok()?;
    Some(file.strip_prefix(top).ok()?.to_str()?.replace('\\', "/"))
}
