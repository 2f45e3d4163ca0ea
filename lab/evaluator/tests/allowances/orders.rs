//! Random arithmetic, rearranged, fused, flushed and rounded at random, stays in its set.

use fp64_lab_evaluator::ir::{Binary, Type};
use fp64_lab_evaluator::{Allowed, Domain};
use half::f16;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{Set, wgsl};

#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Leaf(f64),
    Node(Binary, Box<[Tree; 2]>),
}

use Binary::{FAdd, FDiv, FMul, FSub};
use Tree::{Leaf, Node};

fn node(op: Binary, a: &Tree, b: &Tree) -> Tree {
    Node(op, Box::new([a.clone(), b.clone()]))
}

/// A compiler and a GPU that use every freedom at random.
struct Machine {
    ty: Type,
    random: Pcg64,
}

impl Machine {
    fn below(&mut self, limit: u32) -> u32 {
        self.random.next_u32() % limit
    }

    fn encode(&self, x: f64) -> u32 {
        if self.ty == Type::F16 { f16::from_f64(x).to_bits().into() } else { (x as f32).to_bits() }
    }

    fn decode(&self, bits: u32) -> f64 {
        let half = f16::from_bits(bits as u16).to_f64();
        if self.ty == Type::F16 { half } else { f32::from_bits(bits).into() }
    }

    fn leaves(&mut self) -> Vec<f64> {
        let (kind, range) = (self.below(4), if self.ty == Type::F16 { 15 } else { 127 });
        let leaf = |_| {
            let fraction = f64::from(self.random.next_u32() as i32) / 2e9;
            let x = match if kind == 3 { self.below(3) } else { kind } {
                0 => (f64::from(self.below(33)) - 16.0) / 4.0,
                1 => fraction * 4.0,
                _ => fraction * (f64::from(self.below(2 * range)) - f64::from(range) - 3.0).exp2(),
            };
            self.decode(self.encode(x))
        };
        (0..4).map(leaf).collect()
    }

    fn tree(&mut self, leaves: &[f64], depth: u32) -> Tree {
        if depth == 0 || self.below(5) == 0 {
            return Leaf(leaves[self.below(4) as usize]);
        }
        let op = [FAdd, FAdd, FSub, FSub, FMul, FMul, FMul, FDiv][self.below(8) as usize];
        node(op, &self.tree(leaves, depth - 1), &self.tree(leaves, depth - 1))
    }

    fn rearrange(&mut self, tree: &Tree) -> Tree {
        let Node(op, operands) = tree else { return tree.clone() };
        let (op, [mut left, mut c]) = (*op, operands.each_ref().map(|x| self.rearrange(x)));
        if matches!(op, FAdd | FMul) && self.below(2) == 0 {
            std::mem::swap(&mut left, &mut c);
        }
        let (Node(inner, parts), 0) = (&left, self.below(2)) else { return node(op, &left, &c) };
        let [a, b] = &**parts;
        match (*inner, op, &c) {
            (FAdd, FAdd | FSub, _) | (FMul, FMul | FDiv, _) => node(*inner, a, &node(op, b, &c)),
            (FSub, FAdd | FSub, _) | (FDiv, FMul, _) => node(*inner, &node(op, a, &c), b),
            // The allowances leave out a sum of halves that underflows once it is multiplied out.
            (FDiv, FDiv, Leaf(_)) if self.ty == Type::F32 || matches!(b, Leaf(_)) => {
                node(FDiv, a, &node(FMul, b, &c))
            }
            (FAdd | FSub, FMul | FDiv, _) => node(*inner, &node(op, a, &c), &node(op, b, &c)),
            (FMul, FAdd | FSub, _) if *a == c => node(FMul, a, &node(op, b, &Leaf(1.0))),
            (FMul, FAdd | FSub, Node(FMul, other)) if other[0] == *a => {
                node(FMul, a, &node(op, b, &other[1]))
            }
            _ => node(op, &left, &c),
        }
    }

    /// Rounds up or down, and may flush.
    fn round(&mut self, x: f64) -> f64 {
        let (mut bits, magnitude) = (self.encode(x.abs()), x.abs());
        let nearest = self.decode(bits);
        if nearest.is_finite() && nearest != magnitude && self.below(2) == 0 {
            bits = if nearest < magnitude { bits + 1 } else { bits - 1 };
        }
        let is_subnormal = bits < if self.ty == Type::F16 { 1 << 10 } else { 1 << 23 };
        if is_subnormal && self.below(2) == 0 { 0.0 } else { self.decode(bits).copysign(x) }
    }

    fn run(&mut self, tree: &Tree) -> f64 {
        let exact = match tree {
            Leaf(x) => *x,
            Node(op, operands) => {
                let [a, b] = operands.each_ref().map(|operand| match operand {
                    Node(FMul, factors) if matches!(op, FAdd | FSub) && self.below(2) == 0 => {
                        self.run(&factors[0]) * self.run(&factors[1])
                    }
                    _ => self.run(operand),
                });
                match op {
                    FAdd => a + b,
                    FSub => a - b,
                    FMul => a * b,
                    _ if self.below(2) == 0 => a / b,
                    _ => a * self.round(1.0 / b),
                }
            }
        };
        self.round(exact)
    }

    fn set(&self, tree: &Tree) -> Set {
        match tree {
            Leaf(x) => wgsl().exactly(self.ty, self.encode(*x).into()),
            Node(op, x) => wgsl().binary(*op, self.ty, x.each_ref().map(|x| self.set(x)), None),
        }
    }
}

#[test]
fn every_order_stays_in_the_set() {
    const TREES: u32 = 20_000;
    for ty in [Type::F32, Type::F16] {
        let mut machine = Machine { ty, random: Pcg64::seed_from_u64(1) };
        let (mut bounded, mut exact) = (0, 0);
        for _ in 0..TREES {
            let leaves = machine.leaves();
            let tree = machine.tree(&leaves, 3);
            let Allowed::Between(low, high) = wgsl().allowed(ty, machine.set(&tree)) else {
                continue;
            };
            bounded += 1;
            exact += u32::from(low == high && matches!(tree, Node(..)));
            let mut order = tree.clone();
            for _ in 0..8 {
                let got = machine.run(&order);
                assert!(
                    (low..=high).contains(&got),
                    "{ty:?}: {got:e} is outside [{low:e}, {high:e}]\n{tree:?}\n{order:?}"
                );
                order = machine.rearrange(&order);
            }
        }
        assert!(bounded > TREES * 2 / 3 && exact > TREES / 10, "{ty:?}: {bounded}, {exact}");
    }
}
