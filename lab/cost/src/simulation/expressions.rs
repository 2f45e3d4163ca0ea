//! Evaluates expressions, and folds those whose result is known.

use std::sync::Arc;

use rspirv::spirv::Op;

use super::Change;
use super::code::Role;
use super::machine::{Inlined, Machine, Stop};
use super::program::{Computation, Effect, Expression, Operand, Operator, Place};
use super::ranges::{Folded, fold, of_equals, spreads_range};
use super::value::{
    COUNTED, NO_NODE, Node, Pointer, RUN_TIME, Scalar, UNSURE, VARYING, Value, WRITABLE,
};
use crate::{FxcLimit, OpClass};

impl Machine<'_> {
    pub fn evaluate(&mut self, expression: &Expression, place: Place) -> Result<Value, Stop> {
        Ok(match expression {
            Expression::Copy(operand) => self.get(*operand).clone(),
            Expression::Load(pointer) => self.load(*pointer, place),
            Expression::Access(base, steps) => self.access(*base, steps, place),
            Expression::Extract(whole, path) => {
                path.iter().fold(self.get(*whole), |value, at| value.part(*at as usize)).clone()
            }
            Expression::Insert(whole, part, path) => {
                let path: Vec<_> = path.iter().map(|(at, length)| (Some(*at), *length)).collect();
                let (whole, part) = (self.get(*whole).clone(), self.get(*part).clone());
                whole.with(&path, part, &mut |old, new| Value::All(self.code.blur([old, new])))
            }
            Expression::Construct(parts) => {
                let part = |(operand, component): &(Operand, Option<u32>)| {
                    let value = self.get(*operand);
                    component.map_or(value, |at| value.part(at as usize)).clone()
                };
                Value::of_parts(parts.iter().map(part).collect())
            }
            Expression::Compute(computation) => self.compute(computation, place),
            Expression::Call(callee, arguments) => self.call(*callee, arguments, place)?,
        })
    }

    fn call(&mut self, callee: usize, arguments: &[Operand], place: Place) -> Result<Value, Stop> {
        let mut arguments: Vec<_> = arguments.iter().map(|it| self.get(*it).clone()).collect();
        for argument in &mut arguments {
            // HLSL copies what a pointer points to in, and writes it back afterwards.
            if let Value::Pointer(pointer) = argument
                && !pointer.path.is_empty()
            {
                self.check_address(pointer)?;
                let own =
                    Pointer { starts_in_struct: None, unaddressable: None, ..(**pointer).clone() };
                *pointer = Arc::new(own);
            }
        }
        let program = self.setting.program;
        let frees = |change: &Change| match change {
            Change::FreeCall(site) => *site == program.site(place),
            Change::FreeFunction(name) => *name == program.functions[callee].name,
            Change::KeepRolled(_) => false,
        };
        if self.setting.changes.iter().any(frees) {
            return Ok(self.skip_call(&arguments));
        }
        let before = self.code.size();
        let result = self.inline(callee, arguments, place)?;
        self.inlined.push(Inlined { place, callee, size: self.code.size() - before });
        Ok(result)
    }

    /// A call that costs nothing, but whose result still depends on its arguments.
    fn skip_call(&mut self, arguments: &[Value]) -> Value {
        let pointee = |argument: &Value| match argument {
            Value::Pointer(pointer) => self.memory.slots[pointer.slot].clone(),
            value => value.clone(),
        };
        let inputs: Vec<_> = arguments.iter().map(pointee).collect();
        let inputs = self.code.blur(&inputs);
        Value::All(inputs)
    }

    fn compute(&mut self, computation: &Computation, place: Place) -> Value {
        let Computation { operator, class, width, mut effect, .. } = *computation;
        self.visited += u64::from(class.is_some());
        if self.lacks_derivatives {
            match effect {
                Effect::Derivative => return Value::ZERO,
                Effect::Sample { .. } => effect = Effect::Sample { takes_derivative: false },
                _ => {}
            }
        }
        let operand = |at| computation.operands.get(at).map_or(&Value::ZERO, |it| self.get(*it));
        let operands = [operand(0), operand(1), operand(2)];
        let is_of_constant = operands[0].is_constant();
        let is_same =
            computation.operands.len() == 2 && computation.operands[0] == computation.operands[1];
        if let Some(result) = of_equals(operator).filter(|_| is_same) {
            return Value::All(Scalar::constant(result));
        }
        if operator == Operator::Core(Op::VectorExtractDynamic) {
            let [vector, index, _] = operands.map(Value::clone);
            return self.component(&vector, index.scalar());
        }
        let mut is_emitted = false;
        let folded = fold_all(operator, operands, self.code.next(), &mut is_emitted);
        // A choice between constants is a mask.
        if operator == Operator::Core(Op::Select) && operands[1..].iter().all(|it| it.is_constant())
        {
            effect = Effect::None;
        }
        let mut divides_by_zero = false;
        if matches!(operator, Operator::Core(Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod))
        {
            operands[1]
                .each_scalar(&mut |divisor| divides_by_zero |= divisor.number() == Some(0.0));
        }
        if divides_by_zero {
            self.fault(FxcLimit::DivisionByZero, place);
        }
        let is_derivative =
            matches!(effect, Effect::Derivative | Effect::Sample { takes_derivative: true });
        if effect == Effect::Derivative && is_of_constant {
            return Value::ZERO;
        }
        if is_derivative {
            self.watch.note_derivative(place);
        }
        let is_pure = matches!(effect, Effect::None | Effect::Costly);
        match &folded {
            Some(value) if !is_emitted => return value.clone(),
            None if is_pure
                && computation.operands.iter().all(|it| self.get(*it).is_constant()) =>
            {
                return Value::All(Scalar::unknown(NO_NODE, UNSURE));
            }
            _ => {}
        }
        let is_sample = matches!(effect, Effect::Sample { .. } | Effect::StorageRead);
        let role = match is_sample || is_derivative {
            true => Role::Pixel {
                is_sample,
                is_derivative,
                is_divergent: self.flow.of_invocations().is_some(),
            },
            false => Role::Plain,
        };
        let node = self.code.emit(class, width, role);
        let mut taint = 0;
        for operand in &computation.operands {
            let value = self.get(*operand).clone();
            taint |= self.code.use_value(node, &value);
        }
        self.watch.is_costly |= effect != Effect::None;
        if effect == Effect::Atomic {
            let deciders = self.flow.deciders(&mut self.code);
            self.code.add_use(node, deciders);
            self.code.keep(node);
            if let Some(Value::Pointer(pointer)) =
                computation.operands.first().map(|it| self.get(*it).clone())
            {
                self.note_atomic(&pointer, node);
            }
        }
        if matches!(effect, Effect::Atomic | Effect::StorageRead) {
            taint |= VARYING | WRITABLE;
        }
        if taint & RUN_TIME != 0 {
            taint &= !COUNTED;
        }
        if is_derivative {
            self.check_derivative(computation, node, taint, place);
        }
        folded.unwrap_or(Value::All(match class {
            _ if matches!(
                operator,
                Operator::Core(Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse)
            ) =>
            {
                Scalar::within((0.0, f64::INFINITY), node, taint)
            }
            Some(OpClass::Compare) => Scalar::within((0.0, 1.0), node, taint),
            _ => Scalar::unknown(node, taint),
        }))
    }
}

