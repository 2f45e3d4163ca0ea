//! The options that several commands share.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use fp64_lab_engine::options::Options;
use fp64_lab_kernel::Backend;
use fp64_lab_results::Shard;
use fp64_lab_runners::Selector;
use fp64_lab_source::did_you_mean;
use strum::VariantArray;

/// How an answer is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Tables for a person
    #[default]
    Text,
    /// One JSON document
    Json,
}

/// Options that every command takes.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The configuration [default: fp64-lab.toml here or in matrix/]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Only this flavor; may be repeated
    #[arg(long = "flavor", global = true, value_name = "NAME")]
    pub flavors: Vec<String>,
    /// Only this runner, or its variants with some words (vulkan:compute); may be repeated
    #[arg(long = "runner", global = true, value_name = "NAME")]
    pub runners: Vec<Selector>,
    /// Only this back end: msl, hlsl, spirv or glsl; may be repeated
    #[arg(long = "backend", global = true, value_name = "NAME", value_parser = language)]
    languages: Vec<Language>,
    /// Only this probe, or this kind of probe (directed, sweep, tree, facts); may be repeated
    #[arg(long = "probe", global = true, value_name = "NAME")]
    pub probes: Vec<String>,
    /// Take one share of the cells
    #[arg(long, global = true, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Seconds that one kernel may take in a compiler or on a device [default: 30]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub time_limit: Option<u32>,
    /// Worker processes of each kind; more are faster on many cores, and take more memory [default: 2]
    #[arg(long, global = true, value_name = "N", env = "FP64_LAB_WORKERS")]
    pub workers: Option<NonZeroUsize>,
    /// Wait again for kernels that are known, or certain, to time out
    #[arg(long, global = true)]
    pub retry_timeouts: bool,
    /// Wait again for kernels whose time-outs are recorded, but not for larger ones after one
    #[arg(long, global = true)]
    pub retry_recorded: bool,
    /// Measure everything, and neither read nor write the cache of results
    #[arg(long, global = true, env = "FP64_LAB_NO_CACHE", value_parser = clap::builder::FalseyValueParser::new())]
    pub no_cache: bool,
    /// Your copy of d3dcompiler_47.dll, to run FXC under Wine
    #[arg(long, global = true, value_name = "DLL", env = "FP64_LAB_FXC")]
    pub fxc: Option<PathBuf>,
    /// How to print the answer
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
}

/// A back end, or none for WGSL itself, which `emit` can print.
#[derive(Clone, Copy, Debug)]
struct Language(Option<Backend>);

fn language(name: &str) -> Result<Language, String> {
    if name.eq_ignore_ascii_case("wgsl") {
        return Ok(Language(None));
    }
    one_of::<Backend>("back end")(name).map(|backend| Language(Some(backend)))
}

/// A parser for an enum's names, which answers a mistyped one with the nearest.
pub fn one_of<Choice: VariantArray + FromStr + Display>(
    noun: &'static str,
) -> impl Fn(&str) -> Result<Choice, String> + Clone {
    move |name| {
        let known = Choice::VARIANTS.iter().map(ToString::to_string);
        name.parse().map_err(|_| format!("there is no such {noun}{}", did_you_mean(name, known)))
    }
}

/// Splits `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, as in a=1e8")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl Common {
    /// Whether `--backend` names WGSL.
    pub fn names_wgsl(&self) -> bool {
        self.languages.iter().any(|language| language.0.is_none())
    }

    /// The engine's options.
    pub fn options(&self) -> Options {
        let Self { shard, time_limit, workers, retry_timeouts, retry_recorded, no_cache, .. } =
            *self;
        Options {
            config: self.config.clone(),
            flavors: self.flavors.clone(),
            runners: self.runners.clone(),
            backends: self.languages.iter().filter_map(|language| language.0).collect(),
            probes: self.probes.clone(),
            fxc: self.fxc.clone(),
            confirms_timeouts: false,
            shard,
            time_limit,
            workers,
            retry_timeouts,
            retry_recorded,
            no_cache,
        }
    }
}
