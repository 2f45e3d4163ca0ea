//! Every place in GLSL where a fence could go.
//!
//! No types are worked out. While fences are being chosen, an overload for each other type returns
//! its argument, so a site that is not a float leaves no fence in the program and is dropped.

use std::ops::Range;

use fp64_lab_glsl::{Glsl, Kind, binding, is_built_in, is_type_name};

use crate::harden::sites::{Assignment, Part, Shape, Site};

const ARITHMETIC: [&str; 4] = ["+", "-", "*", "/"];
const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="];
const CHOOSERS: [&str; 3] = ["min", "max", "clamp"];
/// Built-ins that only move bits, or that take a sampler, a constant or a place to write to.
const WITHOUT_SITES: [&str; 8] =
    ["abs", "floatBitsTo", "intBitsTo", "uintBitsTo", "texture", "texel", "modf", "transpose"];
const BEFORE_BRACKETS: [&str; 4] = ["if", "for", "while", "switch"];

/// An expression.
struct Node {
    tokens: Range<usize>,
    /// It has only literals, so glslang folds it into one.
    is_literal: bool,
    /// It has a site for its own result, which serves the operation that takes it.
    has_own_fence: bool,
}

struct Finder<'g> {
    glsl: &'g Glsl,
    at: usize,
    with_equality: bool,
    sites: Vec<Site>,
}

/// The sites in valid GLSL, operands first. The operands of `==` and `!=` may be left out, since
/// they may be structures or arrays, for which there is no overload.
pub fn sites(glsl: &Glsl, with_equality: bool) -> Vec<Site> {
    let mut finder = Finder { glsl, at: 0, with_equality, sites: Vec::new() };
    for function in &glsl.functions {
        finder.at = glsl.token_at(function.body.start);
        let end = glsl.partner(finder.at);
        while finder.at < end {
            finder.statement();
        }
    }
    let mut sites = finder.sites;
    // Brackets that a condition parts would not match under other defines.
    let has_directive = |text: &str| text.lines().any(|line| line.trim_start().starts_with('#'));
    sites.retain(|site| !glsl.as_called.written_text(site.span.clone()).is_some_and(has_directive));
    sites.sort_by_key(|site| (site.part, site.span.start, site.span.end));
    sites
}

