//! Whole workloads as trials. The forms restructured in plain `f32` count as the control's.

use std::sync::LazyLock;

use fp64_lab_flavors::workloads::zoom::{WIDTH, Zoom};
use fp64_lab_flavors::workloads::{Reading, relative_to_eye};
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::{Format, digest, hex};
use fp64_lab_results::{Cell, Picture, ProbeInfo, Sample, Target};

use super::judge::{Judge, finite};
use super::{Entry, Trial};

pub(super) const KIND: &str = "workload";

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

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        match self {
            Self::Zoom => ZOOM.emulated(flavor).map_err(NotCovered::Lacks),
            _ if !flavor.spec.control => Err(NotCovered::OutOfScope(
                "this form needs no emulation, so only the control runs it",
            )),
            Self::Perturbed => Ok(ZOOM.perturbed()),
            Self::RelativeToEye => Ok(relative_to_eye::job()),
        }
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let judge = Judge::new(flavor, target);
        let readings = match self {
            Self::Zoom => ZOOM.read_emulated(&judge.claim, flavor.spec.format, job, words),
            Self::Perturbed => ZOOM.read_perturbed(job, words),
            Self::RelativeToEye => relative_to_eye::read(job, words),
        };
        let picture =
            (*self != Self::RelativeToEye).then(|| Picture::new(WIDTH, &Zoom::picture(job, words)));
        if readings.is_empty() {
            let why = "not judged: the flavor claims too few bits for this depth";
            return vec![Cell { picture, ..judge.unjudged(self.name(), why) }];
        }
        let grades = readings.iter().map(|one| (one, one.passed(), one.relative_error()));
        let results =
            words.chunks(job.output_stride()).flat_map(|lane| &lane[..job.kernel.output_words]);
        let cell = judge.grade(self.name(), grades, results.copied(), |one| self.sample(one));
        vec![Cell { must_fail: flavor.spec.control && *self == Self::Zoom, picture, ..cell }]
    }
}
