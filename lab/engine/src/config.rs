//! `fp64-lab.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fp64_lab_cost::Budget;
use fp64_lab_flavors::{FlavorSpec, with_variants};
use fp64_lab_probes::ProbeSpec;
use fp64_lab_results::CompilerKind;
use fp64_lab_runners::Selector;
use fp64_lab_source::{Source, nearest, read_text};
use fp64_lab_workflows::{Nightly, PullRequest};
use serde::Deserialize;

use crate::shader_spec::ShaderSpec;

/// The configuration's file name.
pub const FILE_NAME: &str = "fp64-lab.toml";

/// The configuration. With no file, everything has its default.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The file, if there is one.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    snapshots: Option<PathBuf>,
    baseline: Option<PathBuf>,
    /// The file lists `runners`, so each of them must be present.
    #[serde(skip)]
    pub names_runners: bool,
    /// The runners to use, unless `--runner` names others.
    pub runners: Option<Vec<Selector>>,
    /// Seconds that one kernel may take.
    pub time_limit: Option<NonZeroU32>,
    /// Whether a run that nothing narrows checks the suite of known faults.
    pub known_faults: Option<bool>,
    /// What a shader may cost to compile.
    pub budget: Budget,
    /// The compilers to ask for statistics, unless `--statistics` names others.
    pub statistics: Option<Vec<CompilerKind>>,
    /// The nightly jobs.
    pub nightly: Nightly,
    /// The pull-request job.
    pub pull_request: PullRequest,
    /// The user's flavors, with each variant as one of its own.
    pub flavors: BTreeMap<String, FlavorSpec>,
    /// The user's shaders.
    pub shaders: BTreeMap<String, ShaderSpec>,
    /// The user's probes, which join the built-in ones.
    pub probes: BTreeMap<String, ProbeSpec>,
}

impl Config {
    /// Reads the named file, or else the one in this folder or its `matrix/`, if there is one.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let usual = [PathBuf::from(FILE_NAME), Path::new("matrix").join(FILE_NAME)];
        let Some(file) = named.map(Path::to_owned).or(usual.into_iter().find(|path| path.exists()))
        else {
            return Ok(Self::default());
        };
        let source = Source::from_text(&file, read_text(&file)?);
        let config: Self = toml::from_str(source.text())
            .map_err(|error| source.diagnostic(error.span(), with_nearest_name(error.message())))?;
        let names_runners = config.runners.is_some();
        Ok(Self {
            file: Some(file),
            names_runners,
            flavors: with_variants(config.flavors)?,
            ..config
        })
    }

    /// Whether it has shaders and no flavors, so that its runs have no probes.
    pub fn has_only_shaders(&self) -> bool {
        self.flavors.is_empty() && !self.shaders.is_empty()
    }

    /// Whether its runs check the known faults. Unless it says so, a project's own runs do not.
    pub fn checks_faults(&self) -> bool {
        self.known_faults.unwrap_or(self.flavors.is_empty() && self.shaders.is_empty())
    }

    /// The folder that the configuration's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Where snapshots are kept.
    pub fn snapshots(&self) -> PathBuf {
        self.folder().join(self.snapshots.as_deref().unwrap_or(Path::new("snapshots")))
    }

    /// Where the baseline is kept.
    pub fn baseline(&self) -> PathBuf {
        self.folder().join(self.baseline.as_deref().unwrap_or(Path::new("baseline")))
    }
}

/// serde quotes an unknown key and then the known ones; this adds which was probably meant.
fn with_nearest_name(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let typed = quoted.next().filter(|_| message.starts_with("unknown"));
    match typed.and_then(|typed| Some((typed, nearest(typed, quoted)?))) {
        Some((typed, meant)) => format!("unknown name `{typed}`; did you mean `{meant}`?"),
        None => message.to_owned(),
    }
}
