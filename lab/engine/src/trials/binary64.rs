//! Bit-exact trials of IEEE doubles.

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::binary64::{
    ARITHMETIC, ARITHMETIC_PROBES, CLOSE_CALL_PROBES, CLOSE_CALLS, Contract, DIFFERENCE_PROBES,
    DIFFERENCES, Function, Operands,
};
use fp64_lab_probes::{Format, Subnormals, digest, hex};
use fp64_lab_results::{Cell, ProbeInfo, Sample, Target};

use super::judge::{Judge, finite};
use super::{Entry, Trial, case_count};

const KIND: &str = "binary64";
/// Sets the number of cases for each function, which is also their seed.
const CASES_VARIABLE: &str = "FP64_LAB_BINARY64_CASES";
const DEFAULT_CASES: usize = 2048;
/// Wrong cases that a cell keeps.
const SAMPLES: usize = 5;
const LACKING: &str = "the flavor has no such correctly rounded function of `vec2u`";

/// These trials.
pub const ENTRIES: &[Entry] = &[
    Entry {
        names: &ARITHMETIC_PROBES,
        kind: KIND,
        make: || BitExact::boxed(&ARITHMETIC_PROBES, ARITHMETIC),
    },
    Entry {
        names: &CLOSE_CALL_PROBES,
        kind: KIND,
        make: || BitExact::boxed(&CLOSE_CALL_PROBES, CLOSE_CALLS),
    },
    Entry {
        names: &DIFFERENCE_PROBES,
        kind: KIND,
        make: || BitExact::boxed(&DIFFERENCE_PROBES, DIFFERENCES),
    },
];

/// One kernel that calls several functions, each on cases of its own.
struct BitExact {
    probes: &'static [&'static str],
    checks: Vec<Check>,
    lanes: usize,
}

struct Check {
    contract: &'static Contract,
    cases: Vec<Operands>,
}

/// A library's function for a check, and its place in the kernel.
struct Called<'a> {
    check: &'a Check,
    name: &'a str,
    /// Where its result starts in a lane.
    first_word: usize,
}

impl Check {
    fn words(&self, case: usize) -> impl Iterator<Item = u32> {
        let operands = self.cases[case].into_iter().take(self.contract.function.arity());
        operands.flat_map(|operand| Format::Binary64.encode(operand))
    }

    /// The library's function, if it has the right signature and claims to be correctly rounded.
    fn function<'a>(&self, flavor: &'a Flavor) -> Option<&'a str> {
        let name = match self.contract.function {
            Function::Op(op) => {
                let error = flavor.claim(Subnormals::Kept).relative_error(op);
                flavor.spec.ops.get(&op).filter(|_| error <= f64::EPSILON / 2.0)?.as_str()
            }
            Function::Named(name, _) => name,
        };
        flavor.has_function(name, &self.contract.signature()).then_some(name)
    }
}

impl Called<'_> {
    fn result(&self, lane: &[u32]) -> [u32; 2] {
        let words = &lane[self.first_word..][..self.check.contract.reference.result_words()];
        [words[0], words.get(1).copied().unwrap_or(0)]
    }

    fn sample(&self, operands: Operands, got: [u32; 2]) -> Sample {
        let Contract { function, reference, .. } = self.check.contract;
        let right = reference.words(operands);
        let finite = |words| finite(reference.value(words));
        let inputs = ('a'..).zip(operands).take(function.arity());
        Sample {
            inputs: inputs.map(|(name, value)| format!("{name}={}", hex(value))).collect(),
            expected: finite(right),
            got: reference.text(got),
            value: finite(got),
            error: finite(got)
                .zip(finite(right))
                .map(|(got, right)| (got - right).abs().min(f64::MAX)),
            tolerance: Some(0.0),
            reason: format!("`{}` must give {}", self.name, reference.text(right)),
        }
    }
}

impl BitExact {
    fn boxed(
        probes: &'static [&'static str],
        contracts: &'static [Contract],
    ) -> Result<Box<dyn Trial>> {
        let lanes = case_count(CASES_VARIABLE, DEFAULT_CASES)?;
        let check = |contract: &'static Contract| Check { contract, cases: contract.cases(lanes) };
        Ok(Box::new(Self { probes, checks: contracts.iter().map(check).collect(), lanes }))
    }

    /// Each function that the flavor has, in the order of the kernel's calls.
    fn called<'a>(&'a self, flavor: &'a Flavor) -> Vec<Called<'a>> {
        let (mut calls, mut first_word) = (Vec::new(), 0);
        for check in &self.checks {
            if let Some(name) = check.function(flavor) {
                calls.push(Called { check, name, first_word });
                first_word += check.contract.reference.result_words();
            }
        }
        calls
    }
}

impl Trial for BitExact {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |name: &&str| {
            let checks = self.checks.iter().filter(|check| check.contract.probe == *name);
            let functions = checks.clone().map(|check| match check.contract.function {
                Function::Op(op) => op.to_string(),
                Function::Named(name, _) => name.to_owned(),
            });
            let functions = functions.collect::<Vec<_>>().join(", ");
            let words = checks.flat_map(|check| (0..self.lanes).flat_map(|case| check.words(case)));
            ProbeInfo {
                name: (*name).to_owned(),
                description: format!("{functions}: the same bits as the host's doubles give"),
                kind: KIND.to_owned(),
                digest: digest(words),
                ..ProbeInfo::default()
            }
        };
        self.probes.iter().map(describe).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        let calls = self.called(flavor);
        let kernel = flavor
            .calling(calls.iter().map(|called| called.name))?
            .ok_or(NotCovered::OutOfScope(LACKING))?;
        let lane =
            |case| calls.iter().flat_map(|called| called.check.words(case)).collect::<Vec<_>>();
        Ok(Job::new(kernel, (0..self.lanes).map(lane)))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let (judge, calls) = (Judge::new(flavor, target), self.called(flavor));
        let judge_one = |probe: &&str| {
            let calls = calls.iter().filter(|called| called.check.contract.probe == *probe);
            let answers = calls.flat_map(|called| {
                let lanes = called.check.cases.iter().zip(words.chunks(job.output_stride()));
                lanes.map(move |(operands, lane)| (called, *operands, called.result(lane)))
            });
            let verdicts = answers.clone().map(|answer @ (called, operands, got)| {
                let reference = called.check.contract.reference;
                (answer, reference.accepts(operands, got, judge.claim.subnormals))
            });
            let results = answers.flat_map(|(.., got)| got);
            let cell = judge.check(probe, verdicts, results, SAMPLES, |(called, operands, got)| {
                called.sample(*operands, *got)
            });
            let Cell { judged, failed, .. } = cell;
            if judged == 0 {
                return judge.not_covered(probe, LACKING);
            }
            let message = format!("{failed} of {judged} cases are not bit-exact");
            Cell { message: (failed > 0).then_some(message), ..cell }
        };
        self.probes.iter().map(judge_one).collect()
    }
}
