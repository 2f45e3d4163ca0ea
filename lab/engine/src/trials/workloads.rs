//! Whole workloads as trials. The forms restructured in plain `f32` count as the control's.

use std::sync::LazyLock;

use fp64_lab_flavors::Flavor;
use fp64_lab_flavors::workloads::zoom::{WIDTH, Zoom};
use fp64_lab_flavors::workloads::{Reading, relative_to_eye};
use fp64_lab_kernel::Job;
use fp64_lab_probes::{Format, digest, hex};
use fp64_lab_results::{Cause, Cell, Picture, ProbeInfo, Sample, Target};

use super::{Entry, Trial, subnormals};
use crate::stages::judge::{SAMPLES, finite, tallied, tenths};

const KIND: &str = "workload";

/// These trials.
pub const ENTRIES: &[Entry] = &[
    Entry { names: &[Workload::Zoom.name()], kind: KIND, make: || Ok(Box::new(Workload::Zoom)) },
    Entry {
        names: &[Workload::Perturbed.name()],
        kind: KIND,
        make: || Ok(Box::new(Workload::Perturbed)),
    },
    Entry {
        names: &[Workload::RelativeToEye.name()],
        kind: KIND,
        make: || Ok(Box::new(Workload::RelativeToEye)),
    },
];

static ZOOM: LazyLock<Zoom> = LazyLock::new(Zoom::default);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Workload {
    Zoom,
    Perturbed,
    RelativeToEye,
}

impl Workload {
    const fn name(self) -> &'static str {
        match self {
            Self::Zoom => "mandelbrot",
            Self::Perturbed => "mandelbrot-perturbed",
            Self::RelativeToEye => "map-relative-to-eye",
        }
    }

    fn sample(self, reading: &Reading) -> Sample {
        let inputs = match self {
            Self::RelativeToEye => {
                let [point, eye] =
                    relative_to_eye::case(reading.lane).map(|pair| Format::DoubleSingle.text(pair));
                [format!("point={point}"), format!("eye={eye}")]
            }
            _ => {
                let [x, y] = ZOOM.pixel(reading.lane).map(hex);
                [format!("x={x}"), format!("y={y}")]
            }
        };
        let reason = match self {
            _ if reading.passed() => "within tolerance",
            Self::RelativeToEye => "outside tolerance",
            _ if reading.value == reading.expected => "its last point is outside tolerance",
            _ => "it escapes at another step",
        };
        Sample {
            inputs: inputs.into(),
            expected: Some(reading.expected),
            got: reading.value.to_string(),
            value: finite(reading.value),
            error: finite(reading.error),
            tolerance: Some(reading.tolerance),
            reason: reason.to_owned(),
        }
    }
}

impl Trial for Workload {
    fn probes(&self) -> Vec<ProbeInfo> {
        let (description, ops, inputs) = match self {
            Self::Zoom => (
                "A Mandelbrot zoom with pixels 2^-34 apart",
                &["add", "sub", "mul"][..],
                ZOOM.perturbed(),
            ),
            Self::Perturbed => {
                ("The same zoom by perturbation, in plain f32", &[][..], ZOOM.perturbed())
            }
            Self::RelativeToEye => (
                "A planet-scale map relative to the eye, in plain f32",
                &[][..],
                relative_to_eye::job(),
            ),
        };
        vec![ProbeInfo {
            name: self.name().to_owned(),
            description: description.to_owned(),
            kind: KIND.to_owned(),
            ops: ops.iter().map(ToString::to_string).collect(),
            digest: digest(inputs.input),
            ..ProbeInfo::default()
        }]
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, String> {
        match self {
            Self::Zoom => ZOOM.emulated(flavor).map_err(|op| format!("the flavor has no `{op}`")),
            _ if !flavor.spec.control => {
                Err("this form needs no emulation, so only the control runs it".to_owned())
            }
            Self::Perturbed => Ok(ZOOM.perturbed()),
            Self::RelativeToEye => Ok(relative_to_eye::job()),
        }
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let mut readings = match self {
            Self::Zoom => ZOOM.read_emulated(
                &flavor.claim(subnormals(target)),
                flavor.spec.format,
                job,
                words,
            ),
            Self::Perturbed => ZOOM.read_perturbed(job, words),
            Self::RelativeToEye => relative_to_eye::read(job, words),
        };
        readings.sort_by(|a, b| a.passed().cmp(&b.passed()).then(a.bits().total_cmp(&b.bits())));
        let picture =
            (*self != Self::RelativeToEye).then(|| Picture::new(WIDTH, &Zoom::picture(job, words)));
        let names = [&flavor.name, self.name(), &target.id()];
        let Some(bits) = readings.iter().map(Reading::bits).min_by(f64::total_cmp) else {
            let why = "not judged: the flavor claims too few bits for this depth";
            return vec![Cell { picture, ..Cell::without_answer(names, Cause::NotCovered, why) }];
        };
        let failed = readings.iter().filter(|reading| !reading.passed()).count();
        let worst = readings.iter().take(failed.clamp(1, SAMPLES));
        let results =
            words.chunks(job.output_stride()).flat_map(|lane| &lane[..job.kernel.output_words]);
        vec![Cell {
            bits: Some(tenths(bits)),
            must_fail: flavor.spec.control && *self == Self::Zoom,
            worst: worst.map(|reading| self.sample(reading)).collect(),
            picture,
            ..tallied(names, readings.len(), failed, results.copied())
        }]
    }
}
