//! A runner in one configuration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a runner's results are evidence of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// What the code means under IEEE arithmetic with no rewrites.
    Reference,
    /// What a compiler is licensed to do. Nothing was measured.
    Model,
    /// What a real compiler did, run on the CPU.
    Compiler,
    /// What a real WebGPU or WebGL stack did.
    Device,
}

/// A runner in one configuration, with the versions that produced its results.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// The runner's name.
    pub runner: String,
    /// What tells this configuration from the runner's others. It survives upgrades.
    pub variant: Option<String>,
    /// What its results are evidence of.
    pub evidence: Evidence,
    /// The adapter or the compiler release. Each has its own baseline.
    pub device: Option<String>,
    /// The adapter runs on the CPU.
    #[serde(default)]
    pub software: bool,
    /// What turned the WGSL into what ran.
    pub translator: String,
    /// The shader compiler and its version, where the lab can tell.
    pub compiler: Option<String>,
    /// The driver and its version.
    pub driver: Option<String>,
    /// What tells it from a target of the same name on another machine, in merged results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<String>,
}

impl Target {
    /// A target with no variant, device, compiler or driver.
    pub fn new(runner: impl ToString, evidence: Evidence, translator: impl Into<String>) -> Self {
        Self {
            runner: runner.to_string(),
            variant: None,
            evidence,
            device: None,
            software: false,
            translator: translator.into(),
            compiler: None,
            driver: None,
            twin: None,
        }
    }

    /// `runner`, or `runner:variant`. `--runner` takes it.
    pub fn selector(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{}:{variant}", self.runner),
            None => self.runner.clone(),
        }
    }

    /// The selector, with `@twin` after it if it has one. Cells name their target by it.
    pub fn id(&self) -> String {
        match &self.twin {
            Some(twin) => format!("{}@{twin}", self.selector()),
            None => self.selector(),
        }
    }

    /// The kind of evidence, with a software adapter labelled as one.
    pub fn evidence_label(&self) -> String {
        if self.software { "software device".to_owned() } else { self.evidence.to_string() }
    }

    /// Each tool beneath the results that has a version, by its role.
    pub fn versions(&self) -> BTreeMap<&'static str, &str> {
        let roles =
            [("compiler", &self.compiler), ("driver", &self.driver), ("device", &self.device)];
        let known =
            roles.into_iter().filter_map(|(role, version)| Some((role, version.as_deref()?)));
        known.chain([("translator", self.translator.as_str())]).collect()
    }

    /// Each tool whose version is not what it was in an earlier run, in words.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let before = old.versions();
        let changed = |(role, now): (&str, &str)| {
            let was = before.get(role).filter(|was| **was != now)?;
            Some(format!("the {role} changed from {was} to {now}"))
        };
        self.versions().into_iter().filter_map(changed).collect()
    }
}

/// Text as lower-case words of any script, joined by hyphens, safe in a file name and on a command line.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
