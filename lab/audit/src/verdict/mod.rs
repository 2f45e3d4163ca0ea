//! Tries the proof on each unit, and searches for witnesses where it fails.

mod notes;

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_evaluator::ir::{Program, Value};
use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use crate::callers::Callers;
use crate::causes::Blame;
use crate::harm::{self, Seen, Setting};
use crate::inputs::Inputs;
use crate::leaks::{Leaks, ModuleLeak};
use crate::model::RULES;
use crate::outcome::{Assumption, Audit, Finding, Function, Premise, Rule, Verdict};
use crate::proof::{Extent, Fences, Hazard, Known, Proof, prove};
use crate::search::{Attempt, Replay, Search};
use crate::{Context, Subject, Unit};

/// Inlined copies of one line on which a rule is tried.
const MAX_COPIES: usize = 4;
/// Steps of the search in each part of a whole shader. Exact arithmetic is in small functions, and
/// the large ones are searched again with `main`.
const PART_STEPS: usize = 1_000_000;
/// Searches that are made ahead together. Each holds its traces until its findings are noted.
const SEARCHES_PER_THREAD: usize = 8;

/// The byte at which a line starts, and a rule. Each is reported once.
type Key = (Option<usize>, Rule);

/// How far the proof of one unit got.
struct Progress<'u> {
    /// The unit's program, simplified.
    program: &'u Program,
    hazards: Vec<Hazard>,
    /// What becomes of the unit for the leaks of the words that it relies on.
    leaked: Verdict,
}

struct Auditor<'s> {
    subject: &'s Subject,
    leaks: Leaks<'s>,
    callers: Callers<'s>,
    findings: BTreeMap<Key, Finding>,
    /// How near each finding about an error term is to it.
    blames: BTreeMap<Key, Blame>,
    /// The bytes at which a fault lies, or a call that leads to one.
    harmed: BTreeSet<usize>,
    /// By premise and line. A premise about every float operation is named once.
    assumptions: BTreeMap<(Premise, Option<usize>), Assumption>,
}

impl Subject {
    /// Proves each unit immune to fast-math, or finds what stands in the way.
    ///
    /// Each witness's `replay` is a [`Replay`], for the caller to make into a command.
    pub fn audit(&self) -> Audit {
        let mut auditor = Auditor::new(self);
        let mut functions = Vec::new();
        // From outside the pool, each small parallel step would wait for a thread to wake.
        rayon::scope(|_| {
            for units in self.units.chunks(SEARCHES_PER_THREAD * rayon::current_num_threads()) {
                let ahead = |unit| auditor.search_ahead(unit);
                let searches: Vec<_> = units.par_iter().with_max_len(1).map(ahead).collect();
                for (unit, search) in units.iter().zip(searches) {
                    let verdict = auditor.unit(unit, search);
                    functions.push(Function { name: unit.name.clone(), verdict });
                }
            }
            auditor.find_harm(&mut functions);
        });
        auditor.conclude(functions)
    }

    /// As [`Self::audit`], but only names the obstacles, so that nothing is found to be broken.
    pub fn obstacles(&self) -> Audit {
        let mut auditor = Auditor::new(self);
        let mut verdict = |unit| match auditor.prove(unit) {
            Some(Progress { program, hazards, leaked }) => {
                leaked.max(auditor.note_hazards(unit, program, &hazards))
            }
            None => Verdict::Unknown,
        };
        let function = |unit| Function { verdict: verdict(unit), name: unit.name.clone() };
        let functions = self.units.iter().map(function).collect();
        auditor.conclude(functions)
    }

    /// Whether there are no [`Self::obstacles`], without describing each.
    pub fn is_proved(&self) -> bool {
        let mut auditor = Auditor::new(self);
        let has_no_hazard = |unit| auditor.prove(unit).is_some_and(|x| x.hazards.is_empty());
        self.units.iter().all(has_no_hazard) && auditor.findings.is_empty()
    }

