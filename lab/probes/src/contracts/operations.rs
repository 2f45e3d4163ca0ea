//! Several operations on the same operands: those beyond the basic five, and the five at every
//! exponent.

use std::collections::BTreeMap;

use super::operands::{Operands, sweep};
use crate::{Cases, Demand, Distribution, Format, Op, ProbeSpec, Result, Written};

const OPERANDS: [&str; 3] = ["a", "b", "t"];
/// Values at which a floor, a sign or an order turns on the low word.
const EDGES: &str = "
    0 -0.0 0x1p-149 -0x1p-149 -1e-30 0.3 -0.3 1 -1 1:0x1p-60 1:-0x1p-60 -1:0x1p-60 -1:-0x1p-60
    0x1.fffffep22:0.125 -0x1.fffffep22:-0.125 0x1p24:0.5 0x1p24:-0.5 -0x1p24:0.25 -0x1p24:-0.75
    0x1p40:-0x1p-30 0x1.000002p40:-1234.5 0x1p60:-0x1p30 -0x1p60:-1.5 1e30";

/// Operands, and the exact results of some operations on them, in each format.
pub struct Operations {
    /// What the operands are like.
    pub description: &'static str,
    /// What a result must do besides being within tolerance.
    pub demands: &'static [Demand],
    formats: BTreeMap<Format, (Operands, Vec<Cases>)>,
}

impl Operations {
    /// Operations beyond the basic five, where a low word often decides the result.
    pub fn at_edges(ops: &[Op]) -> Result<Self> {
        let edges: Vec<_> =
            EDGES.split_whitespace().map(|text| Written::Text(text.into())).collect();
        let axes = [edges.clone(), edges, vec![Written::Number(0.3)]];
        let grid = OPERANDS.map(str::to_owned).into_iter().zip(axes).collect();
        let sources = [
            ProbeSpec { grid: Some(grid), ..ProbeSpec::default() },
            sweep(700, 11, Distribution::Cancelling, [-30, 50]),
            sweep(300, 12, Distribution::Edges, [-2, 26]),
        ];
        let description = "Edges and random values, many of which differ only in their low words";
        Self::new(ops, description, &[], &sources)
    }

    /// Basic operations at every exponent, for a flavor that claims them all.
    pub fn at_every_exponent(ops: &[Op]) -> Result<Self> {
        let mut sources = [
            sweep(1200, 13, Distribution::Edges, [-126, 126]),
            sweep(400, 14, Distribution::Cancelling, [-126, 126]),
            sweep(200, 15, Distribution::Edges, [110, 126]),
            // Where sums, and then products, pass through the taper.
            sweep(400, 16, Distribution::Cancelling, [-126, -96]),
            sweep(300, 17, Distribution::Edges, [-64, -38]),
        ];
        for sweep in sources.iter_mut().filter_map(|source| source.sweep.as_mut()) {
            sweep.positive.push("a".to_owned());
        }
        let description = "Every exponent, and the taper towards underflow";
        Self::new(ops, description, &[Demand::Rescaled], &sources)
    }

    /// An operation as an expression of the operands.
    pub fn expression(op: Op) -> String {
        format!("{op}({})", OPERANDS[..op.arity()].join(", "))
    }

    /// Each case's words: two for each of three operands.
    pub fn lanes(&self, format: Format) -> impl Iterator<Item = &[u32]> {
        self.formats[&format].0.lanes()
    }

    /// Each operation's cases, in order.
    pub fn cases(&self, format: Format) -> &[Cases] {
        &self.formats[&format].1
    }

    fn new(
        ops: &[Op],
        description: &'static str,
        demands: &'static [Demand],
        sources: &[ProbeSpec],
    ) -> Result<Self> {
        let mut formats = BTreeMap::new();
        for format in [Format::DoubleSingle, Format::Binary64] {
            let operands = Operands::new(&OPERANDS, sources, format)?;
            let cases = ops.iter().map(|op| operands.cases(&Self::expression(*op), demands));
            let cases = cases.collect::<Result<_>>()?;
            formats.insert(format, (operands, cases));
        }
        Ok(Self { description, demands, formats })
    }
}
