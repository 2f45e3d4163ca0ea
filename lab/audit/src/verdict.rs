//! Tries the proof on each unit, and searches for witnesses where it fails.

use std::collections::BTreeMap;

use fp64_lab_evaluator::ir::{Program, Value};
use fp64_lab_results::audit::{Audit, Finding, Function, Rule, Verdict, Witness};
use fp64_lab_source::Diagnostic;

use crate::graph::simplify;
use crate::inputs::Inputs;
use crate::leaks::Leaks;
use crate::model::RULES;
use crate::proof::{Hazard, Place, fence_words, hazards, revealing_tests};
use crate::search::{Attempt, Found, Replay, Search};
use crate::{Context, Subject, Unit};

/// Inlined copies of one line on which a rule is tried.
const MAX_COPIES: usize = 4;
/// Among broken findings that lose this many bits, the rule decides which comes first.
const GRAVE_BITS: u32 = 9;

/// The byte at which a line starts, and a rule. Each is reported once.
type Key = (Option<usize>, Rule);

/// How far the proof of one unit got.
struct Proof<'u> {
    /// The unit's program, simplified.
    program: &'u Program,
    hazards: Vec<Hazard>,
    /// What becomes of the unit for the leaks of the words that it relies on.
    leaked: Verdict,
}

struct Auditor<'s> {
    subject: &'s Subject,
    leaks: Leaks,
    findings: BTreeMap<Key, Finding>,
}

impl Subject {
    /// Proves each unit immune to fast-math, or finds what stands in the way.
    ///
    /// Each witness's `replay` is a [`Replay`], for the caller to make into a command.
    pub fn audit(&self) -> Audit {
        let mut auditor = Auditor::new(self);
        let functions = (self.units.iter())
            .map(|unit| Function { name: unit.name.clone(), verdict: auditor.unit(unit) })
            .collect();
        auditor.conclude(functions)
    }

    /// As [`Self::audit`], but only names the obstacles, so that nothing is found to be broken.
    pub fn obstacles(&self) -> Vec<Finding> {
        let mut auditor = Auditor::new(self);
        for unit in &self.units {
            if let Some(Proof { program, hazards, .. }) = auditor.prove(unit) {
                auditor.note_hazards(unit, program, &hazards);
            }
        }
        auditor.findings.into_values().collect()
    }

    /// Whether there are no [`Self::obstacles`], without describing each.
    pub(crate) fn is_proved(&self) -> bool {
        let mut auditor = Auditor::new(self);
        let has_no_hazard = |unit| auditor.prove(unit).is_some_and(|x| x.hazards.is_empty());
        self.units.iter().all(has_no_hazard) && auditor.findings.is_empty()
    }

    /// Counts the obstacles that fences could remove, if a program stood in a unit's place.
    pub fn obstacle_counter(&self) -> impl Fn(&Unit, &Program) -> usize + Sync + use<> {
        let tested = Leaks::of(self).tested;
        move |unit, program| {
            let program = simplify(program);
            // Counting the others would reward a fence that only makes two of them equal.
            let yields =
                |x: &Hazard| !matches!(x.rule, Rule::BuiltIn | Rule::Unfuse | Rule::Unfollowed);
            let hazards = hazards(&program, unit.context, &tested);
            hazards.into_iter().filter(yields).count() + revealing_tests(&program)
        }
    }

    /// Runs one witness again, in the first unit.
    pub fn replay(&self, replay: &Replay) -> Result<Audit, String> {
        let mut auditor = Auditor::new(self);
        let unit = self.units.first().ok_or("there is no function")?;
        let program = unit.simplified()?;
        let (found, witness) = auditor.search(unit, program).replay(replay)?;
        auditor.note_found(unit, program, &found, witness);
        Ok(auditor.conclude(vec![Function { name: unit.name.clone(), verdict: found.verdict }]))
    }
}

impl<'s> Auditor<'s> {
    fn new(subject: &'s Subject) -> Self {
        Self { subject, leaks: Leaks::of(subject), findings: BTreeMap::new() }
    }

