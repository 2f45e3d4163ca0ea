//! The control: what plain `f32` makes of a probe.

use crate::{Cases, Claim, Op, Subnormals};

impl Cases {
    /// Whether plain `f32` arithmetic on the host fails these cases at the default accuracy.
    pub fn exposes_f32(&self, subnormals: Subnormals) -> bool {
        let claim = Claim { subnormals, ..Claim::default() };
        let mut nodes = Vec::new();
        self.judge(&claim, |case| self.format.encode(self.in_f32(case, &mut nodes).into())).failed
            > 0
    }

    fn in_f32(&self, case: usize, nodes: &mut Vec<f32>) -> f32 {
        nodes.clear();
        let inputs = self.words(case).as_chunks().0;
        nodes.extend(inputs.iter().map(|words| self.format.terms(*words)[0] as f32));
        for step in self.expr.steps() {
            let [a, b, t] = self.expr.operand_nodes(step).map(|node| nodes[node]);
            nodes.push(match step.op {
                Op::Add => a + b,
                Op::Sub => a - b,
                Op::Mul => a * b,
                Op::Div => a / b,
                Op::Sqrt => a.sqrt(),
                Op::Neg => -a,
                Op::Abs => a.abs(),
                Op::Floor => a.floor(),
                Op::Fract => a - a.floor(),
                Op::Min => a.min(b),
                Op::Max => a.max(b),
                Op::Mix => a + (b - a) * t,
                Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne => {
                    a.partial_cmp(&b).map_or(step.op == Op::Ne, |order| step.op.holds(order)).into()
                }
            });
        }
        nodes[nodes.len() - 1]
    }
}
