//! A planet-scale projection with no emulated arithmetic: the eye is subtracted word by word, and
//! the small offset that is left is scaled in `f32`.

use fp64_lab_kernel::{Job, Kernel};
use fp64_lab_probes::Format;

use crate::workloads::{Reading, UNIT_ROUNDOFF};

const CASES: usize = 1024;
/// Half the length of the equator in Web Mercator metres.
const HALF_WORLD: f64 = 20_037_508.342_789_244;
/// The view is 2,048 pixels and 75 metres wide, as at zoom level 22.
const PIXELS_PER_METRE: f32 = 26.791;
const HALF_VIEW_METRES: f64 = 38.0;

const BODY: &str = "
    let point = bitcast<vec2f>(lab_in0.xy);
    let eye = bitcast<vec2f>(lab_in0.zw);
    let offset = (point.x - eye.x) + (point.y - eye.y);
    lab_out0.x = bitcast<u32>(offset * bitcast<f32>(lab_in1.x));
";

/// A case's point and eye along one axis, as pairs.
pub fn case(lane: usize) -> [[u32; 2]; 2] {
    // Multiples of irrational numbers spread evenly from -1 to 1, the same on every system.
    let spread = |step: f64| 2.0 * ((lane + 1) as f64 * step).fract() - 1.0;
    let eye = HALF_WORLD * spread(std::f64::consts::SQRT_2);
    [eye + HALF_VIEW_METRES * spread(std::f64::consts::PI), eye]
        .map(|metres| Format::DoubleSingle.encode(metres))
}

/// The job that projects every case.
pub fn job() -> Job {
    let kernel =
        Kernel { body: BODY.to_owned(), input_words: 5, output_words: 1, ..Kernel::over("") };
    Job::new(
        kernel,
        (0..CASES).map(|lane| [case(lane).as_flattened(), &[PIXELS_PER_METRE.to_bits()]].concat()),
    )
}

/// Each case beside its exact pixel position.
pub fn read(job: &Job, words: &[u32]) -> Vec<Reading> {
    let zoom = f64::from(PIXELS_PER_METRE);
    let read_one = |lane: usize| {
        let [point, eye] = case(lane).map(|pair| pair.map(|word| f64::from(f32::from_bits(word))));
        let (high, low) = (point[0] - eye[0], point[1] - eye[1]);
        let expected = (high + low) * zoom;
        let value = f64::from(f32::from_bits(words[lane * job.output_stride()]));
        // One rounding of each difference, of their sum and of the product, in any order.
        let tolerance = 3.001 * UNIT_ROUNDOFF * (high.abs() + low.abs()) * zoom;
        Reading {
            lane,
            expected,
            value,
            error: (value - expected).abs(),
            tolerance,
            scale: point[0].abs() * zoom,
        }
    };
    (0..CASES).map(read_one).collect()
}
