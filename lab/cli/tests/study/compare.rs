//! Holds what each compiler gives against `strict`.

use std::fmt::Write;

use crate::case::{Case, LANES, Lane};
use crate::compilers::Compiler;
use crate::reference::{Assumed, Reference};
use crate::sample::{Audited, audit};
use crate::tally::Tally;

pub const PROVED: &str = "Proved programs";
pub const CONTROLS: &str = "Controls";
const LANE_COUNTS: &str = "Lanes of proved programs";

/// What a difference with no excuse shows.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Finding {
    #[strum(to_string = "false proof")]
    FalseProof,
    /// The compiler gives the same wrong words with fast-math off.
    #[strum(to_string = "miscompiled without fast-math too")]
    Miscompiled,
    /// FXC's code is right once the copies that it makes with float instructions are exact.
    #[strum(to_string = "copied by a float instruction")]
    InexactCopy,
}

/// A proved program that a compiler changed.
pub struct Difference<'c> {
    pub compiler: &'c Compiler,
    pub finding: Finding,
    case: Case,
    /// The first lane that differs: its input, what `strict` gives, and what the compiler gave.
    words: [Lane; 3],
    lanes: usize,
}

impl<'c> Difference<'c> {
    fn find(compiler: &'c Compiler, program: &Reference, got: &[Lane]) -> Option<Self> {
        let lanes = program.unexcused(got);
        let &first = lanes.first()?;
        let is_shared = |safe: Vec<Lane>| lanes.iter().all(|&lane| safe[lane] == got[lane]);
        let is_right = |mended: Vec<Lane>| program.unexcused(&mended).is_empty();
        // What an assumption would have excused is float behaviour that the proof failed to name.
        let lenient = Reference::new(program.case.clone(), Assumed::Everything).unwrap();
        let finding = if lenient.unexcused(got).is_empty() {
            Finding::FalseProof
        } else if compiler.run_without_fast_math(program).is_some_and(is_shared) {
            Finding::Miscompiled
        } else if compiler.run_with_exact_copies(program).is_some_and(is_right) {
            Finding::InexactCopy
        } else {
            Finding::FalseProof
        };
        let words = [program.inputs[first], program.outputs[first], got[first]];
        Some(Self { compiler, finding, case: program.case.clone(), words, lanes: lanes.len() })
    }

    /// The same finding in a smaller program that is still proved. One that lavapipe shows only
    /// beside other programs stays as it is.
    pub fn reduced(self) -> Self {
        let find = |case: &Case| {
            let Audited::Proved(assumed) = audit(case) else { return None };
            let program = Reference::new(case.clone(), assumed).ok()?;
            let got = self.compiler.run(&[&program]).remove(0).ok()?;
            Self::find(self.compiler, &program, &got).filter(|it| it.finding == self.finding)
        };
        if find(&self.case).is_none() {
            return self;
        }
        find(&self.case.reduced(|case| find(case).is_some())).unwrap_or(self)
    }

    pub fn describe(&self) -> String {
        let Self { compiler, finding, case, words, lanes } = self;
        let mut text =
            format!("{finding}: seed {}, on {}, in {lanes} lanes\n", case.seed, compiler.name);
        for (label, words) in ["input ", "strict", "got   "].iter().zip(words) {
            let [x, y, z, _] = words.map(f32::from_bits);
            writeln!(text, "{label} {words:08x?} = {x:?} {y:?} {z:?} {}", words[3]).unwrap();
        }
        text + &case.wgsl()
    }
}

/// Runs proved programs on one compiler, and gives those that differ with no excuse.
pub fn compare<'c>(
    compiler: &'c Compiler,
    programs: &[&Reference],
    tally: &mut Tally,
) -> Vec<Difference<'c>> {
    let mut count = |table, column: &str, count| tally.add(table, &compiler.name, column, count);
    for column in [Finding::FalseProof, Finding::Miscompiled, Finding::InexactCopy] {
        count(PROVED, &column.to_string(), 0);
    }
    let mut differences = Vec::new();
    for (program, got) in programs.iter().zip(compiler.run(programs)) {
        count(PROVED, "compared", usize::from(got.is_ok()));
        count(PROVED, "refused", usize::from(got.is_err()));
        let got = match got {
            Ok(got) => got,
            Err(fault) => {
                println!("refused: seed {}, by {}: {fault}", program.case.seed, compiler.name);
                continue;
            }
        };
        let mut is_excused = true;
        for (lane, &words) in got.iter().enumerate() {
            if words == program.outputs[lane] {
                count(LANE_COUNTS, "equal", 1);
            } else if let Some(excuse) = program.excuse(lane, words) {
                count(LANE_COUNTS, &format!("excused by {excuse}"), 1);
            } else {
                count(LANE_COUNTS, "not excused", 1);
                is_excused = false;
            }
        }
        count(LANE_COUNTS, "compared", LANES);
        count(PROVED, "equal in every lane", usize::from(got == program.outputs));
        if !is_excused {
            let difference = Difference::find(compiler, program, &got).unwrap();
            count(PROVED, &difference.finding.to_string(), 1);
            differences.push(difference);
        }
    }
    differences
}

/// Runs programs that have no proof, and counts those that differ beyond every assumption.
pub fn control(compiler: &Compiler, label: &str, programs: &[&Reference], tally: &mut Tally) {
    for (program, got) in programs.iter().zip(compiler.run(programs)) {
        let Ok(got) = got else { continue };
        let differs = !program.unexcused(&got).is_empty();
        tally.add(CONTROLS, &compiler.name, &format!("{label}: compared"), 1);
        tally.add(CONTROLS, &compiler.name, &format!("{label}: differ"), usize::from(differs));
    }
}
