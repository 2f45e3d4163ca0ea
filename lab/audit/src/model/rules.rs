//! The rewrites that shader compilers are licensed to make. Each applies at one operation, and
//! leaves the other uses of its operands as they were.

use fp64_lab_evaluator::ir::{Binary, Op, Value};

use super::Model;
use super::algebra::{Arm, Guard, Reach, Step, Sum, Term, shuffled};
use super::tree::Tree;
use crate::graph::{Role, constant};
use crate::outcome::Rule;

/// The rules that change arithmetic, the most harmful first.
pub const RULES: [Rule; 8] = [
    Rule::Cancel,
    Rule::Factor,
    Rule::Unfuse,
    Rule::Contract,
    Rule::Distribute,
    Rule::Reassociate,
    Rule::Reciprocal,
    Rule::DropZero,
];
/// Ways to apply a rule: four that leave choices closed, then two for each arm.
pub const VARIANTS: u64 = 8;
/// Operands that one rewrite may open.
const MAX_OPENED: usize = 24;
/// The same when sums are multiplied out, which compilers do only in small expressions.
const MAX_DISTRIBUTED: usize = 5;
/// Operations that the text of a rewrite shows.
const MAX_SHOWN: usize = 40;

/// One rule, applied in one way at one operation.
pub struct Rewrite {
    pub at: Value,
    pub rule: Rule,
    pub variant: u64,
    pub tree: Tree,
    pub guards: Vec<Guard>,
    /// In real arithmetic the operation is zero, or a value that the program has already.
    pub is_redundant: bool,
    opened: Vec<Value>,
}

impl Model<'_> {
    /// Every distinct way in which a rule applies at an operation.
    pub fn rewrites(&self, at: Value, rule: Rule) -> Vec<Rewrite> {
        let mut distinct: Vec<Rewrite> = Vec::new();
        for rewrite in (0..VARIANTS).filter_map(|variant| self.rewrite(at, rule, variant)) {
            if distinct.iter().all(|other| other.tree != rewrite.tree) {
                distinct.push(rewrite);
            }
        }
        distinct
    }

    /// One way in which a rule applies at an operation.
    pub fn rewrite(&self, at: Value, rule: Rule, variant: u64) -> Option<Rewrite> {
        let operation = &self.program[at];
        let ty = self.program[operation.op.operands().next()?].ty;
        if operation.origin.precise || !ty.is_float() || !ty.is_computable() {
            return None;
        }
        let arm = [None, None, Some(Arm::Accept), Some(Arm::Reject)][(variant / 2 % 4) as usize];
        let mut sum = Sum::new(self, arm);
        let tree = match (rule, &operation.op) {
            (Rule::Cancel, &Op::Binary(test, ..)) if test.is_comparison() => {
                Tree::binary(test, cancel(&mut sum, at, variant)?, Tree::Constant(0.0))
            }
            (_, op) if Role::of(op) != Role::Arithmetic => return None,
            (Rule::Cancel, _) => cancel(&mut sum, at, variant)?,
            (Rule::Factor, _) => factor(&mut sum, at, variant)?,
            (Rule::Distribute, _) => distribute(&mut sum, at, variant)?,
            (Rule::Reassociate, _) => reassociate(&mut sum, at, variant)?,
            (Rule::Contract, &Op::Binary(Binary::FAdd | Binary::FSub, ..)) => {
                self.contract(&mut sum, at, variant)?
            }
            (Rule::Unfuse, &Op::Fma(a, b, c)) => {
                let [a, b, c] = [a, b, c].map(|x| sum.term(x).tree(0));
                Tree::sum([Tree::binary(Binary::FMul, a, b), c])
            }
            (Rule::Reciprocal, &Op::Binary(Binary::FDiv, a, b)) => {
                let [a, b] = [a, b].map(|x| sum.term(x).tree(0));
                Tree::binary(Binary::FMul, a, Tree::binary(Binary::FDiv, Tree::Constant(1.0), b))
            }
            (Rule::DropZero, op) if op.operands().any(|x| sum.term(x).coefficient == 0.0) => {
                sum.start(at)?;
                total(&sum.terms, 0)
            }
            _ => return None,
        };
        let is_plain = |term: &Term| term.factors.len() == 1 && term.coefficient.abs() == 1.0;
        let is_redundant = rule == Rule::Cancel
            && operation.origin.compound.is_none()
            && sum.terms.len() <= 1
            && sum.terms.iter().all(is_plain);
        let (guards, opened) = (sum.guards, sum.opened);
        Some(Rewrite { at, rule, variant, tree, guards, is_redundant, opened })
    }

    fn contract(&self, sum: &mut Sum, at: Value, variant: u64) -> Option<Tree> {
        sum.start(at)?;
        let [first, second] = sum.terms.clone().try_into().ok()?;
        let (product, addend) =
            if variant.is_multiple_of(2) { (first, second) } else { (second, first) };
        let &[value] = &product.factors[..] else { return None };
        let Op::Binary(Binary::FMul, a, b) = self.program[value].op else { return None };
        sum.opened.push(value);
        let (a, b) = (sum.term(a), sum.term(b));
        let a = if product.coefficient < 0.0 { a.negated() } else { a };
        Some(Tree::Fma(Box::new([a, b, addend].map(|term| term.tree(0)))))
    }

    /// A rewrite as `before -> after`.
    pub fn describe(&self, rewrite: &Rewrite) -> String {
        let before = self.as_written(rewrite.at, &rewrite.opened, &mut { MAX_SHOWN });
        let mut names = Vec::new();
        format!("{} -> {}", before.text(&mut names), rewrite.tree.text(&mut names))
    }

    fn as_written(&self, value: Value, opened: &[Value], room: &mut usize) -> Tree {
        *room = room.saturating_sub(1);
        let mut operand = |operand: Value| {
            let term = Sum::new(self, None).term(operand);
            match term.factors[..] {
                [inner] if opened.contains(&inner) && *room > 0 => {
                    let tree = self.as_written(inner, opened, room);
                    if term.coefficient < 0.0 { tree.negated() } else { tree }
                }
                _ => constant(self.program, operand).map_or_else(|| term.tree(0), Tree::Constant),
            }
        };
        match self.program[value].op {
            Op::Binary(op, a, b) => Tree::binary(op, operand(a), operand(b)),
            Op::Fma(a, b, c) => Tree::Fma(Box::new([a, b, c].map(operand))),
            _ => Tree::Leaf(value),
        }
    }
}

