//! A light syntax tree: flat lists of statements, expressions and declarations, as runs of tokens.

use std::ops::Range;

use fp64_lab_source::Language;

use crate::token::{Class, Token};

/// A run of tokens, by their indices.
pub type Span = Range<usize>;

/// A statement, a case, or anything at the top level.
pub struct Statement {
    pub span: Span,
    /// Its first token after any attributes.
    pub head: usize,
    /// The number of statements around it.
    pub depth: usize,
    /// What is inside each of its pairs of braces.
    pub bodies: Vec<Span>,
    pub declares: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A name, literal, call, member or element, which never needs brackets.
    Primary,
    Bracketed,
    Operation,
}

pub struct Expression {
    pub span: Span,
    pub form: Form,
    /// Indices of its operands or arguments, in [`Tree::expressions`].
    pub operands: Vec<usize>,
    /// Whether an operator applies to it, so that an operation in its place needs brackets.
    pub is_operand: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Function,
    Struct,
    /// A variable, constant or alias at the top level.
    Global,
    Parameter,
    Local,
}

pub struct Declaration {
    pub role: Role,
    /// The token that is its name.
    pub name: usize,
    pub span: Span,
    /// What follows its `=`, or is inside its braces.
    pub value: Option<Span>,
    /// The tokens that refer to it.
    pub uses: Vec<usize>,
}

pub struct Tree<'t> {
    pub language: Language,
    /// The function that must stay.
    pub keep: &'t str,
    pub tokens: Vec<Token<'t>>,
    /// Inner before outer, and otherwise in the order of the text. So are the expressions.
    pub statements: Vec<Statement>,
    pub expressions: Vec<Expression>,
    /// In the order of the text, with a function before its parameters and locals.
    pub declarations: Vec<Declaration>,
}

impl<'t> Tree<'t> {
    /// A token's text, which is empty past the end.
    pub fn at(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |it| it.text)
    }

    /// The text of the token before this one.
    pub fn before(&self, at: usize) -> &'t str {
        self.at(at.wrapping_sub(1))
    }

    pub fn is(&self, at: usize, class: Class) -> bool {
        self.tokens.get(at).is_some_and(|it| it.class == class)
    }

    pub fn text(&self, span: Span) -> String {
        span.map(|at| self.at(at)).collect::<Vec<_>>().join(" ")
    }

    /// What is inside the bracket that opens here.
    pub fn inside(&self, open: usize) -> Option<Span> {
        self.tokens.get(open)?.partner.filter(|&close| close > open).map(|close| open + 1..close)
    }

    /// The token after this one, or after the whole bracket that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.inside(at).map_or(at, |it| it.end) + 1
    }

    /// The tokens of a span that are in none of its brackets. A bracket counts as its opener.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < span.end)
    }

    pub fn find(&self, span: Span, text: &str) -> Option<usize> {
        self.outermost(span).find(|&at| self.at(at) == text)
    }

    /// The parts of a list, without their separators.
    pub fn split(&self, span: Span, separator: &str) -> Vec<Span> {
        let ends = self.outermost(span.clone()).filter(|&at| self.at(at) == separator);
        let mut start = span.start;
        let parts = ends.chain([span.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|it| !it.is_empty()).collect()
    }

    /// The end of the name that starts here, with its template list.
    pub fn name_end(&self, name: usize) -> usize {
        self.inside(name + 1).filter(|_| self.at(name + 1) == "<").map_or(name, |it| it.end) + 1
    }

    /// The arguments or parameters after a name, if it has a list of them.
    pub fn arguments(&self, name: usize) -> Option<Vec<Span>> {
        let open = self.name_end(name);
        self.inside(open).filter(|_| self.at(open) == "(").map(|it| self.split(it, ","))
    }

    /// The end of the attribute that starts here.
    pub fn attribute_end(&self, at: usize) -> usize {
        if self.at(at + 2) == "(" { self.after(at + 2) } else { (at + 2).min(self.tokens.len()) }
    }

    pub fn is_kept(&self, declaration: &Declaration) -> bool {
        declaration.role == Role::Function && self.at(declaration.name) == self.keep
    }

    /// The kept function, if it is whole.
    pub fn kept(&self) -> Option<&Declaration> {
        let is_whole = |it: &Declaration| self.arguments(it.name).is_some() && it.value.is_some();
        self.declarations.iter().rfind(|it| self.is_kept(it) && is_whole(it))
    }

    pub fn function_around(&self, at: usize) -> Option<&Declaration> {
        self.declarations.iter().find(|it| it.role == Role::Function && it.span.contains(&at))
    }

    pub fn statement_around(&self, at: usize) -> Option<&Statement> {
        self.statements.iter().find(|it| it.span.contains(&at))
    }

    /// The statements that start in a span, and are this deep.
    pub fn statements_in(&self, span: Span, depth: usize) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(move |it| it.depth == depth && span.contains(&it.span.start))
    }

    /// The span of a WGSL function's result type, with its attributes and without the arrow.
    pub fn result_type(&self, function: &Declaration) -> Option<Span> {
        Some(self.find(function.span.clone(), "->")? + 1..function.value.as_ref()?.start - 1)
    }
}
