//! Writes a configuration and GitHub workflows for a repository, overwriting nothing.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use fp64_lab_discover::{NearMiss, discover};
use fp64_lab_results::write_atomically;
use fp64_lab_source::read_text;
use fp64_lab_workflows::{FILES, Pin, RECORDS, address, configuration};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::findings;
use crate::programs::output_of;
use fp64_lab_engine::config::FILE_NAME;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::run;
use fp64_lab_engine::selection::Selection;

/// The release that this binary was built for. The release workflow sets it.
const OWN_RELEASE: Option<&str> = option_env!("FP64_LAB_RELEASE");

const UNPINNED: &str = "\
This fp64-lab was built from source, so it has no release to pin. It works here as it is, but the
workflows stop with an error, on a machine with no fp64-lab on its path, until you run one of:
  fp64-lab init --release URL                    CI downloads checksummed binaries
  fp64-lab init --source URL --revision COMMIT   CI compiles Rust and C++, and caches the binary";

const BY_HAND: &str = "\
A library has a function that adds or multiplies two pairs of f32, and a shader has an entry point.
Declare yours in fp64-lab.toml, under [flavors.NAME] or [shaders.NAME], and run init again.";

/// What the user chose.
pub struct Setup<'a> {
    /// The library, or the folder to search for one.
    pub library: Option<&'a Path>,
    /// The address of the release to pin, if not this binary's.
    pub release: Option<&'a str>,
    /// A copy of that release's checksums.
    pub checksums: Option<&'a Path>,
    /// A repository and a commit for CI to build, in place of a release.
    pub source: Option<(&'a str, &'a str)>,
}

/// What was done, and what is left to the user.
#[derive(Default, Serialize)]
pub struct SetupOutcome {
    /// The files that were made.
    pub written: Vec<PathBuf>,
    /// Those that were there already.
    pub kept: Vec<PathBuf>,
    /// What the user should know or do next.
    pub notes: Vec<String>,
    /// Every source that looked like a library or a shader, and was left out.
    pub near_misses: Vec<NearMiss>,
}

impl Setup<'_> {
    /// Sets up the repository in the current folder.
    pub fn write(&self, lab: &Lab) -> Result<SetupOutcome> {
        let mut outcome = SetupOutcome::default();
        let is_pinned = Path::new(Pin::PATH).exists();
        let pin = if is_pinned { None } else { self.pin(&mut outcome)? };
        match &lab.config.file {
            Some(file) if lab.config.flavors.is_empty() && lab.config.shaders.is_empty() => bail!(
                "{} declares no flavor and no shader, so the workflows would test nothing of \
                 yours; declare one, or remove the file for init to search",
                file.display()
            ),
            Some(file) => outcome.kept.push(file.clone()),
            None => self.configure(lab, &mut outcome)?,
        }
        for (path, text) in FILES {
            outcome.create(path, text)?;
        }
        match pin {
            Some(pin) => outcome.create(Pin::PATH, &pin.to_string())?,
            None if is_pinned => outcome.kept.push(Pin::PATH.into()),
            None => outcome.notes.push(UNPINNED.to_owned()),
        }
        if !Path::new(".git").exists() {
            let note = "This is not the top of a Git repository, where GitHub looks for .github.";
            outcome.notes.push(note.to_owned());
        }
        Ok(outcome)
    }

    fn pin(&self, outcome: &mut SetupOutcome) -> Result<Option<Pin>> {
        if let Some((source, revision)) = self.source {
            return Ok(Some(Pin::source(source, revision)?));
        }
        let Some(release) = self.release.or(OWN_RELEASE) else {
            return match self.checksums {
                Some(_) => bail!("--checksums needs --release, to say where the binaries are"),
                None => Ok(None),
            };
        };
        let sums = match self.checksums {
            Some(file) => read_text(file)?,
            None => download(&format!("{}/SHA256SUMS", address(release)?))?,
        };
        let pin = Pin::release(release, &sums)?;
        // A binary cannot hold its own checksum, but it can vouch for a list that has it.
        let own = std::fs::read(std::env::current_exe()?).context("cannot read this program")?;
        if !pin.lists(&hex::encode(Sha256::digest(own))) {
            if self.release.is_none() {
                bail!("the checksums of {release} lack this binary's; download it again");
            }
            let note = "This binary is not one of that release's, so CI's results may differ.";
            outcome.notes.push(note.to_owned());
        }
        Ok(Some(pin))
    }

    /// Writes the configuration, and the snapshots without which its first run would fail.
    fn configure(&self, lab: &Lab, outcome: &mut SetupOutcome) -> Result<()> {
        let path = self.library.unwrap_or(Path::new("."));
        path.metadata().with_context(|| format!("cannot search {}", path.display()))?;
        let found = discover(lab, path)?;
        let lacks = match (self.library, found.libraries.is_empty(), found.shaders.is_empty()) {
            (Some(_), true, _) => Some(format!("no library in {}", path.display())),
            (None, true, true) => Some("no library and no shader".to_owned()),
            _ => None,
        };
        if let Some(lacks) = lacks {
            let misses: String =
                findings::near_misses(&found).map(|text| format!("\n{text}")).collect();
            bail!("found {lacks}, and so wrote nothing{misses}\n{BY_HAND}");
        }
        let languages = Vec::from_iter(found.libraries.iter().map(|library| library.language));
        let text = configuration(&found.tables(), &languages, !found.shaders.is_empty());
        outcome.create(FILE_NAME, &text)?;
        outcome.notes.extend(findings::notes(&found));
        outcome.near_misses = found.near_misses;
        if !Path::new(RECORDS).exists() {
            let lab = Lab::open(lab.settings.clone())?;
            match run::snapshots(&lab, &Selection::default(), true) {
                Ok(_) => outcome.written.push(lab.config.snapshots()),
                Err(error) => outcome.notes.push(format!("There are no snapshots: {error:#}")),
            }
        }
        let next = "Next: `fp64-lab run` to see the results, `fp64-lab accept` to record them, \
                    and commit.";
        outcome.notes.push(next.to_owned());
        Ok(())
    }
}

fn download(url: &str) -> Result<String> {
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--silent", "--show-error", "--location", "--max-time", "60", url]);
    let bytes = output_of(&mut curl)
        .with_context(|| format!("cannot download {url}; fetch it and pass --checksums FILE"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl SetupOutcome {
    /// Writes a file, unless anything has its name already.
    fn create(&mut self, path: &str, text: &str) -> Result<()> {
        let path = Path::new(path);
        if path.symlink_metadata().is_ok() {
            self.kept.push(path.into());
        } else {
            // Half a file would be kept by the next `init`.
            write_atomically(path, text.as_bytes())?;
            self.written.push(path.into());
        }
        Ok(())
    }
}