impl<'g> Finder<'g> {
    fn peek(&self) -> &'g str {
        self.glsl.token(self.at)
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.at += usize::from(is_next);
        is_next
    }

    fn skip_to(&mut self, token: &str) {
        while !self.take(token) && !self.peek().is_empty() {
            self.at += 1;
        }
    }

    fn span(&self, tokens: &Range<usize>) -> Range<usize> {
        self.glsl.tokens[tokens.start].start..self.glsl.tokens[tokens.end - 1].end
    }

    fn node(&self, start: usize, is_literal: bool) -> Node {
        Node { tokens: start..self.at, is_literal, has_own_fence: false }
    }

    fn add(&mut self, tokens: &Range<usize>, part: Part, within: Option<Assignment>) {
        self.sites.push(Site { span: self.span(tokens), shape: Shape::Exact(1), part, within });
    }

    fn add_operand(&mut self, operand: &Node) {
        if !operand.has_own_fence {
            self.add(&operand.tokens, Part::Operand, None);
        }
    }

    /// Passes a keyword, a separator or an expression. A declaration reads as two expressions.
    fn statement(&mut self) {
        match self.peek() {
            // A call to a fence is not a constant expression.
            "const" => self.skip_to(";"),
            "case" => self.skip_to(":"),
            "struct" => self.skip_to("}"),
            word if BEFORE_BRACKETS.contains(&word) => self.at += 2,
            "return" | "else" | "do" | ";" | "{" | "}" | "," | ")" | ":" => self.at += 1,
            _ => drop(self.assignment()),
        }
    }

    fn assignment(&mut self) -> Node {
        let left = self.binary(0);
        let (start, operator) = (left.tokens.start, self.at);
        if self.take("?") {
            self.list();
            self.take(":");
            self.assignment();
        } else if ASSIGNMENTS.contains(&self.peek()) {
            let is_arithmetic = ARITHMETIC.contains(&self.peek().trim_end_matches('='));
            self.at += 1;
            let value = self.assignment();
            // The target is written twice, so it must do nothing but name a place.
            let acts = |at| matches!(self.glsl.token(at), "(" | "++" | "--" | "=");
            if is_arithmetic && !left.tokens.clone().any(acts) {
                let within = Some(Assignment {
                    target: self.span(&left.tokens),
                    operator: self.span(&(operator..operator + 1)),
                    value: self.span(&value.tokens),
                });
                self.add(&left.tokens, Part::Operand, within.clone());
                self.add_operand(&value);
                self.add(&(start..self.at), Part::Result, within);
            }
        } else {
            return left;
        }
        self.node(start, false)
    }

    /// Expressions with commas between them.
    fn list(&mut self) -> Vec<Node> {
        let mut items = vec![self.assignment()];
        while self.take(",") {
            items.push(self.assignment());
        }
        items
    }

    /// The expressions in the brackets that open here.
    fn bracketed(&mut self) -> Vec<Node> {
        let close = self.glsl.partner(self.at);
        self.at += 1;
        let items = if self.at < close { self.list() } else { Vec::new() };
        self.at = close + 1;
        items
    }

    fn binary(&mut self, lowest: u8) -> Node {
        let mut left = self.unary();
        loop {
            let operator = self.peek();
            let Some(level) = binding(operator).filter(|&level| level >= lowest) else {
                return left;
            };
            self.at += 1;
            let right = self.binary(level + 1);
            let mut whole = self.node(left.tokens.start, left.is_literal && right.is_literal);
            let is_arithmetic = ARITHMETIC.contains(&operator);
            let is_test = matches!(operator, "<" | ">" | "<=" | ">=")
                || (self.with_equality && matches!(operator, "==" | "!="));
            if !whole.is_literal && (is_arithmetic || is_test) {
                self.add_operand(&left);
                self.add_operand(&right);
                if is_arithmetic {
                    self.add(&whole.tokens, Part::Result, None);
                    whole.has_own_fence = true;
                }
            }
            left = whole;
        }
    }

    fn unary(&mut self) -> Node {
        let start = self.at;
        while matches!(self.peek(), "+" | "-" | "!" | "~" | "++" | "--") {
            self.at += 1;
        }
        let mut node = self.primary();
        loop {
            match self.peek() {
                "[" | "(" => drop(self.bracketed()),
                "." => self.at += 2,
                "++" | "--" => self.at += 1,
                _ => break,
            }
            node = self.node(node.tokens.start, false);
        }
        if node.tokens.start == start { node } else { self.node(start, node.is_literal) }
    }

    fn primary(&mut self) -> Node {
        let (start, name) = (self.at, self.peek());
        if name == "(" {
            let items = self.bracketed();
            return match items[..] {
                [Node { is_literal, has_own_fence, .. }] => {
                    Node { has_own_fence, ..self.node(start, is_literal) }
                }
                _ => self.node(start, false),
            };
        }
        self.at += 1;
        if self.peek() != "(" {
            let is_number = self.glsl.tokens.get(start).is_some_and(|x| x.kind == Kind::Number);
            return self.node(start, is_number);
        }
        let arguments = self.bracketed();
        let is_known = is_built_in(name) || is_type_name(name);
        let call = self.node(start, is_known && arguments.iter().all(|x| x.is_literal));
        let is_conversion = is_type_name(name) && arguments.len() == 1;
        let is_operation = is_built_in(name) && !WITHOUT_SITES.iter().any(|x| name.starts_with(x));
        if !call.is_literal && (is_conversion || is_operation) {
            arguments.iter().for_each(|argument| self.add_operand(argument));
            let part = if CHOOSERS.contains(&name) { Part::Choice } else { Part::Result };
            self.add(&call.tokens, part, None);
        }
        call
    }
}
