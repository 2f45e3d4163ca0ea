//! Defines macros, and expands them.

use std::rc::Rc;

use fp64_lab_source::Defines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::HIGH_PRECISION;
use super::{Lexeme, Place, Preprocessor, Result, texts};
use crate::Kind;

/// The deepest nesting of macros within the arguments of others.
const MAX_DEPTH: usize = 128;

pub(super) struct Macro {
    /// The place of each parameter by name, if it takes arguments.
    parameters: Option<FxHashMap<Rc<str>, usize>>,
    body: Vec<Lexeme>,
    /// It is from the options, so its tokens are in no file and take the place of its use.
    is_given: bool,
    /// With other defines it may be another macro, or none.
    is_variable: bool,
}

/// The macros that are set from the start.
pub(super) fn given(defines: &Defines) -> FxHashMap<Rc<str>, Rc<Macro>> {
    let define = |(name, text): (&str, &str)| {
        let lexeme = |token: crate::Token| Lexeme {
            text: token.text(text).into(),
            kind: token.kind,
            written: Place { file: 0, start: 0, end: 0 },
            used: None,
            call: None,
            is_spaced: true,
            starts_line: false,
            is_final: false,
        };
        let body = crate::tokens(text).map(lexeme).collect();
        (name.into(), Rc::new(Macro { parameters: None, body, is_given: true, is_variable: true }))
    };
    defines.macros().map(define).collect()
}

/// What is still to be scanned, with the next item last.
enum Item {
    Lexeme(Lexeme),
    /// The end of a macro's expansion, after which it may be expanded again.
    End(Rc<str>),
}

