//! `fp64-lab init`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use fp64_lab_report::terminal::plain;
use fp64_lab_results::write_atomically;
use fp64_lab_source::read_text;
use fp64_lab_workflows::{FILES, Library, Pin, RECORDS, address, configuration, find_libraries};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Status;
use crate::output;
use fp64_lab_engine::config::FILE_NAME;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::programs::output_of;
use fp64_lab_engine::stages::{code, snapshots};

/// The release that this binary was built for. The release workflow sets it.
const OWN_RELEASE: Option<&str> = option_env!("FP64_LAB_RELEASE");

const UNPINNED: &str = "\
This fp64-lab was built from source, so it has no release to pin. It works here as it is, but the
workflows stop with an error, on a machine with no fp64-lab on its path, until you run one of:
  fp64-lab init --release URL                    CI downloads checksummed binaries
  fp64-lab init --source URL --revision COMMIT   CI compiles Rust and C++, and caches the binary";

/// Write a configuration and GitHub workflows for this repository, overwriting nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab init
  fp64-lab init --library src/shaders/fp64.ts")]
pub struct Args {
    /// Your WGSL, TypeScript or JavaScript library, or the folder to search [default: here]
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
    /// Pin the release whose binaries and SHA256SUMS are at this address [default: this binary's]
    #[arg(long, value_name = "URL", conflicts_with = "source")]
    release: Option<String>,
    /// A copy of the release's SHA256SUMS, so that nothing is downloaded
    #[arg(long, value_name = "FILE", conflicts_with = "source")]
    checksums: Option<PathBuf>,
    /// Have CI build fp64-lab from the Git repository at this address
    #[arg(long, value_name = "URL", requires = "revision")]
    source: Option<String>,
    /// The commit of --source to build
    #[arg(long, value_name = "COMMIT", requires = "source")]
    revision: Option<String>,
}

/// What was done, and what is left to the user.
#[derive(Default, Serialize)]
struct Answer {
    written: Vec<PathBuf>,
    kept: Vec<PathBuf>,
    notes: Vec<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        if lab.options.config.is_some() {
            bail!("the workflows read {FILE_NAME} here or in matrix/, so init takes no --config");
        }
        let mut answer = Answer::default();
        let is_pinned = Path::new(Pin::PATH).exists();
        let pin = if is_pinned { None } else { self.pin(&mut answer)? };
        match &lab.config.file {
            Some(file) => answer.kept.push(file.clone()),
            None => self.configure(lab, &mut answer)?,
        }
        for (path, text) in FILES {
            answer.create(path, text)?;
        }
        match pin {
            Some(pin) => answer.create(Pin::PATH, &pin.to_string())?,
            None if is_pinned => answer.kept.push(Pin::PATH.into()),
            None => answer.notes.push(UNPINNED.to_owned()),
        }
        if !Path::new(".git").exists() {
            let note = "This is not the top of a Git repository, where GitHub looks for .github.";
            answer.notes.push(note.to_owned());
        }
        output::answer(&answer, || answer.text())?;
        Ok(Status::AsExpected)
    }

    fn pin(&self, answer: &mut Answer) -> Result<Option<Pin>> {
        if let (Some(source), Some(revision)) = (&self.source, &self.revision) {
            return Ok(Some(Pin::source(source, revision)?));
        }
        let Some(release) = self.release.as_deref().or(OWN_RELEASE) else {
            return match self.checksums {
                Some(_) => bail!("--checksums needs --release, to say where the binaries are"),
                None => Ok(None),
            };
        };
        let sums = match &self.checksums {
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
            answer.notes.push(note.to_owned());
        }
        Ok(Some(pin))
    }

    /// Writes the configuration, and the snapshots without which its first run would fail.
    fn configure(&self, lab: &Lab, answer: &mut Answer) -> Result<()> {
        let libraries = find_libraries(self.library.as_deref().unwrap_or(Path::new(".")));
        if let (Some(path), []) = (&self.library, &libraries[..]) {
            if let Some(why) = Library::refusal(path) {
                bail!("found no library in {}: {why}", path.display());
            }
            bail!(
                "found no library in {}: that is valid WGSL with a function such as `add64` or \
                 `mul_fp64` on two `vec2f`; run init without --library and declare the flavor \
                 in {FILE_NAME}",
                path.display()
            );
        }
        answer.create(FILE_NAME, &configuration(libraries.first()))?;
        answer.notes.push(describe(&libraries));
        if !Path::new(RECORDS).exists() {
            let lab = Lab::open(lab.options.clone())?;
            match snapshots::accept(&lab, &code::generate(&lab, &lab.flavors()?)) {
                Ok(_) => answer.written.push(lab.config.snapshots()),
                Err(error) => answer.notes.push(format!("There are no snapshots: {error:#}")),
            }
        }
        let next = "Next: `fp64-lab run` to see the results, `fp64-lab accept` to record them, \
                    and commit.";
        answer.notes.push(next.to_owned());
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

fn describe(libraries: &[Library]) -> String {
    let [library, others @ ..] = libraries else {
        return format!("Found no library, so only the built-in flavors run. See {FILE_NAME}.");
    };
    let ops: Vec<String> = library.ops.keys().map(ToString::to_string).collect();
    let mut text = format!("Found {} in {}.", ops.join(", "), library.part.file().display());
    for (path, guess) in &library.uniforms {
        text += &match guess {
            Some(value) => format!("\nGuessed {path} = {value} from its name."),
            None => format!("\nNothing can run until {FILE_NAME} gives {path} a value."),
        };
    }
    for other in others.iter().filter(|other| other.part.file() != library.part.file()) {
        text += &format!("\nLeft out another in {}.", other.part.file().display());
    }
    text
}

impl Answer {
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

    fn text(&self) -> String {
        let written = self.written.iter().map(|path| format!("wrote {}\n", path.display()));
        let kept = self.kept.iter().map(|path| format!("kept  {}\n", path.display()));
        let notes = self
            .notes
            .iter()
            .map(|note| format!("\n{}\n", note.lines().map(plain).collect::<Vec<_>>().join("\n")));
        written.chain(kept).chain(notes).collect()
    }
}
