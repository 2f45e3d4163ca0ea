//! Times a compute kernel that loops, at a size that suits the device.

use std::time::{Duration, Instant};

use fp64_lab_kernel::{Fault, Job, TEXEL_WORDS};
use serde::{Deserialize, Serialize};
use wgpu::BufferUsages;

use crate::compute::{Compute, Dispatch};
use crate::gpu::Gpu;

/// Long enough to hide a launch, and far short of any watchdog.
const RUN_SECONDS: f64 = 0.02;
/// Several times what the largest GPU holds at once.
const MOST_LANES: usize = 1 << 21;
/// Enough to hide a lane's loads and stores.
const FIRST_ROUNDS: u32 = 16;
/// llvmpipe ends any loop after 65,535.
const MOST_ROUNDS: u32 = 1 << 12;
/// The most that the work grows between two tries.
const MOST_GROWTH: f64 = 16.0;
/// The warm-up lasts as long as the compilation did, within these bounds. On an H100, a kernel that
/// took seconds to compile ran up to six times slower for its first second or two.
const LEAST_WARM_UP: Duration = Duration::from_millis(40);
const MOST_WARM_UP: Duration = Duration::from_secs(8);
const TIMESTAMPS: u32 = 2;

/// A job to time. The device runs copies of its lanes, and sets how often each loops.
#[derive(Debug, Serialize, Deserialize)]
pub struct Benchmark {
    /// The job, whose output must not depend on the number of rounds.
    pub job: Job,
    /// The input word that holds a lane's number of rounds.
    pub rounds_word: usize,
    /// Runs that count.
    pub repeats: u32,
}

/// Where a time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    /// The device's timestamps around the pass.
    GpuTimestamps,
    /// The host's clock, from submission to completion.
    WallTime,
}

/// What a [`Benchmark`] measured.
#[derive(Debug, Serialize, Deserialize)]
pub struct Measured {
    /// Lanes in each run.
    pub lanes: usize,
    /// Rounds in each lane.
    pub rounds: u32,
    /// Where the times come from.
    pub clock: Clock,
    /// The time of each run that counts.
    pub seconds: Vec<f64>,
    /// The job's output in the last run, on which every copy agreed.
    pub output: Vec<u32>,
}

/// One run's seconds on each clock.
struct Reading {
    wall: f64,
    gpu: Option<f64>,
}

impl Gpu {
    pub(crate) fn time(&self, benchmark: &Benchmark) -> Result<Measured, Fault> {
        let Benchmark { job, rounds_word, repeats } = benchmark;
        let kernel = &job.kernel;
        let started = Instant::now();
        self.require(kernel)?;
        let compute = self.checked(|| Compute::new(self, kernel))??;
        let warm_up = started.elapsed().clamp(LEAST_WARM_UP, MOST_WARM_UP);
        let prepare = |copies: usize, rounds: u32| {
            let mut input = job.input.clone();
            let words = input.iter_mut().skip(*rounds_word);
            words.step_by(kernel.input_texels() * TEXEL_WORDS).for_each(|word| *word = rounds);
            let dispatch =
                self.checked(|| compute.prepare(&input.repeat(copies), job.lanes * copies))?;
            // The first run pays for the upload, and on some drivers for the compilation.
            self.run_timed(&dispatch)?;
            Ok::<_, Fault>(dispatch)
        };

        let most_copies = (MOST_LANES / job.lanes.max(1)).max(1);
        let (mut copies, mut rounds) = (1, FIRST_ROUNDS);
        let dispatch = loop {
            let dispatch = prepare(copies, rounds)?;
            // One interrupted run must not end the search.
            let seconds = || self.run_timed(&dispatch).map(|run| run.gpu.unwrap_or(run.wall));
            let shortfall = RUN_SECONDS / seconds()?.min(seconds()?);
            let growth = shortfall.min(MOST_GROWTH).ceil() as u32;
            if shortfall <= 1.0 || rounds == MOST_ROUNDS {
                break dispatch;
            } else if copies < most_copies {
                copies = most_copies.min(copies * growth as usize);
            } else {
                rounds = MOST_ROUNDS.min(rounds * growth);
            }
        };

        let warm = Instant::now() + warm_up;
        while Instant::now() < warm {
            self.run_timed(&dispatch)?;
        }
        let runs = (0..*repeats).map(|_| self.run_timed(&dispatch));
        let readings: Vec<Reading> = runs.collect::<Result<_, _>>()?;
        let (clock, seconds) = match readings.iter().map(|reading| reading.gpu).collect() {
            Some(seconds) => (Clock::GpuTimestamps, seconds),
            None => (Clock::WallTime, readings.iter().map(|reading| reading.wall).collect()),
        };
        let mut output = self.read(&self.submit(|encoder| dispatch.copy_output(encoder))?)?;
        let first = &output[..job.output_len()];
        if output.chunks(first.len()).any(|copy| copy != first) {
            return Err(Fault::failed("lanes with the same operands gave different results"));
        }
        output.truncate(job.output_len());
        Ok(Measured { lanes: job.lanes * copies, rounds, clock, seconds, output })
    }

    fn run_timed(&self, dispatch: &Dispatch) -> Result<Reading, Fault> {
        let has_timestamps = self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let queries = has_timestamps.then(|| {
            let ty = wgpu::QueryType::Timestamp;
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count: TIMESTAMPS };
            self.device.create_query_set(&descriptor)
        });
        let started = Instant::now();
        self.submit(|encoder| dispatch.encode(encoder, queries.as_ref()))?;
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Fault::failed)?;
        let wall = started.elapsed().as_secs_f64();
        let gpu = queries.map(|queries| self.seconds_between(&queries)).transpose()?;
        // Some drivers offer timestamps and write zeros, or give the wrong period.
        Ok(Reading { wall, gpu: gpu.filter(|gpu| *gpu > 0.0 && *gpu < 2.0 * wall) })
    }

    fn seconds_between(&self, queries: &wgpu::QuerySet) -> Result<f64, Fault> {
        let readback = self.submit(|encoder| {
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            let resolved = self.buffer(&[0; 2 * TIMESTAMPS as usize], usage);
            encoder.resolve_query_set(queries, 0..TIMESTAMPS, &resolved, 0);
            self.copy_for_reading(encoder, &resolved)
        })?;
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&self.read(&readback)?);
        let period = f64::from(self.queue.get_timestamp_period()) * 1e-9;
        Ok(ticks[1].saturating_sub(ticks[0]) as f64 * period)
    }
}
