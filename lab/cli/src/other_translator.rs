//! The options that name a translator other than the built-in naga.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::upstream::Other;

/// The options of which a command that needs another translator must be given one.
pub const CHOICES: &str = "translator";

/// Another translator, if any is named.
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new(CHOICES))]
pub struct OtherTranslator {
    /// Translate with a wgpu checkout, or with a revision of --repo
    #[arg(long, value_name = "PATH|REV", group = CHOICES)]
    wgpu: Option<String>,
    /// Translate with a naga-cli, for the compiler runners
    #[arg(long, value_name = "PROGRAM", group = CHOICES, conflicts_with = "repo")]
    naga_cli: Option<PathBuf>,
    /// Translate with any command, for the compiler runners; it may use {input}, {output},
    /// {backend}, {format} and {entry_point}
    #[arg(long, value_name = "LINE", group = CHOICES, conflicts_with = "repo")]
    command: Option<String>,
    /// The wgpu repository in which revisions are named [default: wgpu's own, on GitHub]
    #[arg(long, value_name = "PATH|URL", requires = "wgpu")]
    repo: Option<String>,
}

impl OtherTranslator {
    /// The one that was named.
    pub fn named(&self) -> Option<Other<'_>> {
        let repository = self.repo.as_deref();
        let wgpu = self.wgpu.as_deref().map(|version| Other::Wgpu { version, repository });
        wgpu.or(self.naga_cli.as_deref().map(Other::NagaCli))
            .or(self.command.as_deref().map(Other::Command))
    }

    /// The options as they were given, for a command that is printed.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let naga_cli = self.naga_cli.as_ref().map(|program| program.display().to_string());
        let given = [
            ("wgpu", self.wgpu.clone()),
            ("repo", self.repo.clone()),
            ("naga-cli", naga_cli),
            ("command", self.command.clone()),
        ];
        given.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)))
    }

    /// The lab whose runners use the translator that was named, or `None` if none was.
    pub fn lab(&self, lab: &Lab, selection: &Selection) -> Result<Option<Lab>> {
        self.named().map(|other| other.lab(lab, || lab.runners(selection))).transpose()
    }
}