    fn search<'p>(&self, unit: &'p Unit, program: &'p Program) -> Search<'p>
    where
        's: 'p,
    {
        let inputs = Inputs::new(program, &self.subject.resources);
        Search::new(unit, program, inputs, &self.leaks.tested)
    }

    fn unit(&mut self, unit: &Unit) -> Verdict {
        let Some(Proof { program, hazards, leaked }) = self.prove(unit) else {
            return Verdict::Unknown;
        };
        if hazards.is_empty() {
            return leaked;
        }
        let worst = self.find_witnesses(unit, program, &hazards);
        worst.max(leaked).max(self.note_hazards(unit, program, &hazards))
    }

    /// Finds a unit's hazards, and notes each leak of a word that it relies on.
    fn prove<'u>(&mut self, unit: &'u Unit) -> Option<Proof<'u>> {
        let program = match unit.simplified() {
            Ok(program) => program,
            Err(why) => {
                let diagnostic = self.subject.source.diagnostic(unit.span.clone(), why);
                let key = (unit.span.as_ref().map(|span| span.start), Rule::Unfollowed);
                self.note(key, unit, Verdict::Unknown, &diagnostic, None);
                return None;
            }
        };
        let mut leaked = Verdict::Proved;
        for (rule, diagnostic) in self.harmful_leaks(program, unit.context) {
            let key = (diagnostic.location.as_ref().map(|location| location.line), rule);
            self.note(key, unit, verdict_of(rule), &diagnostic, None);
            leaked = leaked.max(verdict_of(rule));
        }
        let hazards = hazards(program, unit.context, &self.leaks.tested);
        Some(Proof { program, hazards, leaked })
    }

    /// The leaks of a program's fence words, unless it is no worse off without those fences.
    fn harmful_leaks(&self, program: &Program, context: Context) -> Vec<(Rule, Diagnostic)> {
        let mut words: Vec<Place> = Vec::new();
        for word in program.operations().flat_map(|(value, _)| fence_words(program, value)) {
            words.extend((!words.contains(&word.place)).then_some(word.place));
        }
        words.retain(|&word| self.leaks.all.iter().any(|leak| leak.touches(word)));
        let count = |known: &[Place]| hazards(program, context, known).len();
        if words.is_empty() || count(&words) <= count(&[]) {
            return Vec::new();
        }
        let leaks = self.leaks.all.iter().filter(|leak| words.iter().any(|&x| leak.touches(x)));
        leaks.map(|leak| (leak.rule, leak.diagnostic.clone())).collect()
    }

    fn key(&self, program: &Program, value: Value, rule: Rule) -> Key {
        (self.subject.offset(program, value).map(|at| self.subject.line_start(at)), rule)
    }

    fn find_witnesses(&mut self, unit: &Unit, program: &Program, hazards: &[Hazard]) -> Verdict {
        let is_rewrite = |hazard: &&Hazard| hazard.rule != Rule::Boundary;
        let mut operations: Vec<Value> = hazards.iter().filter(is_rewrite).map(|x| x.at).collect();
        operations.dedup();
        let mut worst = Verdict::Exposed;
        if operations.is_empty() {
            return worst;
        }
        let mut search = self.search(unit, program);
        let mut tries: BTreeMap<Key, usize> = BTreeMap::new();
        for rule in RULES {
            for &at in &operations {
                let key = self.key(program, at, rule);
                let known = self.findings.get(&key).map(|old| {
                    (old.verdict, old.witness.as_ref().map(|witness| witness.bits_lost))
                });
                let has_witness = known.is_some_and(|(_, bits_lost)| bits_lost.is_some());
                let tries = tries.entry(key).or_default();
                if worst == Verdict::Broken && (*tries >= MAX_COPIES || has_witness) {
                    continue;
                }
                let Attempt::Tried(found) = search.attempt(at, rule) else { continue };
                *tries += 1;
                let Some(found) = found else { continue };
                worst = worst.max(found.verdict);
                let is_settled = known.is_some_and(|(verdict, _)| verdict == Verdict::Broken);
                if !is_settled && known < Some((found.verdict, Some(found.bits_lost.floor()))) {
                    self.note_found(unit, program, &found, search.witness(&found));
                }
            }
        }
        worst
    }

    fn note_found(&mut self, unit: &Unit, program: &Program, found: &Found, witness: Witness) {
        let (at, rule) = (found.rewrite.at, found.rewrite.rule);
        let action = match rule {
            Rule::Cancel => "cancel terms",
            Rule::Factor => "take out a common factor",
            Rule::Unfuse => "round the product",
            Rule::Contract => "fuse the product",
            Rule::Distribute => "multiply out",
            Rule::Reciprocal => "multiply by the reciprocal",
            Rule::DropZero => "drop the zero",
            _ => "change the order",
        };
        let message = match (found.verdict, unit.bound) {
            (Verdict::Broken, Some(_)) => format!(
                "fast-math may {action} here, which takes `{}` outside its bound",
                unit.name
            ),
            (Verdict::Broken, None) => format!(
                "fast-math may {action} here, which undoes a rounding that `{}` needs",
                unit.name
            ),
            _ => format!("fast-math may {action} here"),
        };
        let diagnostic = self.subject.blame(program, at, &message);
        self.note(self.key(program, at, rule), unit, found.verdict, &diagnostic, Some(witness));
    }

    /// Notes the hazards on lines where no witness says more, and gives their verdict.
    fn note_hazards(&mut self, unit: &Unit, program: &Program, hazards: &[Hazard]) -> Verdict {
        for &Hazard { at, rule, ref message } in hazards {
            let key = self.key(program, at, rule);
            let is_link = matches!(
                rule,
                Rule::Contract
                    | Rule::Reassociate
                    | Rule::Distribute
                    | Rule::Combine
                    | Rule::Boundary
            );
            let is_said =
                |other| self.findings.get(&(key.0, other)).is_some_and(|x| x.witness.is_some());
            if self.findings.contains_key(&key) || (is_link && RULES.into_iter().any(is_said)) {
                continue;
            }
            let diagnostic = self.subject.blame(program, at, message);
            self.note(key, unit, verdict_of(rule), &diagnostic, None);
        }
        hazards.iter().map(|hazard| verdict_of(hazard.rule)).max().unwrap_or(Verdict::Proved)
    }

    fn note(
        &mut self,
        key: Key,
        unit: &Unit,
        verdict: Verdict,
        diagnostic: &Diagnostic,
        witness: Option<Witness>,
    ) {
        let finding = Finding {
            location: diagnostic.location.clone(),
            function: unit.name.clone(),
            rule: key.1,
            verdict,
            message: diagnostic.message.clone(),
            drawn: diagnostic.draw(Some(&format!("{verdict}[{}]", key.1))),
            witness,
        };
        self.findings.insert(key, finding);
    }

    fn conclude(self, functions: Vec<Function>) -> Audit {
        let verdict = functions.iter().map(|x| x.verdict).max().unwrap_or(Verdict::Unknown);
        let mut findings: Vec<Finding> = self.findings.into_values().collect();
        // naga's own code, such as that which clears workgroup memory, has no line to blame.
        let located: Vec<Rule> =
            findings.iter().filter(|x| x.location.is_some()).map(|x| x.rule).collect();
        findings
            .retain(|x| x.location.is_some() || x.witness.is_some() || !located.contains(&x.rule));
        findings.sort_by_key(|finding| {
            let lost = finding.witness.as_ref().map_or(0, |witness| witness.bits_lost as u32);
            let by_loss =
                if finding.verdict == Verdict::Broken { lost.min(GRAVE_BITS) } else { lost };
            (
                finding.rule != Rule::WordTested,
                std::cmp::Reverse((finding.verdict, by_loss)),
                finding.rule,
            )
        });
        Audit { verdict, functions, findings }
    }
}

fn verdict_of(rule: Rule) -> Verdict {
    match rule {
        Rule::WordRevealed | Rule::Unfollowed => Verdict::Unknown,
        _ => Verdict::Exposed,
    }
}