/// The macros whose expansions are being scanned.
type Open = FxHashSet<Rc<str>>;

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, directive: &Lexeme, rest: &[Lexeme]) -> Result<()> {
        let name = self.changeable(directive, rest)?;
        let (parameters, body) = match &rest[1..] {
            [open, rest @ ..] if &*open.text == "(" && !open.is_spaced => {
                let close = rest.iter().position(|lexeme| &*lexeme.text == ")");
                let Some((names, close)) = close.and_then(|at| Some((names(&rest[..at])?, at)))
                else {
                    return self.error(open, "expected the distinct names of parameters, and `)`");
                };
                (Some(names), &rest[close + 1..])
            }
            body => (None, body),
        };
        if self.macros.get(&name.text).is_some_and(|earlier| {
            earlier.parameters != parameters || texts(&earlier.body) != texts(body)
        }) {
            return self.error(name, format!("`{}` is already defined otherwise", name.text));
        }
        let is_variable = self.is_conditional(&name.text);
        let defined = Macro { parameters, body: body.to_vec(), is_given: false, is_variable };
        self.macros.insert(name.text.clone(), Rc::new(defined));
        Ok(())
    }

    pub(super) fn undefine(&mut self, directive: &Lexeme, rest: &[Lexeme]) -> Result<()> {
        let name = self.changeable(directive, rest)?;
        self.macros.remove(&name.text);
        Ok(())
    }

    /// The name that a `#define` or an `#undef` is for.
    fn changeable<'l>(&self, directive: &Lexeme, rest: &'l [Lexeme]) -> Result<&'l Lexeme> {
        let Some(name) = rest.first().filter(|name| name.kind == Kind::Word) else {
            return self.error(directive, "expected a macro's name");
        };
        if name.text.starts_with("GL_")
            || matches!(&*name.text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__")
        {
            return self.error(name, format!("the name `{}` is reserved", name.text));
        }
        Ok(name)
    }

    /// The number that a name stands for with no `#define`.
    pub(super) fn predefined(&self, name: &Lexeme) -> Option<String> {
        Some(match &*name.text {
            "__VERSION__" => self.version().number().to_string(),
            "__FILE__" => self.renumbering.1.to_string(),
            "__LINE__" => {
                let line = self.line_number(name.used.unwrap_or(name.written));
                (line + self.renumbering.0).to_string()
            }
            "GL_ES" => "1".to_owned(),
            HIGH_PRECISION if self.options.defines.text(HIGH_PRECISION).is_none() => "1".to_owned(),
            name if self.required.contains(name) => "1".to_owned(),
            _ => return None,
        })
    }

    /// Expands every macro in some text. In a condition, `defined` is answered too.
    pub(super) fn expand(&mut self, text: Vec<Lexeme>, is_condition: bool) -> Result<Vec<Lexeme>> {
        self.scan(text, is_condition, &mut Open::default(), 0)
    }

    fn scan(
        &mut self,
        text: Vec<Lexeme>,
        is_condition: bool,
        open: &mut Open,
        depth: usize,
    ) -> Result<Vec<Lexeme>> {
        let mut output = Vec::with_capacity(text.len());
        let mut input: Vec<Item> = text.into_iter().rev().map(Item::Lexeme).collect();
        while let Some(name) = next(&mut input, open) {
            if name.kind != Kind::Word || name.is_final {
                output.push(name);
            } else if is_condition && &*name.text == "defined" {
                output.push(self.defined(&name, &mut input, open)?);
            } else if let Some(found) = self.macros.get(&name.text).cloned() {
                if found.parameters.is_some() && !is_at_bracket(&input) {
                    output.push(name);
                    continue;
                }
                let (mut arguments, last) = self.arguments(&name, &found, &mut input, open)?;
                if depth >= MAX_DEPTH {
                    let message = format!("macros are nested deeper than the limit of {MAX_DEPTH}");
                    return self.error(&name, message);
                }
                for argument in &mut arguments {
                    *argument =
                        self.scan(std::mem::take(argument), is_condition, open, depth + 1)?;
                }
                let mut expansion = self.substitute(&name, &found, &arguments)?;
                let call = Place { end: last.end, ..name.call.unwrap_or(name.written) };
                if !is_condition && (found.is_variable || self.redefined.contains(&name.text)) {
                    self.variable_uses.insert((call.file, call.start));
                }
                expansion.iter_mut().for_each(|lexeme| lexeme.call = Some(call));
                open.insert(name.text.clone());
                input.push(Item::End(name.text));
                input.extend(expansion.into_iter().rev().map(Item::Lexeme));
            } else {
                // A condition must see a driver's macro by name, to report the test of it.
                let is_tested = is_condition && self.is_drivers_choice(&name.text);
                match self.predefined(&name).filter(|_| !is_tested) {
                    Some(x) => output.push(Lexeme { text: x.into(), kind: Kind::Number, ..name }),
                    None => output.push(name),
                }
            }
        }
        Ok(output)
    }

    fn defined(&self, operator: &Lexeme, input: &mut Vec<Item>, open: &mut Open) -> Result<Lexeme> {
        let is_bracketed = is_at_bracket(input) && next(input, open).is_some();
        let name = next(input, open).filter(|name| name.kind == Kind::Word);
        let is_closed = !is_bracketed || next(input, open).is_some_and(|x| &*x.text == ")");
        match name.filter(|_| is_closed) {
            Some(name) => Ok(self.definedness(&name)),
            None => self.error(operator, "expected `defined NAME` or `defined(NAME)`"),
        }
    }

    /// Takes the arguments that follow a macro's name, and gives the place where its call ends.
    fn arguments(
        &mut self,
        name: &Lexeme,
        called: &Macro,
        input: &mut Vec<Item>,
        open: &mut Open,
    ) -> Result<(Vec<Vec<Lexeme>>, Place)> {
        let mut last = name.call.unwrap_or(name.written);
        let Some(parameters) = &called.parameters else { return Ok((Vec::new(), last)) };
        next(input, open);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(lexeme) = next(input, open) else {
                return self.error(name, format!("the arguments of `{}` have no `)`", name.text));
            };
            self.spend(1, name)?;
            last = lexeme.call.unwrap_or(lexeme.written);
            match (&*lexeme.text, depth) {
                (")", 0) => break,
                (",", 0) => arguments.push(std::mem::take(&mut current)),
                (text, _) => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(lexeme);
                }
            }
        }
        if !(current.is_empty() && arguments.is_empty() && parameters.is_empty()) {
            arguments.push(current);
        }
        let (wanted, given) = (parameters.len(), arguments.len());
        if wanted != given {
            let message = format!("`{}` takes {wanted} argument(s), not {given}", name.text);
            return self.error(name, message);
        }
        Ok((arguments, last))
    }

    /// A macro's body, with the arguments in place of its parameters.
    fn substitute(
        &mut self,
        name: &Lexeme,
        called: &Macro,
        arguments: &[Vec<Lexeme>],
    ) -> Result<Vec<Lexeme>> {
        let used = name.used.or(Some(name.written));
        let mut expansion = Vec::new();
        self.spend(1, name)?;
        for lexeme in &called.body {
            let start = expansion.len();
            match called.parameters.as_ref().and_then(|places| places.get(&lexeme.text)) {
                Some(&place) => expansion.extend_from_slice(&arguments[place]),
                None => {
                    let written = if called.is_given { name.written } else { lexeme.written };
                    expansion.push(Lexeme { written, used, ..lexeme.clone() });
                }
            }
            self.spend((expansion.len() - start).max(1), name)?;
            if let Some(first) = expansion.get_mut(start) {
                let like = if start == 0 { name } else { lexeme };
                (first.is_spaced, first.starts_line) = (like.is_spaced, like.starts_line);
            }
        }
        Ok(expansion)
    }
}

/// The place of each name in a list with commas, if they are all different.
fn names(list: &[Lexeme]) -> Option<FxHashMap<Rc<str>, usize>> {
    let mut places = FxHashMap::default();
    for part in list.split(|lexeme| &*lexeme.text == ",").filter(|_| !list.is_empty()) {
        let [name @ Lexeme { kind: Kind::Word, .. }] = part else { return None };
        if places.insert(name.text.clone(), places.len()).is_some() {
            return None;
        }
    }
    Some(places)
}

fn next(input: &mut Vec<Item>, open: &mut Open) -> Option<Lexeme> {
    loop {
        match input.pop()? {
            Item::End(name) => drop(open.remove(&name)),
            Item::Lexeme(mut lexeme) => {
                lexeme.is_final |= open.contains(&lexeme.text);
                return Some(lexeme);
            }
        }
    }
}

fn is_at_bracket(input: &[Item]) -> bool {
    let next = input.iter().rev().find(|item| matches!(item, Item::Lexeme(_)));
    matches!(next, Some(Item::Lexeme(lexeme)) if &*lexeme.text == "(")
}
