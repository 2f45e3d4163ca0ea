//! Writes rewrites into a program.

use fp64_lab_evaluator::ir::{Binary, Builder, Program, Type, Unary, Value};

use super::algebra::{Arm, Guard};
use super::rules::Rewrite;
use super::view::Model;

impl Model<'_> {
    /// The program after some rewrites, which are in order and at different operations.
    pub fn apply(&self, rewrites: &[&Rewrite]) -> Program {
        let mut copies = vec![Value::FALSE; self.program.size()];
        let mut rewrites = rewrites.iter().peekable();
        self.program.rewrite(|builder, value, op| {
            // Constants and carried values are copied unasked, so they are met only as operands.
            for (old, new) in self.program[value].op.operands().zip(op.operands()) {
                copies[old.index()] = new;
            }
            let first = op.operands().next();
            let mut copy = builder.push(op, self.program[value].ty);
            if let Some((rewrite, first)) = rewrites.next_if(|next| next.at == value).zip(first) {
                let mut rewritten = rewrite.tree.emit(builder, builder[first].ty, &copies);
                for guard in &rewrite.guards {
                    rewritten = guarded(builder, *guard, &copies, rewritten, copy);
                }
                copy = rewritten;
            }
            copies[value.index()] = copy;
            copy
        })
    }
}

fn guarded(builder: &mut Builder, guard: Guard, copies: &[Value], new: Value, old: Value) -> Value {
    match guard {
        Guard::Took(condition, Arm::Accept) => builder.select(copies[condition.index()], new, old),
        Guard::Took(condition, Arm::Reject) => builder.select(copies[condition.index()], old, new),
        Guard::Equals(value, alias) => {
            let [a, b] = [value, alias.value]
                .map(|side| builder.convert(Unary::Bitcast, copies[side.index()], Type::I32));
            let b = builder.binary_with(Binary::Xor, b, u32::from(alias.negated) << 31);
            let equal = builder.binary(Binary::Equal, a, b);
            builder.select(equal, new, old)
        }
    }
}
