use fp64_lab_cost::CostVerdict::{Ok, OverBudget, Slow};
use fp64_lab_cost::{Budget, Counts, Measurement};

#[test]
fn a_measurement_overrules_the_prediction_both_ways() {
    let compiled = |seconds, size| Measurement::Compiled { seconds, instructions: Some(size) };
    let stopped = |limit_seconds| Measurement::TimedOut { limit_seconds };
    let refused = Measurement::Refused { compiler: "FXC".into(), reason: "X3507".into() };
    for (size, predicted, measurement, due) in [
        (100, Ok, refused, OverBudget),
        (100, Ok, compiled(12.0, 100), OverBudget),
        (100, Ok, compiled(2.0, 100), Slow),
        (100, Ok, compiled(0.1, 9_000), Ok),
        (100, Ok, stopped(10), OverBudget),
        (100, Ok, stopped(2), OverBudget),
        (100, Ok, Measurement::Stopped { seconds: 10.0 }, OverBudget),
        (100, OverBudget, stopped(2), OverBudget),
        (100, OverBudget, compiled(0.01, 100), Ok),
        (9_000, OverBudget, compiled(0.01, 100), Ok),
        (9_000, OverBudget, compiled(0.5, 8_000), OverBudget),
    ] {
        let (mut verdict, mut counts) = (predicted, Counts::default());
        Budget::default().overrule(size, &mut verdict, &mut counts, measurement.clone());
        assert_eq!((verdict, counts.predicted_verdict), (due, Some(predicted)), "{measurement:?}");
    }
}
