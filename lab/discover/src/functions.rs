//! The claim that an elementary function can make: how many bits, and over which operands.

use std::fmt;

use fp64_lab_probes::{Cases, Claim, Domain, Op};

use crate::bench::Bench;
use crate::claims::{PAIR_BITS, SLOPPY_GAP};
use crate::samples::Samples;

/// No pair is asked for more bits than this.
const MOST_BITS: u8 = 48;

/// What a function kept on the probes of one domain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// The operands that were tried.
    pub domain: Domain,
    /// The most whole bits at which it passed.
    pub bits: f64,
    /// Whether it needs an absolute error of 2 to the minus those bits, besides the relative one.
    pub is_absolute: bool,
}

/// What follows "keeps 44 bits", if anything.
impl fmt::Display for Reach {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_absolute {
            out.write_str(" of 1 + |result|")?;
        }
        if self.domain == Domain::WHOLE { Ok(()) } else { write!(out, " over {}", self.domain) }
    }
}

/// The domains that are tried, from the narrowest up.
fn domains(op: Op) -> Vec<Domain> {
    let within = |most: &f64| Domain::All([-most, *most]);
    let mut domains: Vec<Domain> = match op {
        Op::Exp => [1.0, 16.0, 64.0].iter().map(within).collect(),
        Op::Log => [[0.5, 2.0], [1e-6, 1e6], [1e-30, 1e30]].map(Domain::All).into(),
        Op::Pow => {
            [[[0.25, 4.0], [-4.0, 4.0]], [[1e-6, 1e6], [-16.0, 16.0]]].map(Domain::Each).into()
        }
        Op::Sin | Op::Cos | Op::Tan => [1.5, 7.0, 1024.0, 1048576.0].iter().map(within).collect(),
        Op::Asin | Op::Acos => vec![within(&0.9)],
        _ => [1e6, 1e30].iter().map(within).collect(),
    };
    domains.push(Domain::WHOLE);
    domains
}

impl Reach {
    /// The widest domain in which the function keeps nearly the bits of the narrowest, or else what
    /// it keeps in the domain that is given.
    pub(crate) fn of(
        op: Op,
        given: Option<Domain>,
        bench: &Bench,
        samples: &Samples,
    ) -> Option<Self> {
        let mut reaches =
            given.map_or_else(|| domains(op), |only| vec![only]).into_iter().map(|domain| {
                let cases = samples.within(op, domain)?;
                Some(Self::on(op, domain, &cases, &bench.run(op, cases.lanes())?))
            });
        let narrowest = reaches.next()??;
        let enough = (narrowest.bits - SLOPPY_GAP).max(PAIR_BITS);
        let wider = reaches.map_while(|reach| reach.filter(|reach| reach.bits >= enough));
        Some(wider.last().unwrap_or(narrowest))
    }

    fn on(op: Op, domain: Domain, cases: &Cases, results: &[[u32; 2]]) -> Self {
        let most_bits = |is_absolute: bool| {
            let passes = |bits: &f64| {
                let absolute = is_absolute.then(|| (op, (-bits).exp2())).into_iter().collect();
                let claim = Claim { bits: [(op, *bits)].into(), absolute, ..Claim::default() };
                cases.judge(&claim, |case| results[case]).passed()
            };
            (1..=MOST_BITS).rev().map(f64::from).find(passes).unwrap_or(0.0)
        };
        // These lose their relative accuracy only where a result cancels to nearly zero.
        let may_cancel =
            matches!(op, Op::Log | Op::Sin | Op::Cos | Op::Tan | Op::Asin | Op::Acos | Op::Atan2);
        let (relative, absolute) =
            (most_bits(false), if may_cancel { most_bits(true) } else { 0.0 });
        let is_absolute = absolute - relative > SLOPPY_GAP;
        Self { domain, bits: if is_absolute { absolute } else { relative }, is_absolute }
    }
}
