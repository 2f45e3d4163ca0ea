//! Conversions between coordinates on the Earth as trials, with their errors in metres.

use std::sync::OnceLock;

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::geodesy::Conversion;
use fp64_lab_probes::{Cases, Expr, Format, digest};
use fp64_lab_results::{Cell, ProbeInfo, Target};

use super::judge::Judge;
use super::workloads::KIND;
use super::{Entry, Trial};

const MERCATOR: &str = "web-mercator";
const INVERSE: &str = "web-mercator-inverse";
const EARTH_CENTRED: &str = "earth-centred";

/// These trials.
pub const ENTRIES: &[Entry] = &[
    Entry { names: &[MERCATOR], kind: KIND, make: || trial(MERCATOR, Conversion::mercator()?) },
    Entry {
        names: &[INVERSE],
        kind: KIND,
        make: || trial(INVERSE, Conversion::inverse_mercator()?),
    },
    Entry {
        names: &[EARTH_CENTRED],
        kind: KIND,
        make: || trial(EARTH_CENTRED, Conversion::earth_centred()?),
    },
];

struct Geodesy {
    name: &'static str,
    conversion: Conversion,
    /// The exact results for pairs and for doubles, each computed when it is first needed.
    cases: [OnceLock<Vec<Cases>>; 2],
}

fn trial(name: &'static str, conversion: Conversion) -> Result<Box<dyn Trial>> {
    Ok(Box::new(Geodesy { name, conversion, cases: Default::default() }))
}

impl Geodesy {
    fn exprs(&self) -> Vec<&Expr> {
        self.conversion.outputs.iter().map(|output| &output.expr).collect()
    }
}

impl Trial for Geodesy {
    fn probes(&self) -> Vec<ProbeInfo> {
        let exprs = self.exprs();
        let mut ops = Vec::from_iter(exprs.iter().flat_map(|expr| expr.ops()));
        ops.sort();
        ops.dedup();
        let words = |expr: &&Expr| self.conversion.words(expr.inputs(), Format::DoubleSingle);
        vec![ProbeInfo {
            name: self.name.to_owned(),
            description: self.conversion.description.to_owned(),
            kind: KIND.to_owned(),
            ops: ops.iter().map(ToString::to_string).collect(),
            digest: digest(exprs.iter().flat_map(words)),
            ..ProbeInfo::default()
        }]
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        let (kernel, inputs) = flavor.kernel_of_all(&self.exprs()).map_err(NotCovered::Lacks)?;
        let words = self.conversion.words(&inputs, flavor.spec.format);
        Ok(Job::new(kernel, words.chunks_exact(2 * inputs.len())))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let (judge, stride) = (Judge::new(flavor, target), job.output_stride());
        let format = flavor.spec.format;
        let solved = self.cases[format as usize].get_or_init(|| self.conversion.solve(format));
        let (mut parts, mut metres) = (Vec::new(), 0.0_f64);
        for (index, (output, cases)) in self.conversion.outputs.iter().zip(solved).enumerate() {
            let words = &words[2 * index..];
            let cell = judge.accuracy(self.name, cases, words, stride);
            // A point is not converted if one of its coordinates is missing.
            if cell.judged == 0 {
                return vec![cell];
            }
            let result = |case: usize| [words[case * stride], words[case * stride + 1]];
            metres = metres.max(cases.greatest_error(&judge.claim, result) * output.metres);
            parts.push((output.name.to_owned(), cell));
        }
        let message = match metres.is_finite() {
            true => format!("the greatest error is {metres:.1e} m"),
            false => "a coordinate is not finite".to_owned(),
        };
        vec![Cell { message: Some(message), ..judge.merge(self.name, parts) }]
    }
}
