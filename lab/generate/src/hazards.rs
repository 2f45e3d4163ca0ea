//! What FXC is apt to refuse. A program with any of this is for compiling, and must not be run.

use crate::expressions::bare;
use crate::features::Feature;
use crate::generator::{Generator, Kind, Variable};
use crate::types::{Scalar, Type, U32};

impl Generator<'_> {
    /// Declares a uniform, for conditions and counts that every invocation shares.
    pub fn shared_numbers(&mut self) {
        if self.has(Feature::UniformFlow) {
            self.shared = Some(self.resource("<uniform>", "vec4u"));
        }
    }

    /// Sometimes a `u32` that is the same for every invocation.
    pub fn shared_number(&self) -> Option<String> {
        let name = self.shared.as_ref().filter(|_| self.random.chance(50))?;
        Some(format!("{name}.{}", self.random.word("x y z w")))
    }

    /// Declares a `u32` that differs between pixels, which a fragment shader's flat inputs do not.
    pub fn pixel_number(&mut self) {
        let is_interpolated =
            |own: &Variable| own.ty == Type::Vector(Scalar::F32, 4) && own.kind == Kind::Value;
        if self.has(Feature::PixelFlow)
            && let Some(input) = self.variable(is_interpolated)
        {
            self.line(format!("let pixel = u32({}.x);", input.text));
            self.body.anchor = self.declare_fixed("pixel", &U32, Kind::Input).text;
        }
    }

    /// Sometimes a loop's count that has no small bound.
    pub fn open_count(&mut self) -> Option<String> {
        self.sometimes(Feature::OpenCounts, 40)
            .then(|| self.shared_number().unwrap_or_else(|| self.expression(&U32, 1)))
    }

    /// Writes a statement that bears on whether FXC unrolls a loop, and says whether it could.
    pub fn hazard(&mut self) -> bool {
        let is_indexable =
            |ty: &Type| matches!(ty, Type::Vector(scalar, 2..) if *scalar != Scalar::Bool);
        if self.sometimes(Feature::CountedWrites, 50)
            && let Some(counter) = self.random.any(self.visible().filter(|(_, own)| own.is_counter))
        {
            let counter = counter.1.text.clone();
            let Some(target) =
                self.variable(|own| own.kind == Kind::Memory("function") && is_indexable(&own.ty))
            else {
                return false;
            };
            let part = target.ty.parts().swap_remove(0);
            let (length, value) = (target.ty.components(), self.expression(&part, 1));
            self.line(format!("{}[u32({counter}) % {length}u] += {};", target.text, bare(&value)));
            return true;
        }
        let effect =
            self.random.any(self.effects.iter().filter(|own| own.needs_uniformity)).cloned();
        let effect = effect.filter(|_| self.has(Feature::DivergentEffects));
        effect.inspect(|effect| self.effect(effect)).is_some()
    }

    /// Sometimes makes the open function end in a `discard`, after a `return` that some pixels take.
    pub fn last_discard(&mut self) {
        if self.context.may_discard && self.has(Feature::LastDiscard) {
            let (condition, exit) = (self.condition(), self.body.exit.clone());
            self.line(format!("if {} {{ {exit} }}", bare(&condition)));
            self.body.exit = if self.random.chance(70) {
                "discard;".to_owned()
            } else {
                format!("discard; {exit}")
            };
        }
    }
}
