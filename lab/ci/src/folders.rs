//! Where the steps leave their files for one another.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use fp64_lab_results::write_atomically;
use fp64_lab_workflows::Job;

/// Keeps results out of git, where a committed file would stand in for a job that left none.
const IGNORE: &str = "fp64-lab-out/.gitignore";
/// Where each job leaves a folder of its name. The workflows upload and download these three.
pub const JOBS: &str = "fp64-lab-out/jobs";
/// Where the night before is unpacked.
pub const PREVIOUS: &str = "fp64-lab-out/previous";
/// Where tonight leaves a folder for each configuration.
pub const NIGHT: &str = "fp64-lab-out/night";

/// Where a job leaves its results.
pub fn results_file(job: &Job) -> String {
    format!("{JOBS}/{}/results.json", job.id)
}

/// Makes an empty folder, so that nothing from an earlier run passes for this one's.
pub fn empty_folder(folder: &Path) -> Result<()> {
    write_atomically(Path::new(IGNORE), b"*\n")?;
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => std::fs::create_dir_all(folder),
    }
    .with_context(|| format!("cannot clear {}", folder.display()))
}
