//! Audits generated programs until enough are proved.

use fp64_lab_audit::{Premise, Subject, Verdict};
use fp64_lab_source::{Defines, Source};

use crate::case::{Case, LANES};
use crate::coverage::{constructs, live_operations};
use crate::reference::{Assumed, Reference};
use crate::tally::Tally;

/// A program with fewer lanes of normal values than this would pass almost whatever it gave.
const FEWEST_NORMAL_LANES: usize = LANES / 4;

/// What the audit makes of a program.
pub enum Audited {
    /// naga rejects it, as it does a constant expression that overflows.
    Invalid,
    Refused,
    Proved(Assumed),
}

/// Audits the function `subject`, in a file that also holds its caller.
pub fn audit(case: &Case) -> Audited {
    let source = Source::from_text("", case.wgsl());
    let Ok(subject) = Subject::file(&source, &Defines::default(), Some("subject")) else {
        return Audited::Invalid;
    };
    if !subject.is_proved() {
        return Audited::Refused;
    }
    let audit = subject.audit();
    assert_eq!(audit.verdict, Verdict::Proved, "seed {}", case.seed);
    let named =
        audit.assumptions.iter().map(|it| (it.premise, it.location.as_ref().map(|at| at.line)));
    Audited::Proved(Assumed::Named(named.collect()))
}

/// Whether enough of a program's lanes have no excuse from the start.
pub fn is_testable(program: &Reference) -> bool {
    program.is_abnormal.iter().filter(|&&is_abnormal| !is_abnormal).count() >= FEWEST_NORMAL_LANES
}

/// Takes seeds in turn, and counts what becomes of each.
pub struct Sampler {
    pub next_seed: u64,
    pub tally: Tally,
    /// The doubtful programs that the audit has refused, for the controls.
    pub refused: Vec<Case>,
}

impl Sampler {
    pub fn next_proved(&mut self) -> Reference {
        loop {
            let case = Case::new(self.next_seed);
            self.next_seed += 1;
            if let Some(program) = self.try_case(case) {
                return program;
            }
        }
    }

    fn try_case(&mut self, case: Case) -> Option<Reference> {
        let column = if case.is_doubtful { "doubtful" } else { "plain" };
        let tally = &mut self.tally;
        let mut count = |row: &str| {
            [column, "all"].into_iter().for_each(|column| tally.add("Programs", row, column, 1));
        };
        count("generated");
        let program = match audit(&case) {
            Audited::Invalid => {
                count("not valid WGSL");
                return None;
            }
            Audited::Refused => {
                count("not proved");
                self.refused.extend(case.is_doubtful.then(|| case.clone()));
                None
            }
            Audited::Proved(assumed) => {
                let program = Reference::new(case.clone(), assumed).unwrap_or_else(|why| {
                    panic!("seed {} is proved, but {why}:\n{}", case.seed, case.wgsl())
                });
                if !is_testable(&program) {
                    count("proved, but left out: few lanes have only normal values");
                    return None;
                }
                count("proved and run");
                let premises = [
                    Premise::Accuracy,
                    Premise::InRange,
                    Premise::UniformWord,
                    Premise::NormalValues,
                ];
                for premise in premises.into_iter().filter(|&it| program.assumed.anywhere(it)) {
                    count(&format!("proved and run, assuming {premise:?}"));
                }
                if !program.assumed.anywhere(Premise::Accuracy) {
                    count("proved and run, with no inexact operation");
                }
                Some(program)
            }
        };
        for construct in constructs(&case) {
            tally.add("Coverage of WGSL", construct, "proved", usize::from(program.is_some()));
            tally.add("Coverage of WGSL", construct, "tried", 1);
        }
        for operation in program.iter().flat_map(|it| live_operations(&it.tracer)) {
            tally.add("Coverage of operations that reach an output", &operation, "proved", 1);
        }
        program
    }
}
