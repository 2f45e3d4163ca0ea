//! Blocks, declarations and assignments.

use crate::calls::address_of;
use crate::expressions::{Typed, Usage, bare};
use crate::features::Feature;
use crate::generator::{Context, Effect, Generator, Kind, Variable};
use crate::templates::Time;
use crate::types::{Scalar, Type};

/// The most blocks that may be open at once.
const DEEPEST: usize = 5;

/// What may follow the target of an assignment, for the scalar types that it is listed with.
const UPDATES: &[(&str, &str)] = &[
    ("iufh", " += $TN"),
    ("iufh", " += $TN"),
    ("iufh", " -= $TN"),
    ("iufh", " += $T1"),
    ("iufh", " *= $TN"),
    ("iu", " ^= $TN"),
    ("iu", " ^= $TN"),
    ("biu", " |= $TN"),
    ("biu", " &= $TN"),
    ("iu", " /= $TN:d"),
    ("iu", " %= $TN:d"),
    ("iu", " <<= $uN:s"),
    ("iu", " >>= $uN:s"),
    ("fh", " /= $TN:p"),
];
const MATRIX_UPDATES: [&str; 4] = [" += $TCN", " -= $TCN", " *= $T1", " *= $TCC"];

impl Generator<'_> {
    /// Writes about so many lines in a function's outermost scope.
    pub fn function_statements(&mut self, lines: usize) {
        self.body.budget = self.body.lines.len() + lines;
        while self.has_room() {
            self.statement();
        }
    }

    /// Whether another statement may start.
    pub fn has_room(&self) -> bool {
        self.body.lines.len() < self.body.budget
    }

    /// Writes the inside of a block, with a scope of its own.
    pub fn scope(&mut self, context: Context, write: impl FnOnce(&mut Self)) {
        let scope_start = self.variables.len();
        self.within(Context { depth: context.depth + 1, scope_start, ..context }, write);
        self.variables.truncate(scope_start);
    }

    /// Writes a few statements, and makes what they declare reach a result.
    pub fn statements(&mut self) {
        let first = self.variables.len();
        self.statement();
        while self.has_room() && self.random.chance(45) {
            self.statement();
        }
        self.absorb_from(first);
    }

    fn statement(&mut self) {
        let may_nest = self.has_room() && self.context.depth < DEEPEST;
        loop {
            if self.is_for_fxc && self.context.depth > 1 && self.random.chance(25) && self.hazard()
            {
                return;
            }
            match self.random.below(24) {
                0..=3 => self.assign_to(|_| true),
                4..=6 if may_nest && self.has(Feature::If) => self.if_statement(),
                7..=8 if may_nest && self.has(Feature::Switch) => self.switch(),
                9..=13 if may_nest && self.loop_statement() => {}
                14..=15 if self.conditional_jump() => {}
                16..=17 if self.has_room() && self.has(Feature::Locals) => self.local(),
                18 if self.has(Feature::Pointers) && self.pointer() => {}
                19 if !self.functions.is_empty()
                    && self.call_statement(self.random.below(self.functions.len())) => {}
                20 if may_nest && self.has(Feature::Blocks) => {
                    self.line("{");
                    self.block(self.context);
                    self.line("}");
                }
                21 if self.has(Feature::Phony) => self.phony(),
                22..=23 if self.any_effect() => {}
                _ => continue,
            }
            return;
        }
    }

    /// Assigns to a variable that passes a test, or to a part of it.
    pub fn assign_to(&mut self, test: impl Fn(&Variable) -> bool) {
        let Some(variable) = self.variable(|own| own.is_writable() && test(own)) else { return };
        let (place, ty) = self.part((variable.text, variable.ty), &Type::is_sized, Usage::Write);
        let depth = self.random.between(1, 2);
        let updates = UPDATES.iter().filter(|(scalars, _)| {
            ty.scalar().is_some_and(|scalar| scalars.contains(scalar.letter()))
        });
        let update = match ty {
            _ if self.random.chance(15) => None,
            Type::Vector(Scalar::I32 | Scalar::U32, 1) if self.random.chance(12) => {
                Some(self.random.word("++ --"))
            }
            Type::Matrix(..) => Some(self.random.pick(&MATRIX_UPDATES)),
            _ => self.random.any(updates).map(|(_, update)| *update),
        };
        let rest = match update {
            Some(update) => self.fill(update, &ty, Time::Either, false, depth),
            None => format!(" = {}", bare(&self.value(&ty, depth))),
        };
        self.line(format!("{place}{rest};"));
    }

    /// Declares a `var` that the function returns, and gives its name.
    pub fn result_variable(&mut self, ty: &Type) -> String {
        let name = self.fresh_name("r");
        self.var(&name, ty);
        self.declare_fixed(&name, ty, Kind::Memory("function")).text
    }

    /// Declares a `var`.
    pub fn local_variable(&mut self, ty: &Type) {
        let name = self.local_name("v");
        self.var(&name, ty);
        self.declare(&name, ty, Kind::Memory("function"));
    }

    fn var(&mut self, name: &str, ty: &Type) {
        let type_name = self.type_name(ty);
        let may_be_zero = self.context.repeats == 1 || self.has(Feature::ZeroValuesInLoops);
        let rest = match self.random.below(5) {
            0 if may_be_zero => format!(": {type_name}"),
            1 => format!(": {type_name} = {}", bare(&self.value(ty, 1))),
            _ => format!(" = {}", bare(&self.expression(ty, 1))),
        };
        self.line(format!("var {name}{rest};"));
    }

    fn local(&mut self) {
        let ty = self.any_type();
        if self.random.chance(45) {
            return self.local_variable(&ty);
        }
        let name = self.local_name("v");
        // An override is a constant to the generator, but may not be part of a `const`.
        if self.sometimes(Feature::Constants, 40) && !self.has_overrides() {
            let declaration = self.constant_declaration(&name);
            return self.line(declaration);
        }
        let value = match self.random.chance(20) {
            true => self.constant_operand(&ty),
            false => self.expression(&ty, 2),
        };
        self.line(format!("let {name} = {};", bare(&value)));
        self.declare(&name, &ty, Kind::Value);
    }

    /// Names a pointer, and writes through it.
    fn pointer(&mut self) -> bool {
        let Some(target) = self.variable(Variable::is_writable) else { return false };
        let (place, ty) = self.part((target.text, target.ty), &Type::is_sized, Usage::Address);
        let name = self.fresh_name("p");
        self.line(format!("let {name} = {};", address_of(&place)));
        let text = format!("(*{name})");
        self.variables.push(Variable { name: None, text: text.clone(), ty, ..target });
        if self.random.chance(40) {
            self.assign_to(|_| true);
        }
        self.assign_to(|own| own.text == text);
        true
    }

    fn phony(&mut self) {
        if self.sometimes(Feature::Abstract, 60) {
            let (text, value) = self.abstract_integer(2);
            return self.line(match self.has(Feature::BracketedAssertions) {
                true => format!("const_assert {text} == {value};"),
                false => format!("const_assert {value} == {text};"),
            });
        }
        let ty = self.any_type();
        let value = self.expression(&ty, 2);
        self.line(format!("_ = {};", bare(&value)));
    }

    fn any_effect(&mut self) -> bool {
        let usable =
            self.effects.iter().filter(|own| !own.needs_uniformity || self.context.depth == 1);
        let effect = self.random.any(usable).cloned();
        effect.inspect(|effect| self.effect(effect)).is_some()
    }

    /// Writes the statements of an effect, which `¶` separates.
    pub fn effect(&mut self, effect: &Effect) {
        let name = self.fresh_name("v");
        let text = self.fill(&effect.template, &effect.ty, Time::Either, false, 1);
        for line in text.replace("%v", &name).split(" ¶ ") {
            self.line(line);
        }
        if effect.template.contains("%v") {
            self.declare(&name, &effect.ty, Kind::Value);
        }
    }

    /// Adds each variable from a place in the list onwards into an earlier one.
    pub fn absorb_from(&mut self, first: usize) {
        // A pointer that a `let` names has an earlier root, and nothing of its own to lose.
        let owners = self.visible().filter(|(index, own)| *index >= first && own.root == *index);
        for variable in owners.map(|(_, own)| own.clone()).collect::<Vec<_>>() {
            self.absorb((variable.text, variable.ty), first);
        }
    }

    /// Adds a scalar or vector of a value into a variable whose root is before `limit`.
    pub fn absorb(&mut self, value: Typed, limit: usize) {
        let (text, ty) = self.part(value, &|part| matches!(part, Type::Vector(..)), Usage::Address);
        let is_sink = |part: &Type| match part {
            Type::Vector(Scalar::Bool, _) => false,
            Type::Vector(scalar, 1) => scalar.is_float() == ty.has_floats(),
            _ => false,
        };
        let sink =
            self.variable(|own| own.is_writable() && own.root < limit && own.ty.holds(&is_sink));
        let Some(sink) = sink else { return self.line(format!("_ = {text};")) };
        let (place, sink_type) = self.part((sink.text, sink.ty), &is_sink, Usage::Write);
        let width = ty.components();
        let wanted = Type::Vector(sink_type.scalar().unwrap_or(Scalar::U32), width);
        let mut text = if wanted == ty { text } else { format!("{wanted}({text})") };
        if width > 1 {
            text = format!("dot({text}, vec{width}({}))", ["1", "3", "5", "7"][..width].join(", "));
        }
        self.line(format!("{place} += {text};"));
    }
}
