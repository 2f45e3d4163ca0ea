//! What the lab can ask of a worker.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;

use fp64_lab_kernel::{DeviceJob, Fault, Job, Stage, contain_panic};
use serde::{Deserialize, Serialize};

use crate::gpu::{Features, Gpu};
use crate::{Adapter, Api, Benchmark, Measured, adapters, wire};

/// A request to a worker.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Lists the adapters of one API.
    Adapters(Api),
    /// Runs a job.
    Run {
        /// Where.
        adapter: Adapter,
        /// The stage that does the arithmetic.
        stage: Stage,
        /// What.
        job: Job,
    },
    /// Runs an entry point. The answer is a [`Reply::Run`] with the words that were read back.
    RunEntry(Adapter, DeviceJob),
    /// Times a job in the compute stage.
    Time(Adapter, Benchmark),
}

/// A worker's answer to the request of the same name.
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The adapters.
    Adapters(Vec<Adapter>),
    /// The job's output words.
    Run(Result<Vec<u32>, Fault>),
    /// The times.
    Time(Result<Measured, Fault>),
}

/// Serves requests until standard input closes.
pub fn serve() -> io::Result<()> {
    let mut opened = HashMap::new();
    wire::serve(|request| match request {
        Request::Adapters(api) => Reply::Adapters(adapters::list(api)),
        Request::Run { adapter, stage, job } => {
            let device = (adapter, Features::for_kernel(&job.kernel));
            Reply::Run(on(&mut opened, device, |gpu| gpu.run(&job, stage)))
        }
        Request::RunEntry(adapter, job) => {
            Reply::Run(on(&mut opened, (adapter, Features::All), |gpu| gpu.run_entry(&job)))
        }
        Request::Time(adapter, benchmark) => {
            Reply::Time(on(&mut opened, (adapter, Features::ForKernels), |gpu| {
                gpu.time(&benchmark)
            }))
        }
    })
}

fn on<T>(
    opened: &mut HashMap<(Adapter, Features), Gpu>,
    device: (Adapter, Features),
    work: impl FnOnce(&Gpu) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let gpu = match opened.entry(device.clone()) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(Gpu::open(&device.0, device.1)?),
    };
    let output = contain_panic(|| work(gpu)).map_err(|fault| {
        // wgpu reports a loss when it is next polled.
        drop(contain_panic(|| gpu.device.poll(wgpu::PollType::Poll).map_err(Fault::failed)));
        gpu.lost.get().map_or(fault, |why| Fault::Failed(format!("the device was lost: {why}")))
    });
    if matches!(output, Err(Fault::Failed(_) | Fault::Panicked(_))) {
        // The device may be lost, and the next job deserves a working one.
        opened.remove(&device);
    }
    output
}
