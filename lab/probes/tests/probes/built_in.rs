//! The built-in probes pass what is right and catch what is wrong.

use std::collections::HashSet;
use std::sync::LazyLock;

use fp64_lab_probes::{Cases, Claim, Format, Op, Probe, ProbeKind, Subnormals, built_in};

use crate::host::{Host, published};

static PROBES: LazyLock<Vec<(Probe, Cases)>> = LazyLock::new(|| {
    let specs = built_in().unwrap();
    let probes = specs.iter().flat_map(|(name, spec)| Probe::expand(name, spec).unwrap());
    probes.map(|probe| (probe.clone(), Cases::of(&probe, Format::DoubleSingle))).collect()
});

fn failed_by(host: Host, claim: &Claim) -> Vec<&'static str> {
    let failed = PROBES.iter().filter(|(probe, cases)| {
        !cases.judge(claim, |case| host.run(&probe.expr, cases, case)).passed()
    });
    failed.map(|(probe, _)| probe.name.as_str()).collect()
}

#[test]
fn plain_f32_fails_every_probe() {
    for (probe, cases) in PROBES.iter() {
        assert!(cases.exposes_f32(Subnormals::Kept), "{}", probe.name);
        assert!(cases.exposes_f32(Subnormals::MayFlush), "{}", probe.name);
    }
}

/// No contraction or simplification of f32 algebra can do better than the nearest f32.
#[test]
fn even_the_nearest_f32_fails_every_probe() {
    for (probe, cases) in PROBES.iter() {
        for subnormals in [Subnormals::Kept, Subnormals::MayFlush] {
            let claim = Claim { subnormals, ..Claim::default() };
            let judgement =
                cases.judge(&claim, |case| [(cases.expected(case) as f32).to_bits(), 0]);
            assert!(judgement.failed > 0, "{}", probe.name);
        }
    }
}

#[test]
fn textbook_arithmetic_passes_every_case_at_its_published_bounds() {
    for (probe, cases) in PROBES.iter() {
        let judgement = cases
            .judge(&published(Subnormals::Kept), |case| Host::Sound.run(&probe.expr, cases, case));
        assert!(judgement.passed(), "{}: {judgement:#?}", probe.name);
        assert_eq!(judgement.judged, cases.len(), "{}", probe.name);
        assert!(judgement.bits > 44.0, "{}: {} bits", probe.name, judgement.bits);
    }
}

#[test]
fn flushing_fails_only_underflow_and_only_if_unclaimed() {
    assert_eq!(
        failed_by(Host::Flushing, &published(Subnormals::Kept)),
        ["add-underflow", "mul-underflow"]
    );
    assert_eq!(failed_by(Host::Flushing, &published(Subnormals::MayFlush)), [""; 0]);
}

#[test]
fn planted_faults_are_caught_at_the_default_claim() {
    let faults: [(Host, &[&str]); 9] = [
        (Host::SloppyAdd, &["add", "sub", "add-to-zero", "sub-to-zero"]),
        (Host::QuickSumInAnyOrder, &["add", "add-promoted", "sub-gaps"]),
        (Host::DroppedCrossTerm, &["mul", "cancelling-product", "cancelling-square"]),
        (Host::UnfusedFma, &["mul-promoted", "div-promoted", "sqrt-promoted", "mul-ties"]),
        (Host::UncorrectedQuotient, &["div", "cancelling-quotient-promoted"]),
        (Host::DivisorLowWordIgnored, &["div", "cancelling-quotient"]),
        (Host::RadicandLowWordIgnored, &["sqrt", "cancelling-root"]),
        (Host::TiesAwayFromZero, &["add-ties", "add-gaps"]),
        (Host::NegativeZero, &["add-to-zero", "sub-to-zero"]),
    ];
    for (host, catchers) in faults {
        for name in catchers {
            let (probe, cases) = PROBES.iter().find(|(probe, _)| probe.name == *name).unwrap();
            let judgement =
                cases.judge(&Claim::default(), |case| host.run(&probe.expr, cases, case));
            assert!(judgement.failed > 0, "{name} misses {host:?}");
        }
    }
}

#[test]
fn sweeps_refute_a_claim_one_bit_better_than_the_published_one() {
    let mut claim = published(Subnormals::Kept);
    claim.bits.values_mut().for_each(|bits| *bits += 1.0);
    let failed = failed_by(Host::Sound, &claim);
    for name in ["add", "sub", "mul", "sqrt"] {
        assert!(failed.contains(&name), "{name} is not among {failed:?}");
    }
}

#[test]
fn the_hosts_doubles_pass_at_53_bits() {
    let ops = [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Sqrt];
    let claim = Claim { bits: ops.map(|op| (op, 53.0)).into(), ..Claim::default() };
    for (probe, _) in PROBES.iter() {
        let cases = Cases::of(probe, Format::Binary64);
        let judgement = cases.judge(&claim, |case| {
            Format::Binary64.encode(crate::arithmetic::in_doubles(&probe.expr, &cases, case))
        });
        assert!(judgement.passed(), "{}: {judgement:#?}", probe.name);
        assert_eq!(judgement.judged, cases.len(), "{}", probe.name);
    }
}

#[test]
fn random_inputs_are_normalised_pairs_of_normal_words() {
    for (probe, cases) in PROBES.iter().filter(|(probe, _)| probe.kind != ProbeKind::Directed) {
        assert!(probe.kind == ProbeKind::Tree || cases.len() >= 20_000, "{}", probe.name);
        for case in 0..cases.len() {
            for (words, promoted) in
                cases.words(case).as_chunks::<2>().0.iter().zip(&probe.promoted)
            {
                let [high, low] = words.map(f32::from_bits);
                assert!(
                    high.is_normal() && !low.is_subnormal() && high + low == high,
                    "{words:x?}"
                );
                assert!(!promoted || words[1] == 0);
            }
        }
    }
}

#[test]
fn there_are_few_shaders_to_compile() {
    let shaders: HashSet<_> =
        PROBES.iter().map(|(probe, _)| (&probe.expr, &probe.promoted)).collect();
    assert!(shaders.len() <= 27, "{}", shaders.len());
}

/// Baselines record bits, which mean nothing if the inputs move.
#[test]
fn generated_probes_are_the_same_everywhere() {
    let generated = PROBES.iter().filter(|(probe, _)| probe.kind != ProbeKind::Directed);
    let lines: Vec<_> = generated
        .map(|(probe, cases)| format!("{} {} {}", cases.digest(), probe.name, probe.expr))
        .collect();
    let pinned: Vec<_> = include_str!("generated.txt").lines().collect();
    assert!(lines == pinned, "generated.txt should be:\n{}", lines.join("\n"));
}