/// Folds an operation by components. Those that are still unknown come from `node`.
fn fold_all(
    operator: Operator,
    operands: [&Value; 3],
    node: Node,
    is_emitted: &mut bool,
) -> Option<Value> {
    if let Operator::Core(opcode @ (Op::All | Op::Any | Op::Dot)) = operator {
        return fold_across(opcode, operands, node, is_emitted);
    }
    if let Some(length) = operands.iter().filter_map(|operand| operand.length()).max() {
        let part = |at| fold_all(operator, operands.map(|it| it.part(at)), node, is_emitted);
        return (0..length).map(part).collect::<Option<_>>().map(Value::of_parts);
    }
    let scalars = operands.map(Value::scalar);
    Some(Value::All(match fold(operator, scalars)? {
        Folded::Operand(index) => scalars[index],
        Folded::Range((low, high)) if low == high => Scalar::constant(low),
        Folded::Range(range) if scalars.iter().all(|scalar| scalar.node == NO_NODE) => {
            Scalar::within(range, NO_NODE, UNSURE)
        }
        Folded::Range((low, high)) => {
            *is_emitted = true;
            let mut taint = scalars.iter().fold(0, |all, it| all | it.taint);
            if spreads_range(operator) && !scalars.iter().all(|it| it.is_bounded()) {
                taint &= !COUNTED;
            }
            Scalar::within((low, high), node, taint)
        }
    }))
}

/// Folds an operation that makes a scalar of a vector.
fn fold_across(
    opcode: Op,
    [first, second, _]: [&Value; 3],
    node: Node,
    is_emitted: &mut bool,
) -> Option<Value> {
    let combine = match opcode {
        Op::All => Op::LogicalAnd,
        Op::Any => Op::LogicalOr,
        _ => Op::FAdd,
    };
    let mut apply = |opcode, a: &Value, b: &Value| {
        fold_all(Operator::Core(opcode), [a, b, &Value::ZERO], node, is_emitted)
    };
    let terms = if opcode == Op::Dot { apply(Op::FMul, first, second)? } else { first.clone() };
    match &terms {
        Value::Parts(parts) => {
            let (first, rest) = parts.split_first()?;
            rest.iter().try_fold(first.clone(), |sum, part| apply(combine, &sum, part))
        }
        // Parts that are alike do not show how many they are.
        _ => terms.scalar().number().filter(|it| opcode != Op::Dot || *it == 0.0).map(|_| terms),
    }
}
