//! The operands of `ieee-near-ties` give results that lie beside ties.

use fp64_lab_probes::Op;
use fp64_lab_probes::contracts::binary64::{CLOSE_CALLS, Function, Operands};

/// A rounded result and its error.
type Rounded = fn(Operands) -> [f64; 2];

#[test]
fn results_lie_beside_ties() {
    let operations: [(Op, Rounded); 3] = [
        (Op::Mul, |[a, b, _]| [a * b, a.mul_add(b, -(a * b))]),
        (Op::Div, |[a, b, _]| [a / b, (a / b).mul_add(-b, a) / b]),
        (Op::Sqrt, |[a, ..]| [a.sqrt(), a.sqrt().mul_add(-a.sqrt(), a) / (2.0 * a.sqrt())]),
    ];
    for (op, rounded) in operations {
        let mut contracts = CLOSE_CALLS.iter();
        let contract = contracts.find(|one| matches!(one.function, Function::Op(own) if own == op));
        let ulps_from_tie = |operands| {
            let [result, error] = rounded(operands).map(f64::abs);
            (0.5 - error / (result.next_up() - result)).abs()
        };
        let misses: Vec<f64> =
            contract.unwrap().cases(500).into_iter().map(ulps_from_tie).collect();
        assert!(misses.iter().all(|miss| *miss < 0.13), "{op}: {misses:?}");
        assert!(misses.iter().filter(|miss| **miss < 1e-9).count() > 100, "{op}: {misses:?}");
    }
}
