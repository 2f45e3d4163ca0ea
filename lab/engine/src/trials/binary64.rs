//! Bit-exact trials of IEEE doubles.

use anyhow::Result;
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::binary64::{
    ARITHMETIC, ARITHMETIC_PROBES, CLOSE_CALL_PROBES, CLOSE_CALLS, Contract, DIFFERENCE_PROBES,
    DIFFERENCES, Function, Operands,
};
use fp64_lab_probes::{Format, Subnormals, digest, hex};
use fp64_lab_results::{Cell, ProbeInfo, Sample, Target};

use super::{Entry, Trial, case_count, subnormals};
use crate::stages::judge::{finite, not_covered, tallied};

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
    duties: Vec<Duty>,
    lanes: usize,
}

struct Duty {
    contract: &'static Contract,
    cases: Vec<Operands>,
}

/// A library's function for a duty, and its place in the kernel.
struct Called<'a> {
    duty: &'a Duty,
    name: &'a str,
    /// Where its result starts in a lane.
    first_word: usize,
}

impl Duty {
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
        let words = &lane[self.first_word..][..self.duty.contract.reference.result_words()];
        [words[0], words.get(1).copied().unwrap_or(0)]
    }

    fn sample(&self, operands: Operands, got: [u32; 2]) -> Sample {
        let Contract { function, reference, .. } = self.duty.contract;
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
        let duty = |contract: &'static Contract| Duty { contract, cases: contract.cases(lanes) };
        Ok(Box::new(Self { probes, duties: contracts.iter().map(duty).collect(), lanes }))
    }

    /// Each function that the flavor has, in the order of the kernel's calls.
    fn called<'a>(&'a self, flavor: &'a Flavor) -> Vec<Called<'a>> {
        let (mut calls, mut first_word) = (Vec::new(), 0);
        for duty in &self.duties {
            if let Some(name) = duty.function(flavor) {
                calls.push(Called { duty, name, first_word });
                first_word += duty.contract.reference.result_words();
            }
        }
        calls
    }
}

impl Trial for BitExact {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |name: &&str| {
            let duties = self.duties.iter().filter(|duty| duty.contract.probe == *name);
            let functions = duties.clone().map(|duty| match duty.contract.function {
                Function::Op(op) => op.to_string(),
                Function::Named(name, _) => name.to_owned(),
            });
            let functions = functions.collect::<Vec<_>>().join(", ");
            let words = duties.flat_map(|duty| (0..self.lanes).flat_map(|case| duty.words(case)));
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

    fn job(&self, flavor: &Flavor) -> Result<Job, String> {
        let calls = self.called(flavor);
        let kernel = flavor.calling(calls.iter().map(|called| called.name))?.ok_or(LACKING)?;
        let lane =
            |case| calls.iter().flat_map(|called| called.duty.words(case)).collect::<Vec<_>>();
        Ok(Job::new(kernel, (0..self.lanes).map(lane)))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let calls = self.called(flavor);
        let judge_one = |probe: &&str| {
            let (mut results, mut failed, mut worst) = (Vec::new(), 0, Vec::new());
            for called in calls.iter().filter(|called| called.duty.contract.probe == *probe) {
                let Duty { contract, cases } = called.duty;
                for (operands, lane) in cases.iter().zip(words.chunks(job.output_stride())) {
                    let got = called.result(lane);
                    results.push(got);
                    if !contract.reference.accepts(*operands, got, subnormals(target)) {
                        failed += 1;
                        worst.extend((failed <= SAMPLES).then(|| called.sample(*operands, got)));
                    }
                }
            }
            let names = [&flavor.name, *probe, &target.id()];
            let judged = results.len();
            if judged == 0 {
                return not_covered(names, LACKING);
            }
            let message =
                (failed > 0).then(|| format!("{failed} of {judged} cases are not bit-exact"));
            Cell { message, worst, ..tallied(names, judged, failed, results.into_flattened()) }
        };
        self.probes.iter().map(judge_one).collect()
    }
}
