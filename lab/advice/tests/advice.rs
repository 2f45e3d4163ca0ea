//! How evidence is weighed.

#![cfg(test)]

use fp64_lab_advice::{Candidate, Knowledge, Observations, Query, Rule, Speed, Stack, Strength};
use fp64_lab_kernel::Backend;
use fp64_lab_results::{Cause, Evidence, Target, Verdict};
use strum::VariantArray;

type Cells = &'static [(&'static str, Verdict, Option<Cause>)];

const ADD: (&str, Verdict, Option<Cause>) = ("add", Verdict::Pass, None);
const PASSES: Cells = &[ADD, ("mul", Verdict::Pass, None)];
const FAILS: Cells = &[ADD, ("mul", Verdict::Fail, None)];
const STALLS: Cells = &[ADD, ("mul", Verdict::Error, Some(Cause::TimedOut))];
const SKIPS: Cells = &[ADD, ("mul", Verdict::Skipped, Some(Cause::Unsupported))];
const NARROWED: Cells = &[ADD];

fn device(runner: &str, name: &str) -> Target {
    Target { device: Some(name.to_owned()), ..Target::new(runner, Evidence::Device, "naga") }
}

/// The devices in these tests run through wgpu, and each runner reads SPIR-V or MSL.
fn describe(target: &Target) -> Query {
    let reads_msl = matches!(target.runner.as_str(), "metal" | "msl-llvm");
    let backend = if reads_msl { Backend::Msl } else { Backend::Spirv };
    Query::of(target, Some(backend), (target.evidence == Evidence::Device).then_some(Stack::Wgpu))
}

fn query(renderer: &str, backend: Backend, stack: Stack) -> Query {
    let (backend, stack) = (Some(backend), Some(stack));
    Query { renderer: renderer.to_owned(), backend, stack, ..Query::default() }
}

fn rule(seen: &[(&Target, &str, Cells)], query: &Query) -> Rule {
    let mut observations = Observations::new(describe);
    for (target, flavor, cells) in seen {
        observations.add(target, flavor, cells.iter().copied());
    }
    let candidates =
        [("integer", 4), ("fenced", 3), ("fused", 2), ("naive", 1)].map(|(name, size)| Candidate {
            name: name.to_owned(),
            size,
            proved: name != "naive",
            conditional: name == "fused",
            integer: name == "integer",
            backends: Backend::VARIANTS.to_vec(),
        });
    let probes = ["add", "mul"].map(str::to_owned).into();
    let knowledge = Knowledge { candidates: candidates.into(), probes, observations };
    knowledge.decide().rule(&query.situation())
}

#[track_caller]
fn assert_gives(seen: &[(&Target, &str, Cells)], query: &Query, flavor: &str, strength: Strength) {
    let rule = rule(seen, query);
    assert_eq!((rule.flavor.as_deref(), rule.strength), (Some(flavor), Some(strength)), "{rule:?}");
}

#[test]
fn an_unproved_pass_holds_only_for_its_vendor_back_end_and_stack() {
    let card = device("vulkan", "GeForce 1");
    let seen = [(&card, "naive", PASSES), (&card, "fenced", PASSES)];
    for (renderer, backend, stack, flavor, strength) in [
        ("GeForce 1", Backend::Spirv, Stack::Wgpu, "naive", Strength::Device),
        ("GeForce 10", Backend::Spirv, Stack::Wgpu, "naive", Strength::Vendor),
        ("GeForce 1", Backend::Spirv, Stack::Dawn, "fenced", Strength::Vendor),
        ("GeForce 1", Backend::Hlsl, Stack::Wgpu, "fenced", Strength::Proof),
        ("Radeon 1", Backend::Spirv, Stack::Wgpu, "fenced", Strength::Proof),
    ] {
        assert_gives(&seen, &query(renderer, backend, stack), flavor, strength);
    }
}

