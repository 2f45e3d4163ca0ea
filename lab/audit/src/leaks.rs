//! Code, anywhere in a module, that may tell the compiler a fence word.

use fp64_lab_results::audit::Rule;
use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use crate::proof::{Place, leaks};
use crate::{Subject, Unit};

const TESTED: &str = "this lets the compiler learn the fence word, which undoes every fence";
const REVEALED: &str = "this test of a fenced value may give the fence word away; fence both sides";

/// One place that may give a word away.
pub struct Leak {
    /// `None` for code that could not be followed, and so may test any.
    word: Option<Place>,
    pub rule: Rule,
    pub diagnostic: Diagnostic,
}

/// All of a module's.
pub struct Leaks {
    pub all: Vec<Leak>,
    /// The words that the compiler is sure to learn.
    pub tested: Vec<Place>,
}

impl Leak {
    /// Whether it may give this word away.
    pub fn touches(&self, word: Place) -> bool {
        self.word.is_none_or(|other| other.overlaps(word))
    }
}

impl Leaks {
    pub fn of(subject: &Subject) -> Self {
        let units = subject.units.par_iter().chain(&subject.others);
        let mut all: Vec<Leak> = units.flat_map_iter(|unit| in_unit(subject, unit)).collect();
        all.extend(subject.others_refused.iter().map(|Diagnostic { message, .. }| {
            let message = format!(
                "cannot follow the other functions, which may test the fence word: {message}"
            );
            Leak { word: None, rule: Rule::Unfollowed, diagnostic: Diagnostic::new(message) }
        }));
        let tested = all.iter().filter(|leak| leak.rule == Rule::WordTested);
        Self { tested: tested.filter_map(|leak| leak.word).collect(), all }
    }
}

fn in_unit(subject: &Subject, unit: &Unit) -> Vec<Leak> {
    let Ok(program) = unit.simplified() else {
        let message = format!("cannot follow `{}`, which may test the fence word", unit.name);
        let diagnostic = subject.source.diagnostic(unit.span.clone(), message);
        return vec![Leak { word: None, rule: Rule::Unfollowed, diagnostic }];
    };
    let leak = |(word, rule, test)| {
        let message = if rule == Rule::WordTested { TESTED } else { REVEALED };
        Leak { word: Some(word), rule, diagnostic: subject.blame(program, test, message) }
    };
    leaks(program).into_iter().map(leak).collect()
}
