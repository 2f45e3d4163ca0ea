use fp64_lab_cost::CostVerdict::{Ok, OverBudget, Slow};
use fp64_lab_cost::{
    Advice, Breakdown, Budget, Counts, FunctionShare, FxcLimit, LoopShare, Measurement, Remedy,
};
use fp64_lab_source::Location;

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

fn predicting(code: &str) -> Breakdown {
    let remedy = Remedy::Refusal { code: code.to_owned(), message: "predicted".to_owned() };
    let shade = FunctionShare {
        name: "shade2".to_owned(),
        copies: 1,
        own_size: 4,
        total: 4,
        inclusive: 4,
        declared: Some(Location { file: "a.wgsl".into(), line: 7, column: 4 }),
    };
    let advice = vec![Advice { remedy, location: None, after: None }];
    Breakdown { functions: vec![shade], advice, ..Breakdown::default() }
}

#[test]
fn a_predicted_refusal_that_fxc_compiles_is_dropped() {
    let compiled = Measurement::Compiled { seconds: 0.01, instructions: Some(9) };
    let limits = vec![FxcLimit::NoReturn];
    let (mut verdict, mut counts) =
        (OverBudget, Counts { fxc_limits: limits, ..Counts::default() });
    let mut breakdown = predicting("X3507");
    breakdown.overrule(&compiled, "");
    Budget::default().overrule(9, &mut verdict, &mut counts, compiled);
    assert!(verdict == Ok && !counts.is_refused() && breakdown.advice.is_empty());
    assert_eq!(counts.predicted_limits, [FxcLimit::NoReturn]);
}

#[test]
fn a_refusal_that_was_not_predicted_gets_its_function_and_its_cure() {
    let hlsl = "float other()\n{\n}\nfloat4 shade2_(float x)\n{\n    if (x > 0.0)\n    discard;\n}";
    let reason =
        "shader.hlsl(7,5-12): error X3507: Not all control paths return a value".to_owned();
    let refused = Measurement::Refused { compiler: "FXC".into(), reason };
    let advice = |predicted| {
        let mut breakdown = predicting(predicted);
        breakdown.overrule(&refused, hlsl);
        Vec::from_iter(breakdown.advice.iter().map(ToString::to_string))
    };
    assert_eq!(advice("X3507"), ["predicted"]);
    let due = format!(
        "a.wgsl:7: FXC stops with X3507 in `shade2`, at the HLSL `discard;`. To cure it, {}.",
        FxcLimit::NoReturn.cure()
    );
    assert_eq!(advice("X3511"), [due]);
}

#[test]
fn a_loop_that_fxc_kept_is_not_blamed() {
    let blamed = |instructions| {
        let share = LoopShare { total: 1_200, ..LoopShare::default() };
        let advice =
            Advice { remedy: Remedy::KeepLoop(share.clone()), location: None, after: None };
        let mut causes =
            Breakdown { loops: vec![share], advice: vec![advice], ..Breakdown::default() };
        causes.overrule(
            &Measurement::Compiled { seconds: 0.1, instructions: Some(instructions) },
            "",
        );
        causes.loops.len() + causes.advice.len()
    };
    assert_eq!([130, 900].map(blamed), [0, 2]);
}
