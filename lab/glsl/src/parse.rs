//! Reads the declarations at a shader's top level, and steps over bodies and initialisers.

use fp64_lab_kernel::Stage;
use fp64_lab_source::Diagnostic;
use rustc_hash::FxHashMap;

use crate::dialect::{DESKTOP, foreign};
use crate::{
    Block, DefaultPrecision, Direction, Function, Global, Glsl, Kind, Length, Parameter, Precision,
    Storage, Struct, Type, Variable, Version, integer,
};

/// The deepest nesting of brackets.
const MAX_NESTING: usize = 128;
/// The most functions.
const MAX_FUNCTIONS: usize = 10_000;

type Result<T> = std::result::Result<T, Diagnostic>;

/// For each token that is a bracket, the place of its partner. Any other has its own place.
pub(crate) fn partners(glsl: &Glsl) -> Result<Vec<usize>> {
    let (mut partners, mut open) = (Vec::from_iter(0..glsl.tokens.len()), Vec::new());
    for at in 0..glsl.tokens.len() {
        match glsl.token(at) {
            "(" | "[" | "{" if open.len() >= MAX_NESTING => {
                let message = format!("brackets are nested deeper than the limit of {MAX_NESTING}");
                return Err(glsl.at_token(at, message));
            }
            "(" | "[" | "{" => open.push(at),
            close @ (")" | "]" | "}") => match open.pop().map(|start| (start, glsl.token(start))) {
                Some((start, bracket)) if "([{".find(bracket) == ")]}".find(close) => {
                    partners.swap(start, at);
                }
                Some((start, bracket)) => {
                    return Err(
                        glsl.at_token(start, format!("this `{bracket}` ends with `{close}`"))
                    );
                }
                None => return Err(glsl.at_token(at, format!("this `{close}` closes nothing"))),
            },
            _ => {}
        }
    }
    match open.pop() {
        Some(at) => Err(glsl.at_token(at, format!("this `{}` is never closed", glsl.token(at)))),
        None => Ok(partners),
    }
}

/// Fills in the declarations of a shader that has its tokens.
pub(crate) fn declarations(glsl: &mut Glsl) -> Result<()> {
    let mut parser = Parser { glsl, at: 0, integers: FxHashMap::default() };
    while parser.at < parser.glsl.tokens.len() {
        parser.declaration()?;
    }
    Ok(())
}

#[derive(Default)]
struct Qualifiers {
    storage: Option<Storage>,
    is_inout: bool,
    is_invariant: bool,
    precision: Option<Precision>,
}

