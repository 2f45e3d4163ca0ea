//! Runs cargo on the worker's package.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::{Cache, Error, new_fields};

/// How many of the compiler's errors are quoted.
const ERRORS_SHOWN: usize = 3;

/// Whether a package is one of those that wgpu's repository holds.
pub(crate) fn is_upstream(package: &str) -> bool {
    matches!(package.split(['-', '_']).next(), Some("naga" | "wgpu"))
}

/// Cargo, for the package as it was last written.
pub(crate) struct Cargo<'a> {
    pub(crate) cache: &'a Cache,
    /// What to call the checkout in errors.
    pub(crate) checkout: &'a str,
}

impl Cargo<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.current_dir(self.cache.package()).env("CARGO_TARGET_DIR", self.cache.target());
        cargo.args(arguments).args(["--quiet", "--color=never"]);
        cargo
    }

    fn output(&self, command: &mut Command) -> Result<String, Error> {
        let output = command.output().map_err(Error::start("cargo"))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(self.broken(&String::from_utf8_lossy(&output.stderr))),
        }
    }

    fn broken(&self, message: &str) -> Error {
        Error::Broken { checkout: self.checkout.to_owned(), message: message.trim().to_owned() }
    }

    /// The version of each part of naga and wgpu in the worker. None may be a published release.
    pub(crate) fn upstream_versions(&self) -> Result<BTreeMap<String, String>, Error> {
        let mut tree = self.command(&["tree", "--edges=normal", "--prefix=none"]);
        let mut versions = BTreeMap::new();
        for line in self.output(&mut tree)?.lines() {
            // A package's line is `NAME vVERSION`, then its source unless that is a registry.
            let package = line.trim_end_matches(" (*)");
            match package.split(' ').collect::<Vec<_>>()[..] {
                [name, _] if is_upstream(name) => {
                    let (checkout, package) = (self.checkout.to_owned(), package.to_owned());
                    return Err(Error::Published { checkout, package });
                }
                [name, version, ..] if is_upstream(name) => {
                    versions.insert(name.to_owned(), version.trim_start_matches('v').to_owned());
                }
                _ => {}
            }
        }
        Ok(versions)
    }

    /// Forgets every build of these packages.
    pub(crate) fn clean<'a>(
        &self,
        packages: impl Iterator<Item = &'a String>,
    ) -> Result<(), Error> {
        let mut clean = self.command(&["clean", "--profile=worker"]);
        self.output(clean.args(packages.map(|name| format!("--package={name}")))).map(drop)
    }

    /// Builds the worker, which stays at the path returned until the next build.
    pub(crate) fn build(&self) -> Result<PathBuf, Error> {
        let (messages, complaints) = self.run_build().map_err(Error::start("cargo"))?;
        if let Some(worker) = messages.iter().find_map(|message| message["executable"].as_str()) {
            return Ok(worker.into());
        }
        // Each round only adds fields that were missing, so the rounds end.
        let filled = new_fields::fill(&self.cache.package(), &messages)?;
        if !filled.is_empty() {
            let fields = Vec::from_iter(filled).join(", ");
            (self.cache.note)(&format!("  new fields in the API get their defaults: {fields}"));
            return self.build();
        }
        let errors: Vec<&Value> =
            messages.iter().filter(|message| message["message"]["level"] == "error").collect();
        if errors.is_empty() {
            return Err(self.broken(&complaints));
        }
        let texts = errors.iter().filter_map(|error| error["message"]["rendered"].as_str());
        let message = texts.take(ERRORS_SHOWN).collect::<String>().trim().to_owned();
        let is_in_lab = |error: &&Value| {
            error["target"]["name"].as_str().is_some_and(|n| n.starts_with("fp64"))
        };
        match errors.iter().all(is_in_lab) {
            true => Err(Error::ApiChanged { checkout: self.checkout.to_owned(), message }),
            false => Err(self.broken(&message)),
        }
    }

    /// The compiler's messages, and what cargo itself had to say.
    fn run_build(&self) -> io::Result<(Vec<Value>, String)> {
        let (mut log, (output, their_output)) = (tempfile::tempfile()?, io::pipe()?);
        let mut cargo = (self.command(&["build", "--profile=worker", "--message-format=json"]))
            .stdout(their_output)
            .stderr(log.try_clone()?)
            .spawn()?;
        let lines = BufReader::new(output).lines().map_while(Result::ok);
        let messages = lines.filter_map(|line| serde_json::from_str(&line).ok());
        let messages = messages.inspect(|message| self.note_progress(message)).collect();
        cargo.wait()?;
        let mut complaints = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut complaints)?;
        Ok((messages, String::from_utf8_lossy(&complaints).into_owned()))
    }

    fn note_progress(&self, message: &Value) {
        let name = message["target"]["name"].as_str().unwrap_or_default();
        if message["fresh"] == false && matches!(name, "naga" | "wgpu_hal" | "wgpu_core" | "wgpu") {
            (self.cache.note)(&format!("  compiled {name}"));
        }
    }
}
