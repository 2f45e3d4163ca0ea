//! The statements of a shader that hold a harm, and so get fences.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use fp64_lab_evaluator::ir::{Binary, Op, Program, Unary, Value};
use fp64_lab_source::{Location, wgsl_tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::paths::fenced_bits;
use super::sites::Site;
use crate::Subject;
use crate::graph::Role;

/// Products that are followed from a harmful operation, as in `(sum * one - a) * one`. Without a
/// limit, all that a long function computes on the way to one sum would be fenced.
const PRODUCTS: u8 = 1;

/// How much is fenced around a harmful operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Its statement, and those of its function that compute its terms.
    Terms,
    /// Those, and the statements of other functions that compute its operands.
    Callers,
    /// All of each function that has one of those.
    Function,
    /// The whole shader.
    Shader,
}

/// Some of a draft's statements.
#[derive(Clone)]
pub struct Region<'d> {
    /// The byte at which each statement of the draft starts, and the number of its function.
    statements: Vec<(usize, usize)>,
    /// The statements that have a token from a byte of a user's file. A macro's may be in several.
    by_origin: HashMap<(&'d Path, usize), Vec<usize>>,
    chosen: BTreeSet<usize>,
}

impl<'d> Region<'d> {
    /// None of a draft's statements.
    pub fn empty(draft: &'d Draft) -> Self {
        let (source, text) = (draft.source(), draft.source().text());
        let tokens: Vec<(usize, &str)> = match draft.glsl() {
            Some(glsl) => glsl.tokens.iter().map(|token| (token.start, token.text(text))).collect(),
            None => wgsl_tokens(text).collect(),
        };
        let (mut statements, mut by_origin) = (vec![(0, 0)], HashMap::<_, Vec<usize>>::new());
        let (mut depth, mut function) = (0_usize, 0);
        for (at, token) in tokens {
            if let Some(origin) = source.origin(at) {
                by_origin.entry(origin).or_default().push(statements.len() - 1);
            }
            match token {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                ";" => {}
                _ => continue,
            }
            function += usize::from(depth == 0);
            statements.push((at + 1, function));
        }
        Self { statements, by_origin, chosen: BTreeSet::new() }
    }

    /// Whether a site is in one of its statements.
    pub fn holds(&self, site: &Site) -> bool {
        let after = self.statements.partition_point(|&(start, _)| start <= site.span.start);
        self.chosen.contains(&(after - 1))
    }

    /// Takes in the code around some operations, and tells whether any of it is new.
    ///
    /// The subject is the draft's, with or without fences.
    pub fn grow(&mut self, subject: &Subject, harmful: &BTreeSet<&Location>, reach: Reach) -> bool {
        let mut is_harmful = FxHashMap::default();
        let mut found = BTreeSet::new();
        let units = subject.units.iter().chain(&subject.parts);
        for program in units.filter_map(|unit| unit.simplified().ok()) {
            let mut seen = FxHashSet::default();
            for (value, _) in program.operations() {
                let Some(at) = subject.offset(program, value) else { continue };
                let is_named = || subject.source.locate(at).is_some_and(|x| harmful.contains(&x));
                if *is_harmful.entry(at).or_insert_with(is_named) {
                    found.extend(self.terms(subject, program, value, reach, &mut seen));
                }
            }
        }
        let functions = BTreeSet::from_iter(found.iter().map(|&at| self.statements[at].1));
        let wanted = self.statements.iter().enumerate().filter(|(at, (_, function))| match reach {
            Reach::Terms | Reach::Callers => found.contains(at),
            Reach::Function => functions.contains(function),
            Reach::Shader => true,
        });
        let before = self.chosen.len();
        self.chosen.extend(wanted.map(|(at, _)| at));
        self.chosen.len() > before
    }

    fn statements_of(&self, subject: &Subject, program: &Program, value: Value) -> Vec<usize> {
        let origin = subject.offset(program, value).and_then(|at| subject.source.origin(at));
        origin.and_then(|origin| self.by_origin.get(&origin).cloned()).unwrap_or_default()
    }

    /// The statements of an operation, and of the arithmetic in its function that feeds it.
    ///
    /// What comes from another function usually needs only a fence where it is an operand.
    fn terms(
        &self,
        subject: &Subject,
        program: &Program,
        harmful: Value,
        reach: Reach,
        seen: &mut FxHashSet<(Value, u8)>,
    ) -> Vec<usize> {
        let mut found = self.statements_of(subject, program, harmful);
        let functions = Vec::from_iter(found.iter().map(|&at| self.statements[at].1));
        let mut pending = Vec::from_iter(program[harmful].op.operands().map(|x| (x, PRODUCTS)));
        while let Some((value, products)) = pending.pop() {
            if !program[value].ty.is_float() || !seen.insert((value, products)) {
                continue;
            }
            let op = &program[value].op;
            let mut own = self.statements_of(subject, program, value);
            if reach > Reach::Terms && Role::of(op) == Role::Arithmetic {
                found.extend(&own);
            }
            own.retain(|&at| functions.contains(&self.statements[at].1));
            if let Op::Unary(Unary::Bitcast, fence) = *op
                && let Some(bits) = fenced_bits(program, fence)
            {
                pending.extend(program[bits].op.operands().map(|hidden| (hidden, products)));
            }
            let left = match op {
                Op::Unary(Unary::FNegate, _)
                | Op::Select(..)
                | Op::Merge(..)
                | Op::Carried { .. } => Some(products),
                Op::Binary(Binary::FAdd | Binary::FSub, ..) if !own.is_empty() => Some(products),
                Op::Binary(Binary::FMul, ..) if !own.is_empty() => products.checked_sub(1),
                _ => None,
            };
            if Role::of(op) == Role::Arithmetic {
                found.extend(own);
            }
            pending.extend(left.into_iter().flat_map(|left| op.operands().map(move |x| (x, left))));
        }
        found
    }
}
