use fp64_lab_cost::{
    Accuracy, Budget, Cost, CostVerdict, FxcCounts, Model, Outcome, Prediction, Run, Sample,
    Simulated,
};

fn stored() -> (String, Vec<Sample>) {
    let (timed_on, samples) =
        include_str!("../../calibration/samples.jsonl").split_once('\n').unwrap();
    let samples = samples.lines().map(|line| serde_json::from_str(line).unwrap());
    (serde_json::from_str(timed_on).unwrap(), samples.collect())
}

fn is_held_out(sample: &Sample) -> bool {
    ["cesium", "playcanvas"].contains(&&*sample.project)
}

fn share_within_2x(accuracy: Accuracy) -> f64 {
    assert!(accuracy.shaders >= 20, "{accuracy:?}");
    accuracy.within_2x as f64 / accuracy.shaders as f64
}

#[test]
fn the_built_in_model_is_the_fit_of_the_stored_samples() {
    let (timed_on, samples) = stored();
    let model = Model::fit(timed_on, &samples).unwrap();
    assert_eq!(model, *Model::built_in());
    assert!(share_within_2x(model.held_out) >= 0.9, "{:?}", model.held_out);
}

#[test]
fn each_project_is_predicted_by_the_others_and_no_slow_shader_of_it_is_ok() {
    let (_, samples) = stored();
    let unseen = Model::built_in().predict_unseen(&samples);
    let accuracy = Accuracy::of(unseen.iter().map(|(sample, time)| (*time, &sample.run)));
    assert!(share_within_2x(accuracy) >= 0.9, "{accuracy:?}");
    let slow = Vec::from_iter(unseen.iter().filter(|(sample, _)| sample.run.seconds > 5.0));
    assert!(slow.len() >= 3);
    for (sample, time) in slow {
        assert!(time.high > Budget::default().slow_fxc_seconds.0, "{}: {time:?}", sample.name);
    }
}

#[test]
fn no_sample_that_took_over_5_s_is_ok_even_with_no_limit_on_size() {
    let budget = Budget { slow_size: u64::MAX, max_size: u64::MAX, ..Budget::default() };
    let slow = Vec::from_iter(stored().1.into_iter().filter(|sample| sample.run.seconds > 5.0));
    assert!(slow.len() >= 20);
    for Sample { name, route, counts, .. } in slow {
        let simulated = Simulated { route, counts, ..Simulated::default() };
        let estimate = budget.estimate(&Cost::default(), Some(&simulated));
        assert_ne!(estimate.verdict, CostVerdict::Ok, "{name}");
    }
}

#[test]
fn held_out_timings_move_neither_the_weights_nor_the_range() {
    let (timed_on, mut samples) = stored();
    samples.iter_mut().filter(|it| is_held_out(it)).for_each(|it| it.run.seconds *= 100.0);
    let (model, built_in) = (Model::fit(timed_on, &samples).unwrap(), Model::built_in());
    assert_eq!((&model.weights, model.range), (&built_in.weights, built_in.range));
    assert_eq!(model.held_out.within_2x, 0);
}

#[test]
fn a_run_that_was_stopped_is_only_a_lower_bound() {
    let (timed_on, mut samples) = stored();
    samples.retain(|sample| ["generated", "bevy"].contains(&&*sample.project));
    let largest = samples.iter().max_by_key(|sample| sample.counts.live.scalars).unwrap().clone();
    let predicted = |samples: &[Sample]| {
        let model = Model::fit(timed_on.clone(), samples).unwrap();
        model.predict(largest.route, &largest.counts).seconds
    };
    let before = predicted(&samples);
    let with = |outcome, seconds| {
        let run = Run { outcome, seconds, ..largest.run.clone() };
        let sample = Sample { project: "generated".to_owned(), run, ..largest.clone() };
        predicted(&[samples.clone(), vec![sample; 100]].concat()) / before
    };
    assert!((with(Outcome::Stopped, before / 10.0) - 1.0).abs() < 0.1);
    assert!(with(Outcome::Compiled, before / 10.0) < 0.5);
    assert!(with(Outcome::Stopped, before * 10.0) > 2.0);
}

#[test]
fn more_code_is_never_predicted_to_be_quicker() {
    for Sample { name, route, counts, .. } in stored().1 {
        let predicted = |times| {
            let mut copies = FxcCounts::default();
            copies.add(&counts, times);
            Model::built_in().predict(route, &copies)
        };
        let times = [1, 2, 1000, u64::MAX].map(predicted);
        assert!(times.is_sorted_by_key(|time| time.seconds), "{name}");
        let is_sound = |it: &Prediction| it.low < it.seconds && it.seconds < it.high;
        assert!(times.iter().all(|time| is_sound(time) && time.high.is_finite()), "{name}");
    }
}

#[test]
fn scores_match_those_worked_by_hand() {
    let pair = |seconds: f64, outcome, measured| {
        let run = Run { digest: String::new(), outcome, seconds: measured, was_busy: false };
        (Prediction { seconds, low: seconds / 2.0, high: seconds * 2.3 }, run)
    };
    let compiled = [(1.0, 1.0), (2.0, 9.0), (3.0, 1.5), (4.0, 10.0), (7.0, 0.05)];
    let mut pairs = compiled.map(|(it, measured)| pair(it, Outcome::Compiled, measured)).to_vec();
    // Only the first of these is known to be a miss.
    pairs.extend([pair(5.0, Outcome::Stopped, 11.0), pair(99.0, Outcome::Stopped, 11.0)]);
    pairs.push(pair(1.0, Outcome::Refused, 50.0));
    let accuracy = Accuracy::of(pairs.iter().map(|(time, run)| (*time, run)));
    // Two ranks are swapped, so Spearman's formula gives 1 - 6 * 2 / (5 * 24).
    let (shaders, within_2x, in_range) = (5, 2, Some(3));
    let expected =
        Accuracy { shaders, within_2x, in_range, worst_factor: 4.5, rank_correlation: 0.9 };
    assert_eq!(accuracy, expected);
}

#[test]
fn a_time_beyond_all_waiting_is_written_with_an_exponent() {
    assert_eq!([409.0, 1.79e23].map(fp64_lab_cost::units::seconds), ["409 s", "1.8e23 s"]);
}
