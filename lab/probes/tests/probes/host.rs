//! Textbook double-single arithmetic on the host, with faults to plant in it.

use fp64_lab_probes::{Cases, Claim, Expr, Format, Op, Operand, Subnormals};

type Pair = [f32; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Sound,
    /// Sound, on a device that flushes subnormals.
    Flushing,
    SloppyAdd,
    QuickSumInAnyOrder,
    DroppedCrossTerm,
    UnfusedFma,
    UncorrectedQuotient,
    DivisorLowWordIgnored,
    RadicandLowWordIgnored,
    TiesAwayFromZero,
    NegativeZero,
}

/// The published bounds in units of u² = 2⁻⁴⁸, as bits.
///
/// Joldes, Muller and Popescu (2017) for add and div, Muller and Rideau (2022) for mul, and
/// Lefèvre, Louvet, Muller, Picot and Rideau (2023) for sqrt.
pub fn published(subnormals: Subnormals) -> Claim {
    let bounds =
        [(Op::Add, 3.0), (Op::Sub, 3.0), (Op::Mul, 5.0), (Op::Div, 15.0), (Op::Sqrt, 25.0 / 8.0)];
    // Each has a term in u³ as well.
    let bits = bounds.map(|(op, bound)| (op, 48.0 - f64::log2(bound + 1e-5)));
    Claim { bits: bits.into(), subnormals, ..Claim::default() }
}

impl Host {
    pub fn run(self, expr: &Expr, cases: &Cases, case: usize) -> [u32; 2] {
        let words = cases.words(case).as_chunks::<2>().0;
        let mut steps: Vec<Pair> = Vec::new();
        let read = |steps: &[Pair], operand| match operand {
            Operand::Input(slot) => words[slot].map(|word| self.keep(f32::from_bits(word))),
            Operand::Step(step) => steps[step],
        };
        for step in expr.steps() {
            let operand =
                |index: usize| read(&steps, step.operands[index.min(step.op.arity() - 1)]);
            steps.push(self.apply(step.op, operand(0), operand(1), operand(2)));
        }
        read(&steps, expr.result()).map(f32::to_bits)
    }

    fn apply(self, op: Op, a: Pair, b: Pair, t: Pair) -> Pair {
        let negated = |pair: Pair| pair.map(|word| -word);
        let truth = |holds: bool| [holds.into(), 0.0];
        match op {
            Op::Add => self.add(a, b),
            Op::Sub => self.add(a, negated(b)),
            Op::Mul => self.mul(a, b),
            Op::Div => self.div(a, b),
            Op::Sqrt => self.sqrt(a),
            Op::Neg => negated(a),
            Op::Abs if a[0] < 0.0 => negated(a),
            Op::Floor if a[0].floor() == a[0] => self.two_sum(a[0], a[1].floor()),
            Op::Floor => [a[0].floor(), 0.0],
            Op::Fract => self.add(a, negated(self.apply(Op::Floor, a, b, t))),
            Op::Min if b < a => b,
            Op::Max if b > a => b,
            Op::Abs | Op::Min | Op::Max => a,
            Op::Mix => self.add(a, self.mul(self.add(b, negated(a)), t)),
            Op::Lt => truth(a < b),
            Op::Le => truth(a <= b),
            Op::Gt => truth(a > b),
            Op::Ge => truth(a >= b),
            Op::Eq => truth(a == b),
            Op::Ne => truth(a != b),
            function => {
                let [a, b] = [a, b].map(|pair| pair.map(f64::from));
                let value = crate::functions::in_doubles(function, a, b);
                Format::DoubleSingle.encode(value).map(|word| self.keep(f32::from_bits(word)))
            }
        }
    }

    fn keep(self, word: f32) -> f32 {
        if self == Self::Flushing && word.is_subnormal() { 0.0 } else { word }
    }

    fn quick_sum(self, a: f32, b: f32) -> Pair {
        let sum = self.keep(a + b);
        [sum, self.keep(b - self.keep(sum - a))]
    }

    fn two_sum(self, a: f32, b: f32) -> Pair {
        if a.abs() >= b.abs() || self == Self::QuickSumInAnyOrder {
            self.quick_sum(a, b)
        } else {
            self.quick_sum(b, a)
        }
    }

    fn two_product(self, a: f32, b: f32) -> Pair {
        let product = self.keep(a * b);
        if self == Self::UnfusedFma {
            return [product, 0.0];
        }
        let [[a_top, a_rest], [b_top, b_rest]] = [a, b].map(|word| {
            let scaled = word * 4097.0;
            let top = scaled - (scaled - word);
            [top, self.keep(word - top)]
        });
        let parts = [a_top * b_top, a_top * b_rest, a_rest * b_top, a_rest * b_rest];
        [product, parts.into_iter().fold(-product, |sum, part| self.keep(sum + self.keep(part)))]
    }

    fn add(self, a: Pair, b: Pair) -> Pair {
        let [sum, error] = self.two_sum(a[0], b[0]);
        if self == Self::SloppyAdd {
            return self.quick_sum(sum, error + (a[1] + b[1]));
        }
        let [lows, low_error] = self.two_sum(a[1], b[1]);
        let [high, low] = self.quick_sum(sum, self.keep(error + lows));
        match (self, self.quick_sum(high, self.keep(low + low_error))) {
            (Self::NegativeZero, [0.0, _]) => [-0.0, 0.0],
            (Self::TiesAwayFromZero, [high, low])
                if low != 0.0 && low.signum() == high.signum() =>
            {
                let away = f32::from_bits(high.to_bits() + 1);
                if away - high == 2.0 * low { [away, -low] } else { [high, low] }
            }
            (_, pair) => pair,
        }
    }

    fn mul(self, a: Pair, b: Pair) -> Pair {
        let [product, error] = self.two_product(a[0], b[0]);
        let first = if self == Self::DroppedCrossTerm { 0.0 } else { self.keep(a[1] * b[0]) };
        let cross = self.keep(first + self.keep(a[0] * b[1]));
        self.quick_sum(product, self.keep(error + cross))
    }

    fn div(self, a: Pair, b: Pair) -> Pair {
        let quotient = self.keep(a[0] / b[0]);
        if self == Self::UncorrectedQuotient {
            return [quotient, 0.0];
        }
        let b_low = if self == Self::DivisorLowWordIgnored { 0.0 } else { b[1] };
        let [product, error] = self.two_product(b[0], quotient);
        let [high, low] = self.quick_sum(product, self.keep(b_low * quotient));
        let [high, low] = self.quick_sum(high, self.keep(low + error));
        let remainder = self.keep(self.keep(a[0] - high) + self.keep(a[1] - low));
        self.quick_sum(quotient, self.keep(remainder / b[0]))
    }

    fn sqrt(self, a: Pair) -> Pair {
        if a[0] == 0.0 {
            return a;
        }
        let root = a[0].sqrt();
        let a_low = if self == Self::RadicandLowWordIgnored { 0.0 } else { a[1] };
        let [square, error] = self.two_product(root, root);
        let remainder = self.keep(self.keep(self.keep(a[0] - square) - error) + a_low);
        self.quick_sum(root, self.keep(remainder / (2.0 * root)))
    }
}
