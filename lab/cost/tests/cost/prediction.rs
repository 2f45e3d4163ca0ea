use fp64_lab_cost::corpus::Origin;
use fp64_lab_cost::{Accuracy, Model, Sample};

fn stored() -> (String, Vec<Sample>) {
    let (timed_on, samples) =
        include_str!("../../calibration/samples.jsonl").split_once('\n').unwrap();
    let samples = samples.lines().map(|line| serde_json::from_str(line).unwrap());
    (serde_json::from_str(timed_on).unwrap(), samples.collect())
}

#[test]
fn the_built_in_model_is_the_fit_of_the_stored_samples() {
    let (timed_on, samples) = stored();
    assert_eq!(Model::fit(timed_on, &samples).unwrap(), *Model::built_in());
}

#[test]
fn held_out_timings_do_not_move_the_weights() {
    let (timed_on, mut samples) = stored();
    let mut chains = samples.iter().filter(|s| matches!(s.origin, Origin::TwoSums { .. }));
    assert!(chains.all(|sample| sample.held_out));
    samples.iter_mut().filter(|sample| sample.held_out).for_each(|sample| sample.seconds *= 100.0);
    let model = Model::fit(timed_on, &samples).unwrap();
    assert_eq!(model.weights, Model::built_in().weights);
    assert_eq!(model.held_out.within_2x, 0);
}

#[test]
fn scores_match_those_worked_by_hand() {
    let accuracy = Accuracy::of(&[(1.0, 1.0), (2.0, 9.0), (3.0, 1.5), (4.0, 10.0), (5.0, 11.0)]);
    // Two ranks are swapped, so Spearman's formula gives 1 - 6 * 2 / (5 * 24).
    let expected = Accuracy { shaders: 5, within_2x: 2, worst_factor: 4.5, rank_correlation: 0.9 };
    assert_eq!(accuracy, expected);
}
