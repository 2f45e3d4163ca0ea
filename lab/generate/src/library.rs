//! Programs with one function to check, which every runner can call.

use crate::expressions::{Typed, bare};
use crate::features::Feature;
use crate::generator::{Generator, Kind};
use crate::templates::Time;
use crate::types::{Scalar, Type, U32};

impl Generator<'_> {
    /// Writes a module whose last function is `test`.
    pub fn library(&mut self) {
        self.module_scope();
        let mut parameters = vec![(U32, None)];
        if self.has(Feature::Floats) {
            parameters.push((Type::Vector(Scalar::F32, self.random.between(1, 4)), None));
        }
        for _ in 0..self.random.between(1, 2) {
            parameters.push((
                self.any_type(),
                self.sometimes(Feature::Pointers, 20).then_some("function"),
            ));
        }
        let privates = self.variables.iter().filter(|own| own.is_writable());
        let mut results: Vec<Typed> =
            privates.map(|own| (own.text.clone(), own.ty.clone())).collect();

        self.open_function();
        let list = self.declare_parameters(&parameters, Kind::Input);
        for _ in 0..self.random.between(1, 3) {
            results.extend(self.lone_result());
        }
        let mut types = vec![U32, self.any_type()];
        types.extend(self.has(Feature::Floats).then_some(Type::Vector(Scalar::F32, 2)));
        types.extend(self.pointees().into_iter().take(1));
        for ty in types {
            results.push((self.result_variable(&ty), ty));
        }
        let members: Vec<_> = results.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let names: Vec<_> = results.iter().map(|(name, _)| name.as_str()).collect();
        self.items.push(format!("struct Results {{ {} }}", members.join(", ")));
        self.body.exit = format!("return Results({});", names.join(", "));
        self.main_statements();
        self.close_function(&format!("fn test({list}) -> Results"));
    }

    /// One operation whose value is returned as it is, so that nothing later can hide a fault in it.
    fn lone_result(&mut self) -> Option<Typed> {
        let is_known =
            |ty: &Type| ty.scalar().is_some_and(|own| own == Scalar::Bool || self.has_scalar(own));
        let rows = self.operations.iter().copied().filter(|row| self.has_operands(row));
        let uses =
            rows.filter_map(|row| Some((row, self.random.any(row.vectors().filter(is_known))?)));
        let (row, ty) = self.random.any(uses)?;
        let depth = self.random.below(2);
        let value =
            if row.is('c') || self.sometimes(Feature::Constants, 60) && self.can_fold(row, &ty) {
                self.constant_operation(row, &ty, depth)
            } else {
                self.fill(row.template, &ty, Time::Run, !row.is('n'), depth)
            };
        let name = self.fresh_name("r");
        self.line(format!("let {name} = {};", bare(&value)));
        Some((self.declare_fixed(&name, &ty, Kind::Value).text, ty))
    }

    /// The statements of `test` or `main`, which reach every function, buffer and effect.
    pub fn main_statements(&mut self) {
        let first = self.variables.len();
        for effect in self.effects.clone() {
            if self.random.chance(70) {
                self.effect(&effect);
            }
        }
        self.function_statements(self.random.between(3, 14));
        self.call_the_rest();
        self.absorb_from(first);
        let module = self.variables[..self.context.scope_start].to_vec();
        for buffer in module.into_iter().filter(|own| own.kind == Kind::Input) {
            self.absorb((buffer.text, buffer.ty), first);
        }
    }
}
