//! Decides which edits to try, in what order, and which are not worth a question.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use fp64_lab_source::Language;

use crate::clean::{and_needless_brackets, short_names, unreached};
use crate::edit::Edit;
use crate::layout::lay_out;
use crate::loops::endless;
use crate::parse::parse;
use crate::passes::{COARSE, FINE, Pass};
use crate::token::{Class, Token, scan};
use crate::tree::{Role, Span, Statement, Tree};

pub struct Search<'k, F> {
    language: Language,
    keep: &'k str,
    shows_fault: F,
    /// The smallest text so far, laid out.
    best: String,
    hasher: RandomState,
    /// Hashes of the texts that were asked about.
    asked: HashSet<u64>,
    /// Fingerprints of edits that lost the fault. They seldom work later, so they wait for the end.
    failed: HashSet<u64>,
    /// Whether an edit takes with it what it leaves unused. The fault can be in just that.
    cleans: bool,
}

impl<'k, F: FnMut(&str) -> bool> Search<'k, F> {
    pub fn new(text: &str, language: Language, keep: &'k str, shows_fault: F) -> Self {
        let best = lay_out(&scan(text, language));
        let (hasher, asked, failed) = Default::default();
        Self { language, keep, shows_fault, best, hasher, asked, failed, cleans: true }
    }

    /// The reduced text, or none if the fault is lost just by laying the text out.
    pub fn run(mut self) -> Option<String> {
        let has_shrunk = self
            .try_once(|tree| and_needless_brackets(tree, unreached(tree, |_, _| false)))
            || self.try_once(|tree| unreached(tree, |role, _| role == Role::Local));
        if !has_shrunk && !self.ask(self.best.clone()) {
            return None;
        }
        loop {
            self.cleans = true;
            while self.remove_runs() | self.sweep(&COARSE) || self.sweep(&FINE) {}
            self.cleans = false;
            self.failed.clear();
            if !(self.sweep(&COARSE) | self.sweep(&FINE)) {
                break;
            }
        }
        self.try_once(short_names);
        Some(self.best)
    }

    fn ask(&mut self, text: String) -> bool {
        let shows = self.asked.insert(self.hasher.hash_one(&text)) && (self.shows_fault)(&text);
        if shows {
            self.best = text;
        }
        shows
    }

    fn try_once(&mut self, edit: impl Fn(&Tree) -> Edit) -> bool {
        let tree = parse(&self.best, self.language, self.keep);
        let edited = edit(&tree).apply(&tree, 0..tree.tokens.len());
        let text = lay_out(&scan(&edited, self.language));
        text != self.best && self.ask(text)
    }

    fn try_edit(&mut self, tree: &Tree, edit: &Edit) -> bool {
        let fingerprint = edit.fingerprint(tree);
        if edit.is_empty() || (self.cleans && self.failed.contains(&fingerprint)) {
            return false;
        }
        let shows = self.candidate(tree, edit).is_some_and(|text| self.ask(text));
        if !shows {
            self.failed.insert(fingerprint);
        }
        shows
    }

    /// The edited text, if it is simpler and still has the kept function.
    fn candidate(&self, tree: &Tree, edit: &Edit) -> Option<String> {
        let edited = edit.apply(tree, 0..tree.tokens.len());
        let new = parse(&edited, self.language, self.keep);
        let declares = |tree: &Tree| tree.declarations.iter().any(|it| tree.is_kept(it));
        if (tree.kept().is_some() && new.kept().is_none()) || (declares(tree) && !declares(&new)) {
            return None;
        }
        let mut cleaning = Edit::default();
        if self.cleans {
            // A fault of compilation can survive an endless loop, so the last sweep still asks.
            if endless(&new) > endless(tree) {
                return None;
            }
            // What was unused before this edit has stayed because the fault needs it.
            let unused = tree.declarations.iter().filter(|it| it.uses.is_empty());
            let unused = unused.filter(|it| it.role != Role::Parameter);
            let spared: HashSet<&str> = unused.map(|it| tree.at(it.name)).collect();
            cleaning = and_needless_brackets(&new, unreached(&new, |_, it| spared.contains(it)));
        }
        let cleaned = (!cleaning.is_empty()).then(|| cleaning.apply(&new, 0..new.tokens.len()));
        let tokens = cleaned.as_ref().map_or(new.tokens, |text| scan(text, self.language));
        let text = lay_out(&tokens);
        (complexity(&tokens, &text) < complexity(&tree.tokens, &self.best)).then_some(text)
    }

    /// Tries each pass at each of its sites, and tells whether the text shrank.
    fn sweep(&mut self, passes: &[Pass]) -> bool {
        let mut has_shrunk = false;
        for pass in passes {
            let mut site = 0;
            'text: loop {
                let text = self.best.clone();
                let tree = parse(&text, self.language, self.keep);
                while let Some(edits) = pass.edits(&tree, site) {
                    if edits.iter().any(|edit| self.try_edit(&tree, edit)) {
                        has_shrunk = true;
                        continue 'text;
                    }
                    site += 1;
                }
                break;
            }
        }
        has_shrunk
    }

    /// Removes ever shorter runs of statements, from the outermost level inwards.
    fn remove_runs(&mut self) -> bool {
        let mut has_shrunk = false;
        let (mut depth, mut length, mut passed) = (0, usize::MAX, 0);
        'text: loop {
            let text = self.best.clone();
            let tree = parse(&text, self.language, self.keep);
            while tree.statements.iter().any(|it| it.depth >= depth) {
                let level = tree.statements.iter().rev().filter(|it| it.depth == depth);
                let spans: Vec<Span> =
                    level.filter(|it| can_go_alone(&tree, it)).map(|it| it.span.clone()).collect();
                length = length.min(spans.len().div_ceil(2));
                // A run of two saves a question less often than it wastes one.
                if length < 3 {
                    (depth, length, passed) = (depth + 1, usize::MAX, 0);
                    continue;
                }
                for run in spans[passed.min(spans.len())..].chunks(length) {
                    if self.try_edit(&tree, &Edit::remove(run.iter().cloned())) {
                        has_shrunk = true;
                        continue 'text;
                    }
                    passed += length;
                }
                (length, passed) = (length / 2, 0);
            }
            return has_shrunk;
        }
    }
}

/// A declaration in use goes with its last use, and one needed statement would spoil a whole run.
fn can_go_alone(tree: &Tree, statement: &Statement) -> bool {
    if statement.declares {
        let index = tree.declarations.partition_point(|it| it.span.start < statement.span.start);
        return tree
            .declarations
            .get(index)
            .is_some_and(|it| it.uses.is_empty() && !tree.is_kept(it));
    }
    match tree.at(statement.head) {
        "return" => statement.depth > 1,
        "default" | "break" | "continuing" => false,
        _ => tree.before(statement.span.end) == ";" || !statement.bodies.is_empty(),
    }
}

/// Every accepted edit lowers this, so the search ends.
fn complexity<'t>(tokens: &[Token], text: &'t str) -> (usize, usize, usize, &'t str) {
    let is_name = |it: &&Token| it.class == Class::Word && !matches!(it.text, "true" | "false");
    let size = |it: &Token| if it.class == Class::Symbol { it.text.len() } else { 1 };
    (tokens.iter().map(size).sum(), tokens.iter().filter(is_name).count(), text.len(), text)
}
