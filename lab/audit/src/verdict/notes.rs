//! Makes findings of what the proof and the searches come upon, one for each line and rule.

use std::collections::BTreeSet;

use fp64_lab_evaluator::ir::Program;
use fp64_lab_source::Diagnostic;

use super::{Auditor, Key, verdict_of};
use crate::causes::{Blame, error_term_operations, function_of, rank};
use crate::harm::Seen;
use crate::model::RULES;
use crate::outcome::{Audit, Finding, Function, Harm, Rule, Verdict, Witness};
use crate::proof::Hazard;
use crate::search::{Found, Search};
use crate::{Context, Unit};

impl Auditor<'_> {
    pub(super) fn note_found(
        &mut self,
        unit: &Unit,
        program: &Program,
        search: &Search,
        found: &Found,
        witness: Witness,
    ) {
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
        let key = self.key(program, at, rule);
        let cause = (found.verdict == Verdict::Broken).then(|| {
            let culprit = search.culprit(found);
            let is_within = function_of(program, culprit) == function_of(program, at);
            self.blames.insert(
                key,
                match () {
                    () if found.rewrite.is_redundant || unit.bound.is_some() => Blame::Itself,
                    () if is_within => Blame::Within,
                    () => Blame::Elsewhere,
                },
            );
            let mut operations =
                error_term_operations(program, culprit, unit.context == Context::EntryPoint);
            operations.push(at);
            self.subject.cause(unit, program, Harm::ErrorTerm, culprit, &operations)
        });
        self.note(key, unit, found.verdict, &diagnostic, Some(witness)).cause = cause;
    }

    pub(super) fn note_harm(&mut self, unit: &Unit, seen: Seen) {
        let Seen { offsets, rule, diagnostic, cause, witness } = seen;
        let key = (offsets.first().map(|&at| self.subject.line_start(at)), rule);
        self.harmed.extend(offsets);
        match self.findings.get_mut(&key).and_then(|old| old.cause.as_mut()) {
            Some(old) => {
                old.operations.extend(cause.operations);
                old.operations.sort();
                old.operations.dedup();
            }
            None => {
                self.note(key, unit, Verdict::Broken, &diagnostic, Some(witness)).cause =
                    Some(cause);
            }
        }
    }

    /// Notes the hazards on lines where no witness says more, and gives their verdict.
    pub(super) fn note_hazards(
        &mut self,
        unit: &Unit,
        program: &Program,
        hazards: &[Hazard],
    ) -> Verdict {
        for &Hazard { at, rule, ref message, .. } in hazards {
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

    pub(super) fn note(
        &mut self,
        key: Key,
        unit: &Unit,
        verdict: Verdict,
        diagnostic: &Diagnostic,
        witness: Option<Witness>,
    ) -> &mut Finding {
        let finding = Finding {
            location: diagnostic.location.clone(),
            function: unit.name.clone(),
            rule: key.1,
            verdict,
            message: diagnostic.message.clone(),
            drawn: diagnostic.draw(Some(&format!("{verdict}[{}]", key.1))),
            witness,
            cause: None,
        };
        self.findings.entry(key).insert_entry(finding).into_mut()
    }

    pub(super) fn conclude(self, functions: Vec<Function>) -> Audit {
        let verdict = functions.iter().map(|x| x.verdict).max().unwrap_or(Verdict::Unknown);
        // naga's own code, such as that which clears workgroup memory, has no line to blame.
        let located = self.findings.values().filter(|x| x.location.is_some());
        let located: BTreeSet<Rule> = located.map(|x| x.rule).collect();
        let findings = self.findings.into_iter().filter(|(_, x)| {
            x.location.is_some() || x.witness.is_some() || !located.contains(&x.rule)
        });
        let findings = rank(
            findings
                .map(|(key, x)| (x, self.blames.get(&key).copied().unwrap_or(Blame::Within)))
                .collect(),
        );
        Audit {
            verdict,
            functions,
            findings,
            assumptions: self.assumptions.into_values().collect(),
        }
    }
}
