//! Code, anywhere in a module, that may tell the compiler a fence word.

use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use crate::outcome::Rule;
use crate::proof::{Extent, Known, Leak, Place, Word, leaks};
use crate::{Subject, Unit};

const TESTED: &str = "this lets the compiler learn the fence word, which undoes every fence";
const INLINED: &str = "the fence word reaches this value, which may be made only of uniforms and \
                       constants, so a driver may inline it; keep the word in a texture";
const REVEALED: &str = "this use of a fenced value may give the fence word away; compare it as a \
                        float with another fenced value, and keep its sign bit out of integer code";

/// One place in a module that may give a word away.
pub struct ModuleLeak<'s> {
    /// The unit that holds it, unless the module's other functions were refused together.
    unit: Option<&'s Unit>,
    /// `None` for code that could not be followed, and so may test any word.
    leak: Option<Leak>,
}

/// All of a module's.
pub struct Leaks<'s> {
    pub all: Vec<ModuleLeak<'s>>,
    /// What compilers are seen to learn from such code. The other leaks only leave no proof.
    pub likely: Known,
}

impl ModuleLeak<'_> {
    pub fn rule(&self) -> Rule {
        self.leak.map_or(Rule::Unfollowed, |leak| leak.rule)
    }

    /// How much of a word it may give away, if any.
    pub fn extent(&self, word: Place) -> Option<Extent> {
        match self.leak {
            Some(leak) => leak.place.overlaps(word).then_some(leak.extent),
            None => Some(Extent::Whole),
        }
    }

    pub fn diagnostic(&self, subject: &Subject) -> Diagnostic {
        let Some(unit) = self.unit else {
            let why = subject.others_refused.as_ref().map_or("", |refusal| &refusal.message);
            return Diagnostic::new(format!(
                "cannot follow the other functions, which may test the fence word: {why}"
            ));
        };
        let Some((leak, program)) = self.leak.zip(unit.simplified().ok()) else {
            let message = format!("cannot follow `{}`, which may test the fence word", unit.name);
            return subject.source.diagnostic(unit.span.clone(), message);
        };
        let message = match leak.rule {
            Rule::WordTested => TESTED,
            Rule::WordInlined => INLINED,
            _ => REVEALED,
        };
        subject.blame(program, leak.at, message)
    }
}

impl<'s> Leaks<'s> {
    pub fn of(subject: &'s Subject) -> Self {
        let units = || subject.units.par_iter().chain(&subject.others);
        let unfollowed = units().filter(|unit| unit.program.is_err()).map(Some);
        let refused = subject.others_refused.as_ref().map(|_| None);
        let mut all: Vec<ModuleLeak> =
            unfollowed.chain(refused).map(|unit| ModuleLeak { unit, leak: None }).collect();
        let known = |all: &[ModuleLeak], counts: fn(&Leak) -> bool| -> Known {
            let leaks = all.iter().filter_map(|each| each.leak).filter(counts);
            leaks.map(|leak| (leak.place, leak.extent)).collect()
        };
        let words: Vec<Word> = units().flat_map_iter(Unit::fence_words).collect();
        // A fence whose word is known hides nothing, so a test behind it may give away another.
        loop {
            let before = known(&all, |_| true);
            all.par_extend(units().flat_map_iter(|unit| {
                let found = unit.simplified().map(|program| leaks(program, &before));
                let found = found.unwrap_or_default().into_iter();
                found.map(move |leak| ModuleLeak { unit: Some(unit), leak: Some(leak) })
            }));
            let after = known(&all, |_| true);
            let is_lost = |word| before.spares(word) && !after.spares(word);
            if !words.iter().any(is_lost) {
                let is_likely =
                    |leak: &Leak| leak.rule != Rule::WordRevealed || leak.extent < Extent::Whole;
                let mut likely = known(&all, is_likely).given(&subject.conditions);
                likely.equates_operands = all.iter().any(|each| each.leak.is_none());
                return Self { likely, all };
            }
        }
    }
}