#[test]
fn an_unproved_flavor_needs_a_complete_pass_on_hardware() {
    let card = device("vulkan", "GeForce 1");
    let there = query("GeForce 1", Backend::Spirv, Stack::Wgpu);
    let other_stage = Target { variant: Some("vertex".to_owned()), ..card.clone() };
    for cells in [FAILS, STALLS, SKIPS, NARROWED] {
        assert_gives(&[(&card, "naive", cells)], &there, "fenced", Strength::Proof);
    }
    for second in [&card, &other_stage] {
        let seen = [(second, "naive", FAILS), (&card, "naive", PASSES)];
        assert_gives(&seen, &there, "fenced", Strength::Proof);
    }
    let software = Target { software: true, ..device("vulkan", "SwiftShader") };
    let compiler = Target::new("spirv-opt", Evidence::Compiler, "naga");
    let seen =
        [(&software, "naive", PASSES), (&compiler, "naive", PASSES), (&compiler, "fenced", PASSES)];
    for query in [there, query("SwiftShader", Backend::Spirv, Stack::Wgpu)] {
        assert_gives(&seen, &query, "fenced", Strength::StandIn);
    }
}

#[test]
fn a_failure_outweighs_a_proof_until_a_nearer_pass() {
    let (bad, good) = (device("vulkan", "Mali 1"), device("vulkan", "Mali 2"));
    let seen = [(&bad, "fenced", FAILS), (&good, "fenced", PASSES)];
    let on = |renderer| query(renderer, Backend::Spirv, Stack::Wgpu);
    assert_gives(&seen, &on("Mali 2"), "fenced", Strength::Device);
    for query in [on("Mali 1"), on("Mali 3"), Query::default()] {
        assert_gives(&seen, &query, "integer", Strength::Proof);
    }
}

#[test]
fn apple_gets_integer_until_a_complete_run_on_its_hardware() {
    let (mac, llvm) =
        (device("metal", "Apple M2"), Target::new("msl-llvm", Evidence::Compiler, ""));
    let phone = query("Apple GPU", Backend::Msl, Stack::Webkit);
    let untested = [(&llvm, "fenced", PASSES), (&mac, "fenced", NARROWED)];
    assert_gives(&untested, &phone, "integer", Strength::Proof);
    assert!(rule(&untested, &phone).notes[0].contains("published"));
    let tested = [(&mac, "fenced", PASSES)];
    assert_gives(&tested, &phone, "fenced", Strength::Vendor);
    assert!(rule(&tested, &phone).notes.is_empty());
}

#[test]
fn a_conditional_flavor_needs_a_complete_pass_on_the_very_device() {
    let card = device("vulkan", "GeForce 1");
    let compiler = Target::new("spirv-opt", Evidence::Compiler, "naga");
    let seen = [(&card, "fused", PASSES), (&compiler, "fused", PASSES)];
    let there = query("GeForce 1", Backend::Spirv, Stack::Wgpu);
    assert_gives(&seen, &there, "fused", Strength::Device);
    assert!(rule(&seen, &there).notes[0].contains("--startup-test"));
    for elsewhere in [
        query("GeForce 2", Backend::Spirv, Stack::Wgpu),
        query("GeForce 1", Backend::Spirv, Stack::Dawn),
        query("GeForce 1", Backend::Hlsl, Stack::Wgpu),
        Query::default(),
    ] {
        assert_gives(&seen, &elsewhere, "fenced", Strength::Proof);
    }
    for cells in [FAILS, STALLS, SKIPS, NARROWED] {
        assert_gives(&[(&card, "fused", cells)], &there, "fenced", Strength::Proof);
    }
}

#[test]
fn speed_is_the_median_run() {
    let speed = Speed::of(&[4.0, 1.0, 2.0], 1_000_000_000).unwrap();
    assert_eq!((speed.to_string().as_str(), speed.spread), ("2.00 ns", 1.5));
    assert_eq!(Speed::of(&[0.0], 1), None);
}
