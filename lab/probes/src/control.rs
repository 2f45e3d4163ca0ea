//! The control: what plain `f32` makes of a probe.

use crate::{Cases, Claim, Subnormals};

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
            let operands = self.expr.operand_nodes(step).map(|node| nodes[node]);
            nodes.push(step.op.on_host(operands));
        }
        nodes[nodes.len() - 1]
    }
}
