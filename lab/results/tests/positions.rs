//! Which changes of a vertex's position count, and for how many pixels.

#![cfg(test)]

use fp64_lab_kernel::UNWRITTEN;
use fp64_lab_results::{Effect, Movement, Positions};

const MIDDLE: [f32; 4] = [0.0, 0.0, 0.5, 1.0];
const DIAGONAL: f64 = 500.0;

fn positions(right: [f32; 4], near: f64) -> Positions {
    Positions { viewport: [400.0, 300.0], near, right: vec![right.map(f32::to_bits)] }
}

fn judged(right: [f32; 4], got: [f32; 4]) -> Option<(Effect, f64)> {
    let movements = positions(right, 0.0).movements(&[got.map(f32::to_bits)]).unwrap();
    Movement::worst(&movements).map(|worst| (worst.effect, worst.pixels))
}

#[test]
fn a_move_is_measured_after_the_division_by_w_with_each_side_at_its_own_scale() {
    assert_eq!(judged(MIDDLE, [0.0, 0.0, 1.0, 2.0]), Some((Effect::Moves, 0.0)));
    assert_eq!(judged(MIDDLE, [1.0, 0.0, 1.0, 2.0]), Some((Effect::Moves, 100.0)));
    assert_eq!(judged(MIDDLE, [0.0, 1.0, 1.0, 2.0]), Some((Effect::Moves, 75.0)));
}

#[test]
fn a_vertex_counts_if_it_is_in_view_in_either_place() {
    let outside = [2.0, 0.0, 0.5, 1.0];
    assert_eq!(judged(MIDDLE, outside), Some((Effect::Moves, 400.0)));
    assert_eq!(judged(outside, MIDDLE), Some((Effect::Moves, 400.0)));
    assert_eq!(judged(outside, [9.0, 0.0, 0.5, 1.0]), None);
    assert_eq!(judged([0.0, 0.0, 0.5, -1.0], [0.5, 0.0, 0.5, -1.0]), None);
}

#[test]
fn a_vertex_that_vanishes_appears_or_is_not_finite_counts_as_the_diagonal() {
    let nan = [f32::NAN, 0.0, 0.5, 1.0];
    for gone in [[0.0, 0.0, 0.5, -1.0], [0.0, 0.0, 1.5, 1.0], [0.0, 0.0, -0.5, 1.0], [0.0; 4]] {
        assert_eq!(judged(MIDDLE, gone), Some((Effect::Vanishes, DIAGONAL)));
        assert_eq!(judged(gone, MIDDLE), Some((Effect::Appears, DIAGONAL)));
    }
    assert_eq!(judged([2.0, 0.0, 0.5, 1.0], nan), Some((Effect::NotANumber, DIAGONAL)));
    assert_eq!(
        judged(MIDDLE, [0.0, 0.0, 0.5, f32::INFINITY]),
        Some((Effect::NotANumber, DIAGONAL))
    );
    assert_eq!(judged(nan, MIDDLE), Some((Effect::Appears, DIAGONAL)));
    assert_eq!(judged(nan, nan), None);
}

#[test]
fn rounding_across_the_far_plane_is_no_effect_and_webgl_has_negative_depths() {
    let [on, past] = [1.0, 1f32.next_up()].map(|depth| [0.0, 0.0, depth, 1.0]);
    assert_eq!(judged(on, past), Some((Effect::Moves, 0.0)));
    let near = [0.0, 0.0, -0.5, 1f32];
    assert_eq!(positions(near, -1.0).pixel(near.map(f32::to_bits)), Some([200.0, 150.0]));
}

#[test]
fn an_answer_that_is_short_or_unwritten_is_no_answer() {
    assert_eq!(positions(MIDDLE, 0.0).movements(&[]), None);
    assert_eq!(positions(MIDDLE, 0.0).movements(&[[UNWRITTEN; 4]]), None);
}

#[test]
fn a_line_that_crosses_the_view_counts_though_both_its_ends_are_outside() {
    let line = |xs: [f32; 2], y: f32| xs.map(|x| [x, y, 0.5, 1.0].map(f32::to_bits));
    let furthest = |xs, y| {
        let positions = Positions { right: line(xs, 0.0).into(), ..positions(MIDDLE, 0.0) };
        Movement::worst(&positions.movements(&line(xs, y)).unwrap()).map(|x| x.pixels.round())
    };
    assert_eq!(furthest([-3.0, 3.0], 0.5), Some(75.0));
    assert_eq!(furthest([2.0, 3.0], 0.5), None);
    assert_eq!(furthest([-1e6, 1e6], 0.125), Some(0.0));

    let positions = Positions { right: line([-3.0, 3.0], 0.0).into(), ..positions(MIDDLE, 0.0) };
    let longer = positions.movements(&line([-3.0, 5.0], 0.0)).unwrap();
    assert_eq!(Movement::worst(&longer).unwrap().pixels, 0.0);
}