    /// Runs one witness again, in the first unit.
    pub fn replay(&self, replay: &Replay) -> Result<Audit, Diagnostic> {
        let mut auditor = Auditor::new(self);
        let unit = self.units.first().ok_or_else(|| Diagnostic::new("there is no function"))?;
        let program = unit.simplified().map_err(|why| Diagnostic::new(why.to_string()))?;
        let verdict = if replay.harm().is_some() {
            auditor.note_harm(unit, harm::replay(self, unit, program, replay)?);
            Verdict::Broken
        } else {
            let mut search = auditor.search(unit, program);
            let (found, witness) = search.replay(replay)?;
            auditor.note_found(unit, program, &search, &found, witness);
            found.verdict
        };
        Ok(auditor.conclude(vec![Function { name: unit.name.clone(), verdict }]))
    }
}

impl<'s> Auditor<'s> {
    fn new(subject: &'s Subject) -> Self {
        let (findings, blames, harmed, assumptions) = Default::default();
        let callers = Callers::of(subject);
        Self { subject, leaks: Leaks::of(subject), callers, findings, blames, harmed, assumptions }
    }

    fn search<'p>(&self, unit: &'p Unit, program: &'p Program) -> Search<'p>
    where
        's: 'p,
    {
        let inputs = Inputs::of_unit(self.subject, unit, program);
        Search::new(unit, program, inputs, &self.leaks.likely.whole())
    }

