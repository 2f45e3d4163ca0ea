//! Finds the constant expressions whose value depends on who folds them.
//!
//! glslang folds in double precision, ANGLE in single, and a driver in either. `PI - PI_HIGH` is
//! then a low word in one and zero in another, and the SPIR-V shows neither the subtraction nor
//! the doubt. So each constant expression is read here, and worked out in both ways.

mod value;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::value::Spread;
use self::value::Value;
use crate::{Glsl, Kind, Precision, Scalar, Type, binding, is_built_in, is_type_name};

/// A constant to which compilers may give different values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Folded {
    /// The place of its operator or its name, among the tokens.
    pub at: usize,
    /// How they may differ.
    pub spread: Spread,
}

struct Folder<'g> {
    glsl: &'g Glsl,
    at: usize,
    /// Each name's declarations, with the place at which the scope of each ends.
    names: FxHashMap<&'g str, Vec<(usize, Value)>>,
    structs: FxHashSet<&'g str>,
    found: Vec<Folded>,
    /// The precision statements in force, each with the type that it is for.
    defaults: Vec<(&'g str, Precision)>,
}

impl Glsl {
    /// The constants that may be different in each compiler, in order.
    pub fn folded(&self) -> Vec<Folded> {
        let (names, structs, found, defaults) = Default::default();
        let mut folder = Folder { glsl: self, at: 0, names, structs, found, defaults };
        folder.list(self.tokens.len());
        folder.found.sort_by_key(|folded| folded.at);
        folder.found.dedup();
        folder.found
    }
}