fn total(terms: &[Term], seed: u64) -> Tree {
    Tree::sum(shuffled(terms.iter().map(|term| term.tree(seed)), seed))
}

/// Opens operands until `is_done`, unless an earlier operation's rewrite turns up first.
fn open_until(
    sum: &mut Sum,
    at: Value,
    reach: Reach,
    is_done: impl Fn(&Sum, Step) -> bool,
) -> Option<()> {
    let most = if reach == Reach::Everything { MAX_DISTRIBUTED } else { MAX_OPENED };
    let mut step = sum.start(at)?;
    while !is_done(sum, step) {
        if step.cancelled || step.cancelled_within || sum.opened.len() >= most {
            return None;
        }
        step = sum.open(reach)?;
    }
    Some(())
}

fn cancel(sum: &mut Sum, at: Value, variant: u64) -> Option<Tree> {
    let reach = if variant.is_multiple_of(2) { Reach::Products } else { Reach::Everything };
    open_until(sum, at, reach, |_, step| step.cancelled)?;
    Some(total(&sum.terms, variant / 2 % 2))
}

fn factor(sum: &mut Sum, at: Value, variant: u64) -> Option<Tree> {
    let reach = if variant.is_multiple_of(2) { Reach::Products } else { Reach::Everything };
    open_until(sum, at, reach, |sum, step| !step.cancelled && !sum.common_factors().is_empty())?;
    let common = sum.common_factors();
    let factor = common[(variant / 2) as usize % common.len()];
    let inner: Vec<Term> = sum.terms.iter().filter_map(|term| term.without(factor)).collect();
    let rest = sum.terms.iter().filter(|term| !term.factors.contains(&factor));
    let factored = Tree::binary(Binary::FMul, Tree::Leaf(factor), total(&inner, 0));
    Some(Tree::sum([factored].into_iter().chain(rest.map(|term| term.tree(0)))))
}

fn distribute(sum: &mut Sum, at: Value, variant: u64) -> Option<Tree> {
    open_until(sum, at, Reach::Everything, |_, step| step.distributed)?;
    Some(total(&sum.terms, variant))
}

fn reassociate(sum: &mut Sum, at: Value, variant: u64) -> Option<Tree> {
    sum.start(at)?;
    let is_product = sum.terms.len() == 1 && sum.terms[0].factors.len() > 1;
    let is_scaled = sum.terms.len() == 1 && sum.terms[0].coefficient.abs() != 1.0;
    let reach = if is_product || is_scaled { Reach::Products } else { Reach::Sums };
    for _ in 0..=variant % 3 {
        if sum.open(reach).is_some_and(|step| step.cancelled || step.cancelled_within) {
            return None;
        }
    }
    (!sum.opened.is_empty()).then(|| total(&sum.terms, variant + 1))
}
