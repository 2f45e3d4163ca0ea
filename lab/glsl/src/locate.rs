//! Moves each operation of glslang's SPIR-V to its own token.
//!
//! glslang gives an operator, or a built-in of one argument, the line of the last name that it
//! read: both operations in `a * b + 1.0` get that of `b`. That name is always inside the
//! operation's expression, so the right token is the nearest one above it that fits the opcode.

use rustc_hash::FxHashSet;

use crate::{Glsl, Kind, binding, is_built_in, is_type_name};

/// The most levels of an expression that are searched.
const MAX_CLIMB: usize = 64;
/// The precedence of names, numbers and brackets.
const OPERAND: u8 = 17;
const OP_FUNCTION_CALL: u32 = 57;
const OP_COMPOSITE_CONSTRUCT: u32 = 80;

/// Follows a function's instructions in order.
pub(crate) struct Locator<'g> {
    glsl: &'g Glsl,
    /// For each token, the operator or the name of the call that it is an operand of.
    parents: Vec<Option<usize>>,
    /// The token that glslang last named.
    named: Option<usize>,
    current: Option<usize>,
    /// The result of the operation at the current token, and what has been made from it.
    results: FxHashSet<u32>,
}

impl<'g> Locator<'g> {
    pub fn new(glsl: &'g Glsl) -> Self {
        let (named, current, results) = Default::default();
        Self { glsl, parents: parents(glsl), named, current, results }
    }

    /// Takes note of an `OpLine`, and gives the token to put in its place.
    pub fn line(&mut self, token: Option<usize>) -> Option<usize> {
        // Each new block repeats the last line.
        if std::mem::replace(&mut self.named, token) != token {
            self.current = token;
            self.results.clear();
        }
        self.current
    }

    /// The token of an instruction, if it is not that of the one before.
    pub fn moved(&mut self, opcode: u32, instruction: &[u32]) -> Option<usize> {
        let (current, &[_, _, result, ref operands @ ..]) = (self.current?, instruction) else {
            return None;
        };
        let is_onward = operands.iter().any(|id| self.results.contains(id));
        let mut above = std::iter::successors(Some(current), |&at| self.parents[at]);
        let fits = |&at: &usize| fits(self.glsl, at, opcode);
        let own = match opcode {
            // These have their own line already, unless they only widen an operand.
            OP_FUNCTION_CALL | OP_COMPOSITE_CONSTRUCT => above.next().filter(fits),
            _ => above.skip(is_onward.into()).take(MAX_CLIMB).find(fits),
        };
        if own.is_some_and(|own| own != current) {
            self.results.clear();
        }
        if is_onward || own.is_some() {
            self.results.insert(result);
        }
        self.current = own.or(self.current);
        own.filter(|&own| own != current)
    }
}

/// Whether the token at a place can give an instruction, by the opcode's number in SPIR-V.
fn fits(glsl: &Glsl, at: usize, opcode: u32) -> bool {
    let text = glsl.token(at);
    let is_call = || glsl.tokens[at].kind == Kind::Word && glsl.token(at + 1) == "(";
    match opcode {
        OP_FUNCTION_CALL => is_call(),
        OP_COMPOSITE_CONSTRUCT => is_call() && is_type_name(text),
        // Conversions and bitcasts.
        109..=124 => is_call() && (is_type_name(text) || is_built_in(text)),
        // Extended instructions, `transpose`, images, `mod`, products, tests and derivatives.
        12 | 84 | 87..=107 | 141 | 147 | 148 | 156 | 157 | 207..=215 => {
            is_call() && is_built_in(text)
        }
        126 | 127 => text == "-",
        128 | 129 => matches!(text, "+" | "+=" | "++"),
        130 | 131 => matches!(text, "-" | "-=" | "--"),
        132 | 133 | 142..=146 => matches!(text, "*" | "*=" | "matrixCompMult"),
        134..=136 => matches!(text, "/" | "/="),
        137..=139 => matches!(text, "%" | "%="),
        170..=191 => {
            matches!(text, "==" | "!=" | "<" | ">" | "<=" | ">=" | "equal" | "notEqual")
                || (is_built_in(text) && text.contains("Than"))
        }
        194 | 195 => matches!(text, ">>" | ">>="),
        196 => matches!(text, "<<" | "<<="),
        197 => matches!(text, "|" | "|="),
        198 => matches!(text, "^" | "^="),
        199 => matches!(text, "&" | "&="),
        200 => text == "~",
        _ => false,
    }
}

/// Arranges each expression as a tree by precedence. A bracket hangs from the name before it.
fn parents(glsl: &Glsl) -> Vec<Option<usize>> {
    let mut parents = vec![None; glsl.tokens.len()];
    // For each open bracket, what its contents hang from, and the right edge of their tree.
    let mut outer = Vec::new();
    let (mut bracket, mut edge): (Option<usize>, Vec<(usize, u8)>) = (None, Vec::new());
    for at in 0..glsl.tokens.len() {
        let text = glsl.token(at);
        if matches!(text, ")" | "]" | "}") {
            (bracket, edge) = outer.pop().unwrap_or_default();
            continue;
        }
        if matches!(text, "," | ";" | "{" | "return" | "else") {
            edge.clear();
        } else {
            let follows_operand = edge.last().is_some_and(|&(_, last)| last >= OPERAND - 1);
            let (own, is_from_left) = precedence(text, follows_operand);
            let is_below =
                |&mut (_, other): &mut (usize, u8)| other > own || (other == own && is_from_left);
            if let Some((operand, _)) = std::iter::from_fn(|| edge.pop_if(is_below)).last() {
                parents[operand] = Some(at);
            }
            parents[at] = edge.last().map(|&(parent, _)| parent).or(bracket);
            edge.push((at, own));
        }
        if matches!(text, "(" | "[" | "{") {
            let inner = (text != "{").then_some(at);
            outer.push((std::mem::replace(&mut bracket, inner), std::mem::take(&mut edge)));
        }
    }
    parents
}

/// How tightly a token binds, and whether equals group from the left.
fn precedence(text: &str, follows_operand: bool) -> (u8, bool) {
    match text {
        "++" | "--" if follows_operand => (OPERAND - 1, true),
        "++" | "--" | "!" | "~" => (15, false),
        "+" | "-" if !follows_operand => (15, false),
        "?" | ":" => (3, false),
        _ => match binding(text) {
            Some(level) => (4 + level, true),
            None if text.ends_with('=') => (2, false),
            None => (OPERAND, false),
        },
    }
}
