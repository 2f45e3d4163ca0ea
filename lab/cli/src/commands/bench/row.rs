//! One operation of one flavor on one device.

use fp64_lab_device::{Benchmark, Clock};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Fault, Job};
use fp64_lab_probes::Subnormals;
use fp64_lab_report::advice::{Chain, Operation, Repeated, Speed};
use fp64_lab_results::Verdict;
use fp64_lab_runners::Task;
use serde::Serialize;

use super::devices::Device;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::probe;

/// −log₂ of u², the unit of a double-single's error.
const U2_BITS: f64 = 48.0;

/// A time and an error, or why there are none.
#[derive(Serialize)]
pub struct Row {
    pub flavor: String,
    pub op: Operation,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub figures: Option<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// What was measured.
#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub speed: Speed,
    pub clock: Clock,
    pub bits: f64,
    pub error_u2: f64,
    lanes: usize,
    iterations: u32,
    seconds: Vec<f64>,
}

/// A flavor's job, or why it has none.
pub fn repeated(chain: &Chain, flavor: &Flavor) -> Result<Repeated, Fault> {
    let size = |job: &Job| Task::new(job.clone()).inlined_size();
    chain.repeated(flavor, size).map_err(Fault::Unsupported)
}

impl Row {
    /// Times a chain, and judges what it computed.
    pub fn measure(
        lab: &Lab,
        device: &Device,
        flavor: &Flavor,
        chain: &Chain,
        repeats: u32,
    ) -> Self {
        let (verdict, figures, message) = match figures(lab, device, flavor, chain, repeats) {
            Ok((verdict, figures)) => (verdict, Some(figures), None),
            Err(Fault::Unsupported(why)) => (Verdict::Skipped, None, Some(why)),
            Err(fault) => (Verdict::Error, None, Some(fault.to_string())),
        };
        Self { flavor: flavor.name.clone(), op: chain.operation, verdict, figures, message }
    }
}

fn figures(
    lab: &Lab,
    device: &Device,
    flavor: &Flavor,
    chain: &Chain,
    repeats: u32,
) -> Result<(Verdict, Figures), Fault> {
    if !probe::may_run(flavor, &device.target) {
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