struct Parser<'g> {
    glsl: &'g mut Glsl,
    at: usize,
    /// The constants that the length of an array may name.
    integers: FxHashMap<String, i32>,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> &str {
        self.glsl.token(self.at + ahead)
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let at = self.at.min(self.glsl.tokens.len() - 1);
        let place = if at == self.at { "before" } else { "after" };
        Err(self.glsl.at_token(at, format!("expected {what} {place} `{}`", self.glsl.token(at))))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn is_at_word(&self) -> bool {
        self.glsl.tokens.get(self.at).is_some_and(|token| token.kind == Kind::Word)
    }

    fn word(&mut self, what: &str) -> Result<String> {
        if !self.is_at_word() {
            return self.expected(what);
        }
        self.at += 1;
        Ok(self.glsl.token(self.at - 1).to_owned())
    }

    /// Steps over one token, or over all that a bracket holds.
    fn step(&mut self) {
        self.at = self.glsl.partner(self.at).max(self.at) + 1;
    }

    /// The bytes from a token to the last one that was taken.
    fn since(&self, start: usize) -> std::ops::Range<usize> {
        self.glsl.tokens[start].start..self.glsl.tokens[self.at - 1].end
    }

    fn declaration(&mut self) -> Result<()> {
        let start = self.at;
        self.refuse_desktop()?;
        if self.take("precision") {
            let Some(precision) = self.qualifiers().precision else {
                return self.expected("`lowp`, `mediump` or `highp`");
            };
            let ty = self.word("a type")?;
            self.expect(";")?;
            self.glsl.precisions.push(DefaultPrecision { ty, precision, span: self.since(start) });
            return Ok(());
        }
        let qualifiers = self.qualifiers();
        if qualifiers.is_invariant && matches!(self.peek(1), ";" | ",") {
            while self.word("a name").map(|_| self.take(","))? {}
            return self.expect(";");
        }
        if self.take(";") {
            return Ok(());
        }
        if self.peek(1) == "{" && self.peek(0) != "struct" {
            return self.block(start, &qualifiers);
        }
        let ty = self.ty()?;
        if self.peek(1) == "(" {
            return self.function(start, ty, qualifiers.precision);
        }
        let storage = qualifiers.storage.unwrap_or(Storage::Private);
        let variables = self.declarators(&ty, &qualifiers)?;
        let declaration = self.since(start);
        let global = |variable| Global { storage, variable, declaration: declaration.clone() };
        self.glsl.globals.extend(variables.into_iter().map(global));
        Ok(())
    }

    /// Refuses a declaration that starts as none in WebGL can.
    fn refuse_desktop(&self) -> Result<()> {
        let (glsl, start) = (&*self.glsl, self.at);
        let layout = start..if self.peek(0) == "layout" { glsl.partner(start + 1) } else { start };
        let is_foreign = |&at: &usize| {
            matches!(glsl.token(at), "set" | "binding" | "push_constant" | "std430" | "constant_id")
                || glsl.token(at).starts_with("local_size_")
        };
        let is_double =
            |&at: &usize| matches!(glsl.token(at), "double" | "dvec2" | "dvec3" | "dvec4");
        match { layout }.find(is_foreign).or((start..start + 2).find(is_double)) {
            Some(at) => Err(glsl.at_token(at, foreign(glsl.token(at), DESKTOP))),
            None => Ok(()),
        }
    }

    fn qualifiers(&mut self) -> Qualifiers {
        let mut found = Qualifiers::default();
        let is_300 = self.glsl.version == Version::Es300;
        loop {
            match self.peek(0) {
                "layout" if self.peek(1) == "(" => self.at += 1,
                "flat" | "smooth" | "centroid" | "noperspective" | "sample" if is_300 => {}
                "invariant" => found.is_invariant = true,
                "inout" => found.is_inout = true,
                "const" => found.storage = Some(Storage::Const),
                "uniform" => found.storage = Some(Storage::Uniform),
                "varying" if self.glsl.stage == Stage::Vertex => {
                    found.storage = Some(Storage::Output);
                }
                "in" | "attribute" | "varying" => found.storage = Some(Storage::Input),
                "out" => found.storage = Some(Storage::Output),
                other => match Precision::named(other) {
                    None => return found,
                    precision => found.precision = precision,
                },
            }
            self.step();
        }
    }

    fn block(&mut self, start: usize, qualifiers: &Qualifiers) -> Result<()> {
        if qualifiers.storage != Some(Storage::Uniform) {
            return Err(self.glsl.at_token(self.at, "WebGL has blocks only of uniforms"));
        }
        let name = self.word("the block's name")?;
        let members = self.members()?;
        let instance = self.is_at_word().then(|| self.variable(Type::Void, None)).transpose()?;
        self.expect(";")?;
        let instance = instance.map(|instance| instance.name);
        self.glsl.blocks.push(Block { name, instance, members, span: self.since(start) });
        Ok(())
    }

    fn members(&mut self) -> Result<Vec<Variable>> {
        let mut members = Vec::new();
        self.expect("{")?;
        while !self.take("}") {
            let (qualifiers, ty) = (self.qualifiers(), self.ty()?);
            members.extend(self.declarators(&ty, &qualifiers)?);
        }
        Ok(members)
    }

    fn ty(&mut self) -> Result<Type> {
        let start = self.at;
        let ty = if self.take("struct") {
            let name = if self.peek(0) == "{" { String::new() } else { self.word("a name")? };
            let members = self.members()?;
            self.glsl.structs.push(Struct { name: name.clone(), members, span: self.since(start) });
            Type::Struct(name)
        } else {
            let name = self.word("a type")?;
            Type::built_in(&name).unwrap_or(Type::Struct(name))
        };
        self.array_of(ty)
    }

    /// A type with the length that comes next, if one does.
    fn array_of(&mut self, element: Type) -> Result<Type> {
        if self.peek(0) != "[" {
            return Ok(element);
        }
        if matches!(element, Type::Array(..)) {
            return Err(self.glsl.at_token(self.at, "WebGL has no arrays of arrays"));
        }
        let first = self.at + 1;
        self.step();
        let text = Vec::from_iter((first..self.at - 1).map(|at| self.glsl.token(at))).join(" ");
        let value = self.integer(first..self.at - 1).and_then(|value| value.try_into().ok());
        self.array_of(Type::Array(Box::new(element), Length { text, value }))
    }

    fn integer(&self, places: std::ops::Range<usize>) -> Option<i32> {
        let tokens: Vec<&str> = places.map(|at| self.glsl.token(at)).collect();
        integer::evaluate(&tokens, &mut |at| self.integers.get(tokens[at]).copied()).ok()
    }

    fn variable(&mut self, ty: Type, precision: Option<Precision>) -> Result<Variable> {
        let name = self.word("a name")?;
        let span = self.since(self.at - 1);
        Ok(Variable { name, ty: self.array_of(ty)?, precision, span })
    }

    /// The variables after a type, through the `;`.
    fn declarators(&mut self, ty: &Type, qualifiers: &Qualifiers) -> Result<Vec<Variable>> {
        let mut variables = Vec::new();
        while !self.take(";") {
            if !variables.is_empty() && !self.take(",") {
                return self.expected("`;`");
            }
            let variable = self.variable(ty.clone(), qualifiers.precision)?;
            if self.take("=") {
                let first = self.at;
                while !matches!(self.peek(0), "," | ";" | "") {
                    self.step();
                }
                let value = self.integer(first..self.at);
                let value = value.filter(|_| qualifiers.storage == Some(Storage::Const));
                self.integers.extend(value.map(|value| (variable.name.clone(), value)));
            }
            variables.push(variable);
        }
        Ok(variables)
    }

    fn function(&mut self, start: usize, result: Type, precision: Option<Precision>) -> Result<()> {
        if self.glsl.functions.len() >= MAX_FUNCTIONS {
            let message = format!("the shader passes the limit of {MAX_FUNCTIONS} functions");
            return Err(self.glsl.at_token(self.at, message));
        }
        let name = self.word("a name")?;
        let name_span = self.since(self.at - 1);
        self.expect("(")?;
        self.take("void");
        let mut parameters = Vec::new();
        while !self.take(")") {
            if !parameters.is_empty() && !self.take(",") {
                return self.expected("`,` or `)`");
            }
            parameters.push(self.parameter()?);
        }
        let (open, has_body) = (self.at, self.peek(0) == "{");
        if has_body {
            self.step()
        } else {
            self.expect(";")?
        }
        let (span, body, result_precision) = (self.since(start), self.since(open), precision);
        let function =
            Function { name, name_span, result, result_precision, parameters, span, body };
        let list = if has_body { &mut self.glsl.functions } else { &mut self.glsl.prototypes };
        list.push(function);
        Ok(())
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let (Qualifiers { storage, is_inout, precision, .. }, ty) = (self.qualifiers(), self.ty()?);
        let direction = match storage {
            _ if is_inout => Direction::InOut,
            Some(Storage::Output) => Direction::Out,
            _ => Direction::In,
        };
        let variable = if self.is_at_word() {
            self.variable(ty, precision)?
        } else {
            Variable { name: String::new(), ty, precision, span: self.since(self.at - 1) }
        };
        Ok(Parameter { direction, variable })
    }
}