impl<'g> Folder<'g> {
    fn peek(&self) -> &'g str {
        self.glsl.token(self.at)
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.at += usize::from(is_next);
        is_next
    }

    /// Reads any code up to a place, and gives the values between its commas.
    fn list(&mut self, end: usize) -> Vec<Value> {
        let (glsl, mut values, outer_defaults) = (self.glsl, Vec::new(), self.defaults.len());
        let (mut is_const, mut is_reduced, mut is_branch) = (false, false, false);
        while self.at < end {
            let start = self.at;
            match self.peek() {
                "const" => (is_const, is_reduced) = (true, self.is_reduced(start + 1)),
                "struct" => drop(self.structs.insert(glsl.token(start + 1))),
                "precision" => {
                    let precision = Precision::named(glsl.token(start + 1));
                    self.defaults.extend(precision.map(|it| (glsl.token(start + 2), it)));
                }
                "if" | "for" | "while" | "else" | "do" => is_branch = true,
                "{" => {
                    is_branch = false;
                    self.bracket();
                }
                ";" => (is_const, is_branch) = (false, false),
                "return" | "case" | "," => {}
                _ if self.is_declared(is_const) => {
                    // What is declared in a branch with no braces ends with its statement.
                    let semicolon = || (start..end).find(|&at| glsl.token(at) == ";");
                    // A parameter lasts to the end of the body that follows it.
                    let body = (glsl.token(end) == ")" && glsl.token(end + 1) == "{")
                        .then(|| glsl.partner(end + 1));
                    let scope = is_branch.then(semicolon).flatten().or(body).unwrap_or(end);
                    self.declare(is_const, is_reduced, scope);
                }
                _ => values.push(self.expression()),
            }
            self.at = self.at.max(start + 1);
        }
        self.defaults.truncate(outer_defaults);
        values
    }

    /// Whether the next token is the name in a declaration.
    fn is_declared(&self, is_const: bool) -> bool {
        let (glsl, at) = (self.glsl, self.at);
        let follows_type = at > 0 && is_type_name(glsl.token(at - 1));
        let has_value = glsl.token(self.after_length(at + 1)) == "=";
        glsl.tokens[at].kind == Kind::Word
            && glsl.token(at + 1) != "("
            && (follows_type || (is_const && has_value))
    }

    /// The place after an array's length, if one is at a place.
    fn after_length(&self, at: usize) -> usize {
        if self.glsl.token(at) == "[" { self.glsl.partner(at) + 1 } else { at }
    }

    /// Reads a name and its value, in which the name still has its outer meaning.
    fn declare(&mut self, is_const: bool, is_reduced: bool, scope: usize) {
        let at = self.at;
        self.at = self.after_length(at + 1);
        let value = self.take("=").then(|| self.expression()).filter(|_| is_const);
        // Every precision holds a small integer.
        if is_reduced && !matches!(value, None | Some(Value::Integer(-255..=255))) {
            self.found.push(Folded { at, spread: Spread::Reduced });
        }
        let value = value.unwrap_or(Value::Variable);
        self.names.entry(self.glsl.token(at)).or_default().push((scope, value));
    }

    /// Whether the type at a place, with or without a precision before it, is less than `highp`.
    fn is_reduced(&self, at: usize) -> bool {
        let default = || {
            let ty = match Type::built_in(self.glsl.token(at))? {
                Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => return None,
                Type::Scalar(Scalar::Float)
                | Type::Vector(Scalar::Float, _)
                | Type::Matrix { .. } => "float",
                _ => "int",
            };
            let stated = self.defaults.iter().rfind(|(of, _)| *of == ty).map(|&(_, it)| it);
            stated.or(self.glsl.default_precision(ty, 0))
        };
        Precision::named(self.glsl.token(at))
            .or_else(default)
            .is_some_and(|it| it < Precision::High)
    }

    /// An expression with no assignment. `?:` needs no brackets to nest, so it is read in a loop.
    fn expression(&mut self) -> Value {
        let mut open: Vec<(Value, Option<Value>)> = Vec::new();
        loop {
            let mut value = self.binary(0);
            if self.take("?") {
                open.push((value, None));
                continue;
            }
            while let Some((condition, Some(first))) = open.pop_if(|(_, first)| first.is_some()) {
                value = condition.choose(first, value);
            }
            match open.last_mut() {
                None => return value,
                Some((_, first)) if self.take(":") => *first = Some(value),
                Some(_) => return Value::Variable,
            }
        }
    }

    fn binary(&mut self, lowest: u8) -> Value {
        let mut left = self.unary();
        while let Some(level) = binding(self.peek()).filter(|&level| level >= lowest) {
            let at = self.at;
            self.at += 1;
            let right = self.binary(level + 1);
            left = self.apply(at, &[left, right]);
        }
        left
    }

    fn unary(&mut self) -> Value {
        let first = self.at;
        while matches!(self.peek(), "+" | "-" | "!" | "~" | "++" | "--") {
            self.at += 1;
        }
        let signs = first..self.at;
        let mut value = self.primary();
        loop {
            value = match self.peek() {
                "." => {
                    self.at += 2;
                    let member = self.glsl.token(self.at - 1);
                    if self.peek() == "(" {
                        self.bracket();
                        // The one method, `length`, is a constant even of a variable.
                        Value::Whole
                    } else {
                        value.member(member)
                    }
                }
                "[" => value.element(&self.bracket().pop().unwrap_or(Value::Variable)),
                _ if self.take("++") || self.take("--") => Value::Variable,
                _ => return signs.rev().fold(value, |x, at| x.signed(self.glsl.token(at))),
            };
        }
    }

    fn bracket(&mut self) -> Vec<Value> {
        let close = self.glsl.partner(self.at);
        self.at += 1;
        let values = self.list(close);
        self.at = close + 1;
        values
    }

    fn primary(&mut self) -> Value {
        let (at, text) = (self.at, self.peek());
        match self.glsl.tokens.get(at).map(|token| token.kind) {
            _ if text == "(" => self.bracket().pop().unwrap_or(Value::Variable),
            Some(Kind::Number) => {
                self.at += 1;
                self.noted(at, Value::literal(text))
            }
            Some(Kind::Word) => {
                let is_type = is_type_name(text) || self.structs.contains(text);
                let arguments = if is_type { self.after_length(at + 1) } else { at + 1 };
                if self.glsl.token(arguments) != "(" {
                    self.at += 1;
                    return self.named(at);
                }
                self.at = arguments;
                let values = self.bracket();
                match () {
                    () if arguments > at + 1 => Value::array(values),
                    () if is_type || is_built_in(text) => self.apply(at, &values),
                    () => Value::Variable,
                }
            }
            _ => Value::Variable,
        }
    }

    fn named(&mut self, at: usize) -> Value {
        match self.glsl.token(at) {
            "true" => Value::Integer(1),
            "false" => Value::Integer(0),
            name if name.starts_with("gl_Max") || name.starts_with("gl_Min") => Value::Whole,
            name => {
                let Some(declared) = self.names.get_mut(name) else { return Value::Variable };
                while declared.pop_if(|(scope, _)| *scope < at).is_some() {}
                declared.last().map_or(Value::Variable, |(_, value)| value.clone())
            }
        }
    }

    /// The result of the operator, constructor or built-in at a place.
    fn apply(&mut self, at: usize, operands: &[Value]) -> Value {
        let name = self.glsl.token(at);
        self.noted(at, value::apply(name, self.structs.contains(name), operands))
    }

    fn noted(&mut self, at: usize, (value, spread): (Value, Option<Spread>)) -> Value {
        self.found.extend(spread.map(|spread| Folded { at, spread }));
        value
    }
}
