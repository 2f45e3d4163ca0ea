//! A Mandelbrot zoom whose pixels are 2^-34 apart, emulated and by perturbation in f32.
//!
//! A pixel is judged by its escape step and its last point, where the claimed error bounds leave
//! that step certain. The bounds follow the orbit in the complex modulus, as its derivative does.

use fp64_lab_kernel::Job;
use fp64_lab_probes::{Claim, Format, Op};
use rayon::prelude::*;

use crate::Flavor;
use crate::workloads::orbit::{Complex, Point, modulus, orbit};
use crate::workloads::zoom_kernels::{self, STEPS};
use crate::workloads::{Reading, UNIT_ROUNDOFF};

/// Pixels in a row.
pub const WIDTH: usize = 48;
const HEIGHT: usize = 32;
const SPACING: f64 = 1.0 / (1_u64 << 34) as f64;
/// A Misiurewicz point, where three spirals meet at every depth and orbits escape early.
const CENTRE: Complex = [-0.101_096_363_845_622_16, 0.956_286_510_809_141_5];
/// A high word may round up to 2 from this far below.
const ESCAPE_MARGIN: f64 = 4.0 * UNIT_ROUNDOFF;

/// Every pixel's exact orbit.
pub struct Zoom {
    centre: Vec<Point>,
    pixels: Vec<Vec<Point>>,
}

impl Default for Zoom {
    fn default() -> Self {
        let pixel = |index: usize| {
            let place = [
                (index % WIDTH) as f64 - (WIDTH / 2) as f64,
                (HEIGHT / 2) as f64 - (index / WIDTH) as f64,
            ];
            // On a grid that every format holds exactly.
            orbit(
                [0, 1].map(|part| ((CENTRE[part] / SPACING).round() + place[part]) * SPACING),
                STEPS,
            )
        };
        Self {
            centre: orbit(CENTRE, STEPS),
            pixels: (0..WIDTH * HEIGHT).into_par_iter().map(pixel).collect(),
        }
    }
}

/// A lane's output: its escape step, then two words for each part of its last point.
fn lanes<'a>(job: &Job, words: &'a [u32]) -> impl Iterator<Item = (usize, [[u32; 2]; 2])> + 'a {
    let lanes = words.chunks(job.output_stride()).take(WIDTH * HEIGHT);
    lanes.map(|lane| (lane[0] as usize, [[lane[1], lane[2]], [lane[3], lane[4]]]))
}

/// A bound on the last point's error when step `n` adds at most `added(n)`, and whether every
/// escape test on the way is then certain.
fn error_bound(points: &[Point], added: impl Fn(usize, f64) -> f64) -> (f64, bool) {
    let (mut error, mut size, mut is_certain) = (0.0, 0.0, true);
    for (step, point) in points.iter().enumerate() {
        error = (2.0 * size + error) * error + added(step, error);
        is_certain &= (point.reach() - 2.0).abs() > error + ESCAPE_MARGIN;
        size = modulus(point.near);
    }
    (error, is_certain)
}

impl Zoom {
    /// The job that iterates every pixel in a flavor, or the operation that the flavor lacks.
    pub fn emulated(&self, flavor: &Flavor) -> Result<Job, Op> {
        let encode = |points: &Vec<Point>| {
            points[0].near.map(|part| flavor.spec.format.encode(part)).concat()
        };
        Ok(Job::new(zoom_kernels::emulated(flavor)?, self.pixels.iter().map(encode)))
    }

    /// The job that iterates each pixel's distance from the centre's orbit, in plain `f32`.
    pub fn perturbed(&self) -> Job {
        let offset =
            |points: &Vec<Point>| self.offset(points, 0).map(|part| (part as f32).to_bits());
        Job::new(zoom_kernels::perturbed(&self.centre), self.pixels.iter().map(offset))
    }

    /// The point `c` of a lane.
    pub fn pixel(&self, lane: usize) -> [f64; 2] {
        self.pixels[lane][0].near
    }

    /// Each pixel's escape step, as either job gave it.
    pub fn picture(job: &Job, words: &[u32]) -> Vec<u8> {
        lanes(job, words).map(|(steps, _)| u8::try_from(steps).unwrap_or(0)).collect()
    }

    /// The pixels of [`Zoom::emulated`] that can be judged.
    pub fn read_emulated(
        &self,
        claim: &Claim,
        format: Format,
        job: &Job,
        words: &[u32],
    ) -> Vec<Reading> {
        let unit = [Op::Add, Op::Sub, Op::Mul]
            .map(|op| claim.relative_error(op))
            .into_iter()
            .fold(0.0, f64::max);
        // Each part takes at most three roundings of terms no larger than |z|² + |c|, with √2 for the
        // two parts and a little for the roundings of those roundings. Those terms bound the operands
        // of each sum as well as its result, so this holds for a claim that is relative to either.
        let added = |points: &[Point], step: usize, error: f64| {
            let size =
                step.checked_sub(1).map_or(0.0, |before| modulus(points[before].near)) + error;
            4.25 * unit * (size * size + modulus(points[0].near))
        };
        let distance = |points: &[Point], words: [[u32; 2]; 2]| {
            let Point { near, tail } = points[points.len() - 1];
            [0, 1].map(|part| format.decode(words[part]) - near[part] - tail[part])
        };
        self.read(job, words, added, distance)
    }

    /// The pixels of [`Zoom::perturbed`] that can be judged.
    pub fn read_perturbed(&self, job: &Job, words: &[u32]) -> Vec<Reading> {
        // 2Zd + d² + dc: the rounding of Z, of a product and of three sums, with √2 for two parts.
        let added = |points: &[Point], step: usize, error: f64| {
            let terms = step.checked_sub(1).map_or(0.0, |before| {
                let offset = modulus(self.offset(points, before)) + error;
                (2.0 * modulus(self.centre[before].near) + offset) * offset
            });
            7.1 * UNIT_ROUNDOFF * (terms + modulus(self.offset(points, 0)))
        };
        let distance = |points: &[Point], words: [[u32; 2]; 2]| {
            let exact = self.offset(points, points.len() - 1);
            [0, 1].map(|part| f64::from(f32::from_bits(words[part][0])) - exact[part])
        };
        self.read(job, words, added, distance)
    }

    /// How far a pixel's orbit is from the centre's at one step.
    fn offset(&self, points: &[Point], step: usize) -> Complex {
        let (own, centre) = (points[step], self.centre[step]);
        [0, 1]
            .map(|part| (own.near[part] - centre.near[part]) + (own.tail[part] - centre.tail[part]))
    }

    fn read(
        &self,
        job: &Job,
        words: &[u32],
        added: impl Fn(&[Point], usize, f64) -> f64,
        distance: impl Fn(&[Point], [[u32; 2]; 2]) -> Complex,
    ) -> Vec<Reading> {
        let read_one = |(lane, ((steps, last), points)): (usize, (_, &Vec<Point>))| {
            let (tolerance, is_certain) =
                error_bound(points, |step, error| added(points, step, error));
            let slope = points[..points.len() - 1]
                .iter()
                .fold(1.0, |slope, z| 2.0 * modulus(z.near) * slope + 1.0);
            // An orbit that escapes at another step is wrong by about the width of the square.
            let error = if steps == points.len() {
                modulus(distance(points, last))
            } else {
                2.0 + tolerance
            };
            let (expected, value) = (points.len() as f64, steps as f64);
            is_certain.then_some(Reading { lane, expected, value, error, tolerance, scale: slope })
        };
        lanes(job, words).zip(&self.pixels).enumerate().filter_map(read_one).collect()
    }
}
