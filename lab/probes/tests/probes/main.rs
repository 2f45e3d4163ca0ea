//! Tests of the probes and the judge.

#![cfg(test)]

mod arithmetic;
mod built_in;
mod functions;
mod host;
mod judge;
mod near_ties;
mod spec;
mod text;

use fp64_lab_probes::{Cases, Format, Probe, ProbeSpec};
use proptest::test_runner::{Config, RngSeed};

/// The probes of one `[probes.p]` table.
fn expand(table: &str) -> Result<Vec<Probe>, String> {
    let spec: ProbeSpec = toml::from_str(table).map_err(|error| error.to_string())?;
    Probe::expand("p", &spec).map_err(|error| error.to_string())
}

/// A probe of one case, from `name=value` words.
fn single(expr: &str, values: &str) -> fp64_lab_probes::Result<Probe> {
    let values = values.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    Probe::single(
        expr,
        &values.map(|(name, value)| (name.into(), value.into())).collect::<Vec<_>>(),
        &[],
    )
}

fn case(expr: &str, values: &str) -> Cases {
    Cases::of(&single(expr, values).unwrap(), Format::DoubleSingle)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(64), failure_persistence: None, ..Config::default() }
}
