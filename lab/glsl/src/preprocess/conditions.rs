//! `#if` and its kin, and the macros on which drivers differ.

use std::rc::Rc;

use fp64_lab_source::Diagnostic;

use super::{Lexeme, Place, Preprocessor, Result, texts};
use crate::{Kind, Version, integer};

/// The deepest nesting of conditions.
const MAX_DEPTH: usize = 256;
/// Defined by every driver in ES 3.00, and in 1.00 by those whose fragment shaders have `highp`.
pub(super) const HIGH_PRECISION: &str = "GL_FRAGMENT_PRECISION_HIGH";
/// The other names that start with `GL_` and are the same in every browser.
const SETTLED: [&str; 4] = ["GL_ES", "GL_SPIRV", "GL_core_profile", "GL_compatibility_profile"];

/// The branches from one `#if` to its `#endif`.
pub(super) struct Group {
    pub place: Place,
    /// The name in its `#ifndef`, while that is the branch being read.
    unset: Option<Rc<str>>,
    is_active: bool,
    /// No later branch can be taken.
    is_decided: bool,
    has_else: bool,
    /// Some branch holds more than `#extension` lines.
    has_content: bool,
    /// The first of its conditions on which drivers differ.
    driver_test: Option<Diagnostic>,
}

impl Preprocessor<'_> {
    pub(super) fn is_active(&self) -> bool {
        self.groups.last().is_none_or(|group| group.is_active)
    }

    /// Whether a macro that is defined here is under a condition, other than an include guard.
    pub(super) fn is_conditional(&self, name: &str) -> bool {
        let is_guard = |guard: &Rc<str>| **guard != *name && self.macros.contains_key(guard);
        self.groups.iter().any(|group| !group.unset.as_ref().is_some_and(is_guard))
    }

    pub(super) fn note_content(&mut self) {
        if let Some(group) = self.groups.last_mut() {
            group.has_content = true;
        }
    }

    /// Whether some drivers define a macro and others do not, and the user has not chosen.
    pub(super) fn is_drivers_choice(&self, name: &str) -> bool {
        name.starts_with("GL_")
            && !SETTLED.contains(&name)
            && (name != HIGH_PRECISION || self.version() == Version::Es100)
            && !self.required.contains(name)
            && self.options.defines.text(name).is_none()
    }

    /// Follows a directive if it is conditional, and tells whether it was.
    pub(super) fn conditional(
        &mut self,
        directive: &Lexeme,
        rest: &[Lexeme],
        outer: usize,
    ) -> Result<bool> {
        let name = &*directive.text;
        let mut group = match name {
            "if" | "ifdef" | "ifndef" if self.groups.len() >= MAX_DEPTH => {
                let message = format!("conditions are nested deeper than the limit of {MAX_DEPTH}");
                return self.error(directive, message);
            }
            "if" | "ifdef" | "ifndef" => Group {
                place: directive.written,
                unset: None,
                is_active: false,
                is_decided: !self.is_active(),
                has_else: false,
                has_content: false,
                driver_test: None,
            },
            "elif" | "else" | "endif" => match self.groups.pop() {
                Some(group) if self.groups.len() >= outer => group,
                _ => return self.error(directive, format!("this `#{name}` has no `#if`")),
            },
            _ => return Ok(false),
        };
        if name == "endif" {
            if group.has_content {
                self.note_content();
                self.driver_tests.extend(group.driver_test);
            }
            return Ok(true);
        }
        if std::mem::replace(&mut group.has_else, name == "else") {
            return self.error(directive, format!("this `#{name}` follows an `#else`"));
        }
        group.is_active = !group.is_decided && self.holds(directive, rest, &mut group)?;
        group.is_decided |= group.is_active;
        group.unset = rest.first().filter(|_| name == "ifndef").map(|name| name.text.clone());
        self.groups.push(group);
        Ok(true)
    }

    fn holds(&mut self, directive: &Lexeme, rest: &[Lexeme], group: &mut Group) -> Result<bool> {
        let condition = match (&*directive.text, rest) {
            ("else", _) => return Ok(true),
            ("ifdef" | "ifndef", [name, ..]) if name.kind == Kind::Word => {
                vec![self.definedness(name)]
            }
            ("ifdef" | "ifndef", _) => return self.error(directive, "expected a macro's name"),
            _ => self.expand(rest.to_vec(), true)?,
        };
        let mut drivers_choice = |at: usize| {
            let name = &*condition[at].text;
            self.is_drivers_choice(name).then(|| {
                let message = format!(
                    "drivers differ on `{name}`, so they compile different code; \
                     choose with --define {name} or --define {name}=false"
                );
                group.driver_test.get_or_insert_with(|| self.at(condition[at].written, message));
                (name == HIGH_PRECISION).into()
            })
        };
        match integer::evaluate(&texts(&condition), &mut drivers_choice) {
            Ok(value) => Ok((value != 0) != (&*directive.text == "ifndef")),
            Err((at, why)) => {
                let culprit = condition.get(at).or(condition.last()).unwrap_or(directive);
                self.error(culprit, why.to_string())
            }
        }
    }

    /// What `defined` gives for a name: 1 or 0, or the name itself if drivers differ on it.
    pub(super) fn definedness(&self, name: &Lexeme) -> Lexeme {
        if self.is_drivers_choice(&name.text) {
            return name.clone();
        }
        let is_defined = self.macros.contains_key(&name.text) || self.predefined(name).is_some();
        let text = if is_defined { "1" } else { "0" };
        Lexeme { text: text.into(), kind: Kind::Number, ..name.clone() }
    }
}
