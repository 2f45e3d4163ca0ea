//! The inputs that tell one operation from another, and those that measure it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};
use fp64_lab_probes::contracts::functions::{SWEEP_CASES, Scope};
use fp64_lab_probes::{
    Cases, Claim, Distribution, Domain, Format, Op, Probe, ProbeSpec, Sweep, Written, built_in,
};
use strum::VariantArray;

/// One workgroup of lanes.
const CASES: usize = 64;
/// Every pairing of these has equal, lesser and greater operands.
const COMPARED: [f64; 4] = [-2.7, -0.1, 0.1, 3.3];

type Solved = Arc<OnceLock<Option<Arc<Cases>>>>;

/// Cases with exact results, for each operation.
pub(crate) struct Samples {
    few: BTreeMap<Op, Cases>,
    /// The built-in sweep of each of [`Op::BASIC`], which a run will hold the library to.
    sweeps: BTreeMap<Op, Probe>,
    /// The probes of the functions, whose exact results are too slow to compute twice.
    scopes: Mutex<Vec<(Scope, Solved)>>,
}

/// An operation as an expression.
pub(crate) fn expression(op: Op) -> String {
    format!("{op}({})", ["a", "b", "c"][..op.arity()].join(", "))
}

fn probe(spec: &ProbeSpec) -> Result<Probe> {
    Probe::expand("sample", spec)?.pop().context("a sample has no probe")
}

fn few_cases(op: Op) -> Result<Cases> {
    let mut spec = ProbeSpec { expr: Some(expression(op)), ..ProbeSpec::default() };
    if op.is_comparison() {
        let axis = |name: &str| (name.to_owned(), COMPARED.map(Written::Number).into());
        spec.grid = Some([axis("a"), axis("b")].into());
    } else {
        spec.sweep = Some(Sweep {
            count: CASES,
            distribution: Distribution::Uniform,
            exponents: match op {
                Op::Asin | Op::Acos => [-4, -1],
                Op::Pow => [-2, 1],
                _ => [-4, 4],
            },
            positive: Vec::from_iter(
                matches!(op, Op::Sqrt | Op::Log | Op::Pow).then(|| "a".to_owned()),
            ),
            ..Sweep::default()
        });
    }
    Ok(Cases::of(&probe(&spec)?, Format::DoubleSingle))
}

impl Samples {
    pub(crate) fn new() -> Result<Self> {
        let specs = built_in()?;
        let few = Op::VARIANTS.iter().map(|&op| Ok((op, few_cases(op)?)));
        let sweep = |op: Op| {
            Ok((op, probe(specs.get(&op.to_string()).context("a built-in sweep is missing")?)?))
        };
        Ok(Self {
            few: few.collect::<Result<_>>()?,
            sweeps: Op::BASIC.into_iter().map(sweep).collect::<Result<_>>()?,
            scopes: Mutex::default(),
        })
    }

    /// A few ordinary cases.
    pub(crate) fn few(&self, op: Op) -> &Cases {
        &self.few[&op]
    }

    /// The cases on which a run will judge a function that claims this domain.
    pub(crate) fn within(&self, op: Op, domain: Domain) -> Option<Arc<Cases>> {
        let claim = Claim { domain: [(op, domain)].into(), ..Claim::default() };
        let scope = Scope::new(op, Format::DoubleSingle, &claim);
        let solved = {
            let mut scopes = self.scopes.lock().ok()?;
            if scopes.iter().all(|(known, _)| *known != scope) {
                scopes.push((scope, Solved::default()));
            }
            Arc::clone(&scopes.iter().find(|(known, _)| *known == scope)?.1)
        };
        let words = || [scope.sweep(SWEEP_CASES), scope.hard_cases()].concat();
        solved.get_or_init(|| scope.solve(words()).ok().map(Arc::new)).clone()
    }

    /// Many hard cases, for one of [`Op::BASIC`].
    pub(crate) fn sweep(&self, op: Op) -> Option<Cases> {
        Some(Cases::of(self.sweeps.get(&op)?, Format::DoubleSingle))
    }
}
