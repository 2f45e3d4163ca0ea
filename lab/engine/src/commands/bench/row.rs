//! One operation of one flavor on one device.

use fp64_lab_advice::{Chain, Operation, Repeated, Speed};
use fp64_lab_device::{Benchmark, Clock};
use fp64_lab_flavors::Flavor;
use fp64_lab_flavors::emit::operations_with_fma;
use fp64_lab_kernel::{Fault, Job};
use fp64_lab_probes::Subnormals;
use fp64_lab_results::Verdict;
use fp64_lab_runners::Task;
use serde::Serialize;

use super::devices::Device;
use crate::lab::Lab;
use crate::plan::may_run;

/// −log₂ of u², the unit of a double-single's error.
const U2_BITS: f64 = 48.0;
const UNFUSED: &str = "expected, since this device's `fma` is not fused";

/// A time and an error, or why there are none.
#[derive(Serialize)]
pub struct Row {
    /// The flavor's name.
    pub flavor: String,
    /// The operation.
    pub op: Operation,
    /// Whether its results meet the flavor's claim.
    pub verdict: Verdict,
    /// What was measured, if it ran.
    #[serde(flatten)]
    pub figures: Option<Figures>,
    /// It is wrong because the device lacks what the flavor says that it needs.
    #[serde(skip)]
    pub is_expected: bool,
    /// Why it did not run, or was expected to fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// What was measured.
#[derive(Serialize)]
pub struct Figures {
    /// The time of one operation.
    #[serde(flatten)]
    pub speed: Speed,
    /// What timed it.
    pub clock: Clock,
    /// The bits kept in the worst case.
    pub bits: f64,
    /// The same, as an error in units of u².
    pub error_u2: f64,
    lanes: usize,
    iterations: u32,
    seconds: Vec<f64>,
}

/// A flavor's job, or why it has none.
pub fn repeated(chain: &Chain, flavor: &Flavor) -> Result<Repeated, Fault> {
    let size = |job: &Job| Task::new(job.clone()).inlined_size();
    chain.repeated(flavor, size)
}

impl Row {
    /// Times a chain, and judges what it computed.
    pub(super) fn measure(
        lab: &Lab,
        device: &Device,
        flavor: &Flavor,
        chain: &Chain,
        repeats: u32,
    ) -> Self {
        let lacks_fma = || {
            device.is_unfused
                && flavor.spec.needs_fused_fma()
                && operations_with_fma(flavor).any(|op| chain.uses(op))
        };
        let (verdict, figures, message) = match figures(lab, device, flavor, chain, repeats) {
            Ok((Verdict::Fail, figures)) if lacks_fma() => {
                (Verdict::Fail, Some(figures), Some(UNFUSED.to_owned()))
            }
            Ok((verdict, figures)) => (verdict, Some(figures), None),
            Err(Fault::Unsupported(why)) => (Verdict::Skipped, None, Some(why)),
            Err(fault) => (Verdict::Error, None, Some(fault.to_string())),
        };
        let is_expected = verdict == Verdict::Fail && message.is_some();
        let (flavor, op) = (flavor.name.clone(), chain.operation);
        Self { flavor, op, verdict, figures, is_expected, message }
    }
}

fn figures(
    lab: &Lab,
    device: &Device,
    flavor: &Flavor,
    chain: &Chain,
    repeats: u32,
) -> Result<(Verdict, Figures), Fault> {
    if !may_run(flavor, &device.target) {
        return Err(Fault::Unsupported("it is limited to other runners".to_owned()));
    }
    let Repeated { job, rounds_word, steps, cases } = repeated(chain, flavor)?;
    let stride = job.output_stride();
    let measured = device.time(lab, Benchmark { job, rounds_word, repeats })?;
    let result = |case: usize| [0, 1].map(|word| measured.output[case * stride + word]);
    let judgement = cases.judge(&flavor.claim(Subnormals::MayFlush), result);
    if judgement.judged == 0 {
        return Err(Fault::Unsupported("the operands are outside its range".to_owned()));
    }
    let iterations = measured.rounds * steps;
    let speed = Speed::of(&measured.seconds, measured.lanes as u64 * u64::from(iterations));
    let figures = Figures {
        speed: speed.ok_or_else(|| Fault::failed("the runs took no time"))?,
        clock: measured.clock,
        bits: judgement.bits,
        error_u2: (U2_BITS - judgement.bits).exp2(),
        lanes: measured.lanes,
        iterations,
        seconds: measured.seconds,
    };
    Ok((if judgement.passed() { Verdict::Pass } else { Verdict::Fail }, figures))
}