    /// Begins a unit's search. Until a unit is found broken, no other's findings affect it.
    fn search_ahead(&self, unit: &'s Unit) -> Option<Search<'s>> {
        let program = unit.simplified().ok().filter(|_| self.subject.parts.is_empty())?;
        let operations = rewritable(&prove(program, unit.context, &self.leaks.likely).hazards);
        let mut search = (!operations.is_empty()).then(|| self.search(unit, program))?;
        search.run_ahead(attempts(&operations));
        Some(search)
    }

    fn unit(&mut self, unit: &'s Unit, begun: Option<Search<'s>>) -> Verdict {
        let Some(Progress { program, hazards, leaked }) = self.prove(unit) else {
            return Verdict::Unknown;
        };
        if hazards.is_empty() {
            return leaked;
        }
        let in_parts = self.search_parts(program, &hazards);
        let worst = self.find_witnesses(unit, program, &hazards, begun, in_parts);
        worst.max(leaked).max(self.note_hazards(unit, program, &hazards))
    }

    /// Tries an entry point's hazards in the function that holds each.
    ///
    /// Random uniforms seldom take a whole shader down the path to its exact arithmetic, and its
    /// outputs are single floats, in which the loss of an error term hardly shows.
    fn search_parts(&mut self, whole: &Program, hazards: &[Hazard]) -> Verdict {
        let subject = self.subject;
        let open: BTreeSet<usize> =
            hazards.iter().filter_map(|x| subject.offset(whole, x.at)).collect();
        let mut worst = Verdict::Exposed;
        for part in &subject.parts {
            let (Ok(program), Some(span)) = (part.simplified(), &part.span) else {
                continue;
            };
            let mut hazards = prove(program, part.context, &self.leaks.likely).hazards;
            let is_own = |at: usize| span.contains(&at) && open.contains(&at);
            hazards.retain(|hazard| subject.offset(program, hazard.at).is_some_and(is_own));
            worst = worst.max(self.find_witnesses(part, program, &hazards, None, Verdict::Exposed));
        }
        worst
    }

    /// Looks for the faults of [`harm`] in each unit that has no proof, and in a shader's parts.
    fn find_harm(&mut self, functions: &mut [Function]) {
        let subject = self.subject;
        let is_open = |function: &Function| function.verdict != Verdict::Proved;
        if !functions.iter().any(is_open) {
            return;
        }
        let settings = subject.units.iter().zip(harm::settings(subject)).zip(&*functions);
        let units = settings.filter(|(_, function)| is_open(function)).map(|(unit, _)| unit);
        let units = Vec::from_iter(units.chain(subject.parts.iter().map(|x| (x, Setting::Helper))));
        let search = |&(unit, setting): &(&Unit, Setting)| harm::search(subject, unit, setting);
        let found: Vec<Vec<Seen>> = units.par_iter().with_max_len(1).map(search).collect();
        let mut broken = BTreeSet::new();
        for (&(unit, _), seen) in units.iter().zip(found) {
            broken.extend((!seen.is_empty()).then_some(&*unit.name));
            seen.into_iter().for_each(|seen| self.note_harm(unit, seen));
        }
        let has_broken_part = subject.parts.iter().any(|part| broken.contains(&*part.name));
        for (unit, function) in subject.units.iter().zip(functions) {
            let leads_to_harm = |span| self.harmed.range(span).next().is_some();
            if is_open(function)
                && (broken.contains(&*unit.name)
                    || unit.span.clone().is_some_and(leads_to_harm)
                    || (has_broken_part && unit.context == Context::EntryPoint))
            {
                function.verdict = Verdict::Broken;
            }
        }
    }

    /// Finds a unit's hazards, and notes each leak of a word that it relies on.
    fn prove<'u>(&mut self, unit: &'u Unit) -> Option<Progress<'u>> {
        let program = match unit.simplified() {
            Ok(program) => program,
            Err(why) => {
                let diagnostic = self.subject.source.diagnostic(unit.span.clone(), why.to_string());
                let key = (unit.span.as_ref().map(|span| span.start), Rule::Unfollowed);
                self.note(key, unit, Verdict::Unknown, &diagnostic, None);
                return None;
            }
        };
        let mut leaked = Verdict::Proved;
        for &(rule, ref doubt) in &unit.doubts {
            let key = (doubt.location.as_ref().map(|location| location.line), rule);
            self.note(key, unit, verdict_of(rule), doubt, None);
            leaked = leaked.max(verdict_of(rule));
        }
        for (rule, diagnostic) in self.harmful_leaks(program, unit.context) {
            let key = (diagnostic.location.as_ref().map(|location| location.line), rule);
            self.note(key, unit, verdict_of(rule), &diagnostic, None);
            leaked = leaked.max(verdict_of(rule));
        }
        let Proof { hazards, premises } = prove(program, unit.context, &self.leaks.likely);
        if hazards.is_empty() && leaked == Verdict::Proved {
            for (rule, diagnostic) in self.callers.hazards_in(unit, &self.leaks.likely) {
                let key = (diagnostic.location.as_ref().map(|location| location.line), rule);
                self.note(key, unit, verdict_of(rule), &diagnostic, None);
                leaked = leaked.max(verdict_of(rule));
            }
        }
        if hazards.is_empty() && leaked == Verdict::Proved {
            premises.into_iter().for_each(|(at, premise)| self.assume(unit, program, at, premise));
            for &at in &unit.folded {
                let (premise, function) = (Premise::FoldedConstant, unit.name.clone());
                let (location, message) =
                    (self.subject.source.locate(at), premise.statement().into());
                let key = (premise, Some(self.subject.line_start(at)));
                self.assumptions.insert(key, Assumption { location, function, premise, message });
            }
        }
        Some(Progress { program, hazards, leaked })
    }

    /// The leaks of a program's fence words, unless it is no worse off for them.
    fn harmful_leaks(&self, program: &Program, context: Context) -> Vec<(Rule, Diagnostic)> {
        let fences = Fences::of(program);
        let told = |leak: &ModuleLeak| -> Vec<_> {
            fences.words().filter_map(|word| Some((word.place, leak.extent(word.place)?))).collect()
        };
        let leaks: Vec<_> = self.leaks.all.iter().map(|leak| (leak, told(leak))).collect();
        let hazards = |known: &Known| {
            prove(program, context, &known.clone().given(&self.subject.conditions)).hazards.len()
        };
        let (mut harmful, mut known, mut count) = (Vec::new(), Known::default(), None);
        for least in [Extent::Whole, Extent::LowBitsOfConstant, Extent::LowBits] {
            let all = leaks.iter().flat_map(|(_, told)| told).copied();
            let more: Known = all.filter(|&(_, extent)| extent >= least).collect();
            if more == known {
                continue;
            }
            let (before, after) = (count.unwrap_or_else(|| hazards(&known)), hazards(&more));
            let is_cause = |told: &[(_, Extent)]| told.iter().any(|&(_, extent)| extent == least);
            harmful.extend(leaks.iter().filter(|(_, told)| after > before && is_cause(told)));
            (known, count) = (more, Some(after));
        }
        harmful.into_iter().map(|(leak, _)| (leak.rule(), leak.diagnostic(self.subject))).collect()
    }

    fn assume(&mut self, unit: &Unit, program: &Program, at: Value, premise: Premise) {
        let line = self.key(program, at, Rule::Boundary).0;
        // A GLSL kernel converts its own position to an index, on no line of the library.
        if premise == Premise::InRange && line.is_none() {
            return;
        }
        let key = (premise, line.filter(|_| !premise.is_named_once()));
        if self.assumptions.get(&key).is_none_or(|old| old.location.is_none()) {
            let (function, message) = (unit.name.clone(), premise.statement().to_owned());
            let location = self.subject.blame(program, at, "").location;
            self.assumptions.insert(key, Assumption { location, function, premise, message });
        }
    }

    fn key(&self, program: &Program, value: Value, rule: Rule) -> Key {
        (self.subject.offset(program, value).map(|at| self.subject.line_start(at)), rule)
    }

    fn find_witnesses(
        &mut self,
        unit: &'s Unit,
        program: &'s Program,
        hazards: &[Hazard],
        begun: Option<Search<'s>>,
        mut worst: Verdict,
    ) -> Verdict {
        let operations = rewritable(hazards);
        if operations.is_empty() {
            return worst;
        }
        let mut search = begun.unwrap_or_else(|| self.search(unit, program));
        if self.subject.parts.iter().any(|part| std::ptr::eq(part, unit)) {
            search.limit(PART_STEPS);
        }
        let mut tries: BTreeMap<Key, usize> = BTreeMap::new();
        for (at, rule) in attempts(&operations) {
            let key = self.key(program, at, rule);
            let known = self
                .findings
                .get(&key)
                .map(|old| (old.verdict, old.witness.as_ref().map(|witness| witness.bits_lost)));
            let has_witness = known.is_some_and(|(_, bits_lost)| bits_lost.is_some());
            let tries = tries.entry(key).or_default();
            if worst == Verdict::Broken && (*tries >= MAX_COPIES || has_witness) {
                continue;
            }
            let Attempt::Tried(found) = search.attempt(at, rule) else {
                continue;
            };
            *tries += 1;
            let Some(found) = found else { continue };
            worst = worst.max(found.verdict);
            let is_settled = known.is_some_and(|(verdict, _)| verdict == Verdict::Broken);
            if !is_settled && known < Some((found.verdict, Some(found.bits_lost.floor()))) {
                self.note_found(unit, program, &search, &found, search.witness(&found));
            }
        }
        worst
    }
}

/// The operations at which a rewrite may apply.
fn rewritable(hazards: &[Hazard]) -> Vec<Value> {
    let is_rewrite = |hazard: &&Hazard| hazard.rule != Rule::Boundary;
    let mut operations: Vec<Value> = hazards.iter().filter(is_rewrite).map(|x| x.at).collect();
    operations.dedup();
    operations
}

/// Each rule at each operation, in the order of the search.
fn attempts(operations: &[Value]) -> impl Iterator<Item = (Value, Rule)> {
    RULES.into_iter().flat_map(move |rule| operations.iter().map(move |&at| (at, rule)))
}

fn verdict_of(rule: Rule) -> Verdict {
    match rule {
        Rule::WordRevealed | Rule::Unfollowed => Verdict::Unknown,
        _ => Verdict::Exposed,
    }
}
