//! The options that several commands share.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::FalseyValueParser;
use clap::{Arg, ArgAction, ArgMatches, ValueEnum, value_parser};
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::settings::{Policy, Retry, Settings};
use fp64_lab_kernel::Backend;
use fp64_lab_results::{CompilerKind, Shard};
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

/// An option that several commands take. `commands/table.rs` says which take each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, VariantArray)]
// The prefix keeps these ids apart from those of a command's own options.
#[strum(serialize_all = "kebab-case", prefix = "--")]
pub enum Shared {
    Config,
    Flavor,
    Shader,
    Fault,
    Runner,
    Backend,
    Probe,
    Shard,
    TimeLimit,
    Workers,
    RetryTimeouts,
    RetryRecorded,
    NoCache,
    Fxc,
    Dxc,
    Statistics,
    Format,
}

impl Shared {
    /// Its declaration.
    pub fn arg(self) -> Arg {
        let id: &'static str = self.into();
        let arg = Arg::new(id).long(id.trim_start_matches('-'));
        let what = arg.clone().help_heading("What to run");
        let how = arg.clone().help_heading("How to run it");
        let only = what.clone().value_name("NAME").action(ArgAction::Append);
        let switch = how.clone().action(ArgAction::SetTrue);
        match self {
            Self::Config => (arg.value_name("FILE").value_parser(value_parser!(PathBuf)))
                .help("The configuration [default: fp64-lab.toml here or in matrix/]"),
            Self::Flavor => only.help("Only this flavor; may be repeated"),
            Self::Shader => only.help("Only this shader of the configuration; may be repeated"),
            Self::Fault => only.help("Only this known fault of translation, or `all` of them; may be repeated"),
            Self::Runner => only.value_parser(value_parser!(Selector)).help(
                "Only this runner, or its variants with some words (vulkan:compute); may be repeated",
            ),
            Self::Backend => (only.value_parser(one_of::<Backend>("back end")))
                .help("Only this back end: msl, hlsl, spirv or glsl; may be repeated"),
            Self::Probe => only.help(
                "Only this probe, or this kind of probe (directed, sweep, tree, facts); may be repeated",
            ),
            Self::Shard => (what.value_name("I/N").value_parser(value_parser!(Shard)))
                .help("Take one share of the cells"),
            Self::TimeLimit => (how.value_name("SECONDS").value_parser(value_parser!(u32).range(1..)))
                .help("Seconds that one kernel may take in a compiler or on a device [default: 30]"),
            Self::Workers => (how.value_name("N").value_parser(value_parser!(NonZeroUsize)))
                .env("FP64_LAB_WORKERS")
                .help("Worker processes of each kind [default: as many as the cores and free memory allow]"),
            Self::RetryTimeouts => {
                switch.help("Wait again for kernels that are known, or certain, to time out")
            }
            Self::RetryRecorded => switch.help(
                "Wait again for kernels whose time-outs are recorded, but not for larger ones after one",
            ),
            Self::NoCache => (switch.env("FP64_LAB_NO_CACHE").value_parser(FalseyValueParser::new()))
                .help("Measure everything, and neither read nor write the cache of results"),
            Self::Fxc => (how.value_name("DLL").value_parser(value_parser!(PathBuf)))
                .env("FP64_LAB_FXC")
                .help("Your copy of d3dcompiler_47.dll, to run FXC under Wine"),
            Self::Dxc => (how.value_name("DLL").value_parser(value_parser!(PathBuf)))
                .env("FP64_LAB_DXC")
                .help("Your copy of dxcompiler.dll, to run DXC [default: the one beside FXC]"),
            Self::Statistics => (only.value_name("COMPILER").value_parser(compiler).value_delimiter(','))
                .help("Take statistics only from radv, llvm, dxc, fxc or vulkan, or from `none`; may be repeated"),
            Self::Format => (arg.value_name("FORMAT").value_parser(value_parser!(Format)))
                .default_value("text")
                .help("How to print the answer"),
        }
    }

    /// Its values, of which a command that does not take it has none.
    fn all<T: Clone + Send + Sync + 'static>(self, given: &ArgMatches) -> Vec<T> {
        let id: &str = self.into();
        let values = given.ids().any(|known| known == id).then(|| given.get_many(id));
        values.flatten().into_iter().flatten().cloned().collect()
    }

    /// Its value, if it has one.
    pub fn value<T: Clone + Send + Sync + 'static>(self, given: &ArgMatches) -> Option<T> {
        self.all(given).pop()
    }
}

/// What a command was asked to run.
pub fn selection(given: &ArgMatches) -> Selection {
    Selection {
        flavors: Shared::Flavor.all(given),
        shaders: Shared::Shader.all(given),
        faults: Shared::Fault.all(given),
        runners: Shared::Runner.all(given),
        backends: Shared::Backend.all(given),
        probes: Shared::Probe.all(given),
        shard: Shared::Shard.value(given),
    }
}

/// How a command was asked to run it.
pub fn settings(given: &ArgMatches) -> Settings {
    let is_set = |switch: Shared| switch.value(given).unwrap_or(false);
    let retry = match (is_set(Shared::RetryTimeouts), is_set(Shared::RetryRecorded)) {
        (true, _) => Retry::Always,
        (false, true) => Retry::Recorded,
        (false, false) => Retry::Never,
    };
    let compilers: Vec<Option<CompilerKind>> = Shared::Statistics.all(given);
    Settings {
        statistics: (!compilers.is_empty()).then(|| compilers.into_iter().flatten().collect()),
        config: Shared::Config.value(given),
        time_limit: Shared::TimeLimit.value(given),
        workers: Shared::Workers.value(given),
        fxc: Shared::Fxc.value(given),
        dxc: Shared::Dxc.value(given),
        policy: Policy { no_cache: is_set(Shared::NoCache), retry, confirms_timeouts: false },
    }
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

/// A compiler that gives statistics, or `none`.
fn compiler(name: &str) -> Result<Option<CompilerKind>, String> {
    (name != "none").then(|| one_of("compiler")(name)).transpose()
}

/// Splits `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, as in a=1e8")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
