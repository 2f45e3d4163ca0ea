//! Repeats a piece of work, and keeps its times.

use std::time::{Duration, Instant};

use fp64_lab_fxc::{Compiled, Compiler, Error, Flags};
use fp64_lab_kernel::{Fault, Stage, contain_panic};
use fp64_lab_results::{Clock, Timed};
use fp64_lab_translate::Translation;

/// A first run that is quicker than this may be mostly start-up, and is not counted.
const WARM_UP_SECONDS: f64 = 1.0;

/// How many readings to take.
#[derive(Clone, Copy)]
pub(super) struct Runs(pub usize);

impl Runs {
    /// The time on the clock of each run of `work`.
    pub fn elapsed<T>(self, work: impl Fn() -> Result<T, Fault>) -> Timed {
        self.readings(Clock::Wall, || {
            let start = Instant::now();
            work().map(|_| start.elapsed().as_secs_f64())
        })
    }

    /// The seconds that each call of `once` reports, or its first fault.
    pub fn readings(self, clock: Clock, once: impl Fn() -> Result<f64, Fault>) -> Timed {
        let readings = std::iter::repeat_with(|| contain_panic(&once)).enumerate();
        let is_warm_up = |(run, reading): &(usize, Result<f64, Fault>)| {
            *run == 0 && reading.as_ref().is_ok_and(|seconds| *seconds < WARM_UP_SECONDS)
        };
        let counted = readings.skip_while(is_warm_up).map(|(_, reading)| reading).take(self.0);
        match counted.collect::<Result<Vec<f64>, Fault>>() {
            Ok(mut seconds) => {
                seconds.sort_by(f64::total_cmp);
                Timed::Measured { clock, seconds }
            }
            Err(Fault::TimedOut(limit_seconds)) => Timed::TimedOut { limit_seconds },
            Err(Fault::Unsupported(reason)) => Timed::Missing { reason },
            Err(fault) => Timed::Failed { reason: fault.to_string() },
        }
    }
}

/// The CPU time of one compilation with wgpu's flags, and its output.
pub fn cpu_seconds(
    compiler: &Compiler,
    hlsl: &Translation,
    stage: Stage,
    least: Duration,
) -> Result<(f64, Compiled), Error> {
    let text = hlsl.text().unwrap_or_default();
    averaged(least, || compiler.compile(text, &hlsl.entry_point, stage, Flags::Wgpu))
}

/// CPU time moves in steps of 10 ms or more, so a quick shader is compiled until `least` has gone.
pub fn averaged(
    least: Duration,
    compile: impl Fn() -> Result<Compiled, Error>,
) -> Result<(f64, Compiled), Error> {
    let (mut total, mut runs) = (Duration::ZERO, 0);
    loop {
        let compiled = compile()?;
        (total, runs) = (total + compiled.time.cpu, runs + 1);
        if total >= least {
            return Ok(((total / runs).as_micros() as f64 / 1e6, compiled));
        }
    }
}
