//! The commands by job, and the shared options that each one reads.

use std::fmt::Write;

use clap::Command;
use strum::VariantArray;

use crate::options::Shared::{self, *};

/// Groups of shared options.
type Groups = &'static [&'static [Shared]];

/// For choosing flavors.
const FLAVORS: &[Shared] = &[Config, Flavor];
/// For choosing flavors and shaders.
const SUBJECTS: &[Shared] = &[Config, Flavor, Shader];
/// For work that a compiler or a device does in a worker.
const LIMITS: &[Shared] = &[TimeLimit, Workers];
/// For work whose results are cached: flavors' code, their audits and their probes.
const CACHED: &[Shared] = &[TimeLimit, Workers, NoCache];
/// For finding runners.
const RUNNERS: &[Shared] = &[Runner, Fxc, Dxc];
/// For flavors' code in each back end.
const CODE: &[Shared] = &[Backend, Shard];
/// For that code, and what compilers make of it.
const COSTS: &[Shared] = &[Backend, Shard, Statistics];
/// For probes, whose time-outs the baseline records.
const PROBES: &[Shared] = &[Probe, RetryTimeouts, RetryRecorded];

/// Each job, with its commands in the order that `--help` lists them.
const JOBS: [(&str, &[(&str, Groups)]); 7] = [
    (
        "Check a library",
        &[
            ("run", &[SUBJECTS, RUNNERS, PROBES, COSTS, CACHED, &[Fault, Format]]),
            ("probe", &[FLAVORS, RUNNERS, PROBES, CACHED, &[Shard, Format]]),
            ("snapshot", &[SUBJECTS, CODE, CACHED, &[Format]]),
            ("accept", &[SUBJECTS, RUNNERS, COSTS, CACHED, &[Fault, Probe, RetryTimeouts, Format]]),
            ("eval", &[FLAVORS, RUNNERS, LIMITS, &[RetryTimeouts, Format]]),
        ],
    ),
    (
        "Check or repair a shader",
        &[
            ("audit", &[SUBJECTS, LIMITS, &[Format]]),
            ("harden", &[LIMITS, &[Format]]),
            ("cost", &[SUBJECTS, RUNNERS, COSTS, CACHED, &[Format]]),
            ("call", &[RUNNERS, LIMITS, &[Config, Format]]),
            ("capture", &[&[Format]]),
            ("check", &[RUNNERS, LIMITS, &[Config, Format]]),
            ("reduce", &[RUNNERS, LIMITS, &[Config, Format]]),
        ],
    ),
    (
        "Choose a flavor",
        &[
            ("recommend", &[FLAVORS, CACHED, &[Format]]),
            ("bench", &[FLAVORS, CACHED, &[Runner, Format]]),
            ("page", &[FLAVORS, CACHED, &[Runner, Probe, Format]]),
            ("emit", &[&[Config, TimeLimit, Format]]),
        ],
    ),
    (
        "Read results",
        &[
            ("report", &[&[Config, Format]]),
            ("diff", &[&[Config, Format]]),
            ("merge", &[&[Config, Format]]),
        ],
    ),
    (
        "Follow naga and wgpu",
        &[
            ("compare", &[SUBJECTS, RUNNERS, PROBES, CODE, CACHED, &[Fault, Format]]),
            ("bisect", &[CACHED, &[Config, Fxc, Dxc, Format]]),
        ],
    ),
    ("Automate", &[("init", &[CACHED, &[Format]]), ("ci", &[])]),
    (
        "Set up this machine",
        &[
            ("runners", &[RUNNERS, LIMITS, &[Config, Format]]),
            ("calibrate", &[SUBJECTS, LIMITS, &[Fxc, Format]]),
            ("completions", &[]),
        ],
    ),
];

/// The steps of `ci`. A job does what the configuration says, so nothing narrows it.
const CI_STEPS: [(&str, Groups); 5] = [
    ("plan", &[&[Config, Format]]),
    ("needs", &[&[Config, Format]]),
    ("run", &[LIMITS, &[Config, Fxc, Dxc, Format]]),
    ("recall", &[&[Format]]),
    ("conclude", &[&[Config, Format]]),
];

/// Gives each command its shared options, and has `--help` list the commands by job.
pub fn apply(mut cli: Command) -> Command {
    // A script may give the same options to every command, before its name or after it.
    let everywhere = Shared::VARIANTS
        .iter()
        .filter(|option| !matches!(option, Backend | Shader | Fault | Statistics));
    cli = cli.args(everywhere.map(|option| option.arg().env(None).global(true).hide(true)));
    let bold = *cli.get_styles().get_literal();
    let header = *cli.get_styles().get_header();
    let mut listing = String::new();
    for (job, commands) in JOBS {
        _ = writeln!(listing, "{header}{job}:{header:#}");
        for (name, _) in commands {
            let about = cli.find_subcommand(name).and_then(Command::get_about).cloned();
            _ = writeln!(listing, "  {bold}{name:<11}{bold:#}  {}", about.unwrap_or_default());
        }
        listing.push('\n');
        cli = with_options(cli, commands);
    }
    cli.mut_subcommand("ci", |ci| with_options(ci, &CI_STEPS)).help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{header}Options:{header:#}\n\
         {{options}}{{after-help}}"
    ))
}

fn with_options(parent: Command, commands: &[(&str, Groups)]) -> Command {
    commands.iter().fold(parent, |parent, (name, groups)| {
        let mut options = groups.concat();
        options.sort();
        parent.mut_subcommand(name, |command| command.args(options.into_iter().map(Shared::arg)))
    })
}
