//! Inputs that several expressions share, so that one kernel can compute them all.

use crate::{
    Cases, Demand, Distribution, Expr, Format, Input, Method, Probe, ProbeSpec, Result, Sweep,
};

/// A value for each of some names, case after case.
#[derive(Clone, Debug)]
pub(super) struct Operands {
    /// An expression of every name, which gives each its slot.
    names: Expr,
    format: Format,
    words: Vec<u32>,
}

impl Operands {
    /// The cases of each of `sources` in turn, whose `expr` is ignored. A cancelling sweep makes
    /// each name nearly equal to the one before it.
    pub(super) fn new(
        names: &[impl AsRef<str>],
        sources: &[ProbeSpec],
        format: Format,
    ) -> Result<Self> {
        let text = names.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" - ");
        let mut words = Vec::new();
        for source in sources {
            let spec = ProbeSpec { expr: Some(text.clone()), ..source.clone() };
            words.extend(Probe::expand(&text, &spec)?.iter().flat_map(|probe| probe.words(format)));
        }
        Ok(Self { names: Expr::parse(&text)?, format, words })
    }

    /// Each case's words: two for each name, in order.
    pub(super) fn lanes(&self) -> impl Iterator<Item = &[u32]> {
        self.words.chunks_exact(2 * self.names.inputs().len())
    }

    /// Where a name's high word is in a lane. Its low word is the next.
    pub(super) fn position(&self, name: &str) -> Result<usize> {
        Ok(2 * self.names.slot(name)?)
    }

    /// The exact results of an expression over some of the names.
    pub(super) fn cases(&self, expr: &str, demands: &[Demand]) -> Result<Cases> {
        let expr = Expr::parse(expr)?;
        let position = |input: &Input| self.position(&input.to_string());
        let positions = expr.inputs().iter().map(position).collect::<Result<Vec<_>>>()?;
        let words =
            self.lanes().flat_map(|lane| positions.iter().flat_map(|at| [lane[*at], lane[at + 1]]));
        Ok(Cases::new(&expr, demands, self.format, words.collect(), Method::Fast))
    }
}

/// A source of `count` seeded cases.
pub(super) fn sweep(
    count: usize,
    seed: u64,
    distribution: Distribution,
    exponents: [i32; 2],
) -> ProbeSpec {
    let sweep = Sweep { count, seed, distribution, exponents, positive: Vec::new() };
    ProbeSpec { sweep: Some(sweep), ..ProbeSpec::default() }
}
