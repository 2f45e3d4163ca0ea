//! Writes the kernels that exercise a flavor.

use std::collections::BTreeSet;

use fp64_lab_kernel::{Kernel, Language};
use fp64_lab_probes::{Expr, Format, Input, Op, Operand, Step};

use crate::Flavor;
use crate::syntax::Syntax;

impl Flavor {
    /// A kernel that computes `expr` from two words for each input, or the operation that it lacks.
    ///
    /// A promoted double-single's low word is a literal zero, which the compiler can see.
    pub fn kernel(&self, expr: &Expr, promoted: &[bool]) -> Result<Kernel, Op> {
        let mut kernel = self.kernel_with(expr.ops(), promoted)?;
        self.compute(&mut kernel, expr.steps(), &[expr.result()]);
        Ok(kernel)
    }

    /// A kernel that computes each of `exprs` in turn, with the inputs that it loads, or the
    /// operation that it lacks. What the expressions have in common is computed once.
    pub fn kernel_of_all(&self, exprs: &[&Expr]) -> Result<(Kernel, Vec<Input>), Op> {
        let mut inputs: Vec<Input> = Vec::new();
        let slots = |expr: &&Expr| {
            Vec::from_iter(expr.inputs().iter().map(|input| index_in(&mut inputs, input.clone())))
        };
        let slots: Vec<Vec<usize>> = exprs.iter().map(slots).collect();
        let ops = exprs.iter().flat_map(|expr| expr.ops()).collect();
        let mut kernel = self.kernel_with(ops, &vec![false; inputs.len()])?;
        let (mut steps, mut results) = (Vec::new(), Vec::new());
        for (expr, slots) in exprs.iter().zip(slots) {
            let mut places = Vec::new();
            let shared = |operand: &Operand, places: &[usize]| match *operand {
                Operand::Input(slot) => Operand::Input(slots[slot]),
                Operand::Step(step) => Operand::Step(places[step]),
            };
            for Step { op, operands } in expr.steps() {
                let operands = operands.iter().map(|operand| shared(operand, &places)).collect();
                places.push(index_in(&mut steps, Step { op: *op, operands }));
            }
            results.push(shared(&expr.result(), &places));
        }
        self.compute(&mut kernel, &steps, &results);
        Ok((kernel, inputs))
    }

    /// Adds the steps to a kernel that has loaded its inputs, and stores some of their values.
    fn compute(&self, kernel: &mut Kernel, steps: &[Step], results: &[Operand]) {
        let p = kernel.prefix.clone();
        let name = |operand: &Operand| match operand {
            Operand::Input(slot) => format!("{p}value{slot}"),
            Operand::Step(step) => format!("{p}step{step}"),
        };
        for (index, step) in steps.iter().enumerate() {
            let operands = step.operands.iter().map(name).collect::<Vec<_>>().join(", ");
            let value = match self.operations.contains_key(&step.op) {
                true => format!("{p}{}({operands})", step.op),
                false => self.syntax().negated(&operands),
            };
            self.bind_pair(kernel, &name(&Operand::Step(index)), &value);
        }
        results.iter().for_each(|result| self.store(kernel, &name(result)));
    }

    /// A kernel that calls every operation once, for snapshots and costs.
    pub fn catalogue(&self) -> Kernel {
        self.catalogue_of(|_| true)
    }

    /// A kernel that calls each wanted operation on the same operands, with results in [`Op`]'s order.
    pub fn catalogue_of(&self, is_wanted: impl Fn(Op) -> bool) -> Kernel {
        let ops = || self.operations.keys().copied().filter(|op| is_wanted(*op));
        let inputs = ops().map(Op::arity).max().unwrap_or(0);
        let mut kernel = self.start(ops(), &vec![false; inputs]);
        let p = kernel.prefix.clone();
        for op in ops() {
            let operands: Vec<String> = (0..op.arity()).map(|i| format!("{p}value{i}")).collect();
            self.bind_pair(
                &mut kernel,
                &format!("{p}{op}_value"),
                &format!("{p}{op}({})", operands.join(", ")),
            );
            self.store(&mut kernel, &format!("{p}{op}_value"));
        }
        kernel
    }

    /// As [`Flavor::start`], or the first of `ops` that the flavor lacks.
    pub(crate) fn kernel_with(&self, ops: BTreeSet<Op>, promoted: &[bool]) -> Result<Kernel, Op> {
        match ops.iter().find(|op| **op != Op::Neg && !self.operations.contains_key(op)) {
            Some(lacking) => Err(*lacking),
            None => Ok(self.start(ops, promoted)),
        }
    }

    /// A kernel with the wrappers for `ops`, whose body has loaded its inputs.
    fn start(&self, ops: impl IntoIterator<Item = Op>, promoted: &[bool]) -> Kernel {
        let library = match self.language {
            Language::Wgsl => self.source.text().to_owned(),
            Language::Glsl => {
                format!("layout(std140) uniform;\n{}#line 1\n{}", self.preamble, self.source.text())
            }
        };
        let mut kernel =
            Kernel { language: self.language, library, ..Kernel::over(self.source.text()) };
        let syntax = self.syntax();
        let operations = ops.into_iter().filter_map(|op| self.operations.get(&op));
        kernel.helpers = operations.map(|operation| operation.wrapper.as_str()).collect();
        kernel.resources = self.resources().unwrap_or_default().to_vec();
        kernel.input_words = 2 * promoted.len();
        for (slot, is_promoted) in promoted.iter().enumerate() {
            let load = |word| syntax.component(&kernel.input(word));
            let (high, low) = (load(2 * slot), load(2 * slot + 1));
            // As a double, an f32 has three bits in the low word.
            let has_no_low = *is_promoted && syntax.format == Format::DoubleSingle;
            let low = if has_no_low { "0.0" } else { &low };
            let (name, value) = (
                format!("{}value{slot}", kernel.prefix),
                format!("{}({high}, {low})", syntax.pair()),
            );
            self.bind_pair(&mut kernel, &name, &value);
        }
        kernel
    }

    pub(crate) fn syntax(&self) -> Syntax {
        Syntax { language: self.language, format: self.spec.format }
    }

    fn bind_pair(&self, kernel: &mut Kernel, name: &str, value: &str) {
        let syntax = self.syntax();
        kernel.body += &syntax.bind(syntax.pair(), name, value);
    }

    /// Writes a pair's raw bits to the next two output words.
    fn store(&self, kernel: &mut Kernel, pair: &str) {
        for component in ["x", "y"] {
            let bits = self.syntax().bits(&format!("{pair}.{component}"));
            let place = kernel.output(kernel.output_words);
            kernel.body += &format!("    {place} = {bits};\n");
            kernel.output_words += 1;
        }
    }
}

/// An item's place in a list, to whose end it is added if it is new.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
