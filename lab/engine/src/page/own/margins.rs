//! How far each result of a call may be from strict evaluation before its answer counts as lost.

use fp64_lab_audit::Witness;

use super::calls::{Number, Output};

/// Times the furthest that nudged rounding moved a result.
const SAFETY: f64 = 4.0;
/// A result that keeps this share of itself right has lost no answer: 12 of its 24 bits.
const KEPT: f64 = 1.0 / 4096.0;
/// The same where a device may compute in 16 bits.
const KEPT_COARSELY: f64 = 1.0 / 256.0;
/// The same for the sum of a high and a low word: 36 of its 48 bits.
const KEPT_AS_PAIR: f64 = KEPT / (1 << 24) as f64;
/// A result that happens to be near zero is also measured against this share of its usual size.
const OF_USUAL: f64 = 1.0 / 64.0;
/// The share of a result that the audit predicts harm to, which a device must get right.
const KEPT_UNDER_HARM: f64 = 1.0 / 256.0;
/// A margin of more than this share of a result would let nearly any answer pass.
const TELLING: f64 = 1.0 / 16.0;
/// A margin that any finite `f32` is within.
const ANY_FINITE: f64 = 1e39;

/// One job's output words for each call: under strict evaluation, and with each variant of rounding.
pub(super) struct Evaluated {
    pub right: Vec<Vec<u32>>,
    pub nudged: Vec<Vec<Vec<u32>>>,
}

/// How far one result may move, and whether that is narrow enough to tell anything.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    pub width: Option<f64>,
    pub is_telling: bool,
}

/// An output for each two floats that are a high and a low word in nearly every call.
pub(super) fn pairs(scalars: &[Output], calls: &[&Vec<u32>]) -> Vec<Output> {
    let pair = |two: &[Output]| {
        let [high, low] = two else { return None };
        let is_low = |call: &&&Vec<u32>| {
            low.value(call).abs() <= high.value(call).abs() * f64::from(f32::EPSILON)
        };
        let low_words = calls.iter().filter(is_low);
        let not_zero = low_words.clone().filter(|call| low.value(call) != 0.0).count();
        let is_pair = two.iter().all(|one| one.number == Number::Float)
            && low_words.count() * 10 >= calls.len() * 9
            && not_zero * 8 > calls.len();
        is_pair.then(|| Output {
            name: format!("{} + {}", high.name, low.name),
            number: Number::Float,
            words: [&high.words[..], &low.words].concat(),
        })
    };
    scalars.windows(2).filter_map(pair).collect()
}

impl Evaluated {
    /// An output's margin in each call, where nothing but rounding is to be excused.
    pub fn margins(&self, output: &Output, is_coarse: bool) -> Vec<Margin> {
        let values = Vec::from_iter(self.right.iter().map(|call| output.value(call)));
        let mut sizes = Vec::from_iter(values.iter().filter(|x| x.is_finite()).map(|x| x.abs()));
        sizes.sort_by(f64::total_cmp);
        let usual = sizes.get(sizes.len() / 2).copied().unwrap_or_default();
        let kept = match (output.number, output.words.len()) {
            (Number::Float, _) if is_coarse => KEPT_COARSELY,
            (Number::Float, 1) => KEPT,
            (Number::Float, _) => KEPT_AS_PAIR,
            _ => 0.0,
        };
        let margin = |(call, right): (usize, &f64)| {
            let moves =
                self.nudged.iter().map(|variant| (output.value(&variant[call]) - right).abs());
            // A NaN is the greatest in this order, and leaves the result open.
            let moved = moves.max_by(f64::total_cmp).unwrap_or_default();
            let flushed = f64::from(f32::MIN_POSITIVE);
            let width = SAFETY * moved + kept * right.abs().max(usual * OF_USUAL) + flushed;
            let width = (width.is_finite() && right.is_finite()).then(|| brief(width));
            let most = (right.abs().max(usual) * TELLING).max(2.0 * flushed);
            Margin { width, is_telling: width.is_some_and(|width| width <= most) }
        };
        values.iter().enumerate().map(margin).collect()
    }

    /// Narrows the margins of the outputs that a witness says are harmed, in its own job.
    ///
    /// Rounding excuses too much there: to it, an error term is all noise, and so is a hash of a sine.
    /// Gives false if the first call does not have the results that the audit saw.
    pub fn hold_to(
        &mut self,
        witness: &Witness,
        scalars: &[Output],
        margins: &mut [Vec<Margin>],
    ) -> bool {
        let mut is_found = false;
        for (place, [right, wrong]) in harmed(witness) {
            let value = |at: usize| Some(scalars.get(at)?.value(&self.right[0]));
            let has_it = |at: &usize| {
                value(*at).is_some_and(|own| own == right || (own.is_nan() && right.is_nan()))
            };
            // The audit has an entry point's results in another order.
            let places = if has_it(&place) { place..place + 1 } else { 0..scalars.len() };
            let mut places = Vec::from_iter(places.filter(has_it));
            // Outside a built-in's domain even strict evaluation gives a NaN. The audit has what was meant.
            let is_meant = places.is_empty()
                && wrong.is_nan()
                && right.is_finite()
                && value(place).is_some_and(f64::is_nan);
            if is_meant {
                self.right[0][scalars[place].words[0]] = (right as f32).to_bits();
                places.push(place);
            }
            let gap = Some((wrong - right).abs()).filter(|gap| gap.is_finite());
            for at in places {
                is_found = true;
                for (call, margin) in margins[at].iter_mut().enumerate() {
                    let value = scalars[at].value(&self.right[call]);
                    let size =
                        [value, right].map(f64::abs).into_iter().chain(gap).fold(0.0, f64::max);
                    let width = match (call, gap) {
                        (0, _) if !value.is_finite() => 0.0,
                        _ if !value.is_finite() => continue,
                        (0, Some(gap)) => (size * KEPT_UNDER_HARM).min(gap / 4.0),
                        (0, None) if !is_meant => size * KEPT_UNDER_HARM,
                        (_, Some(_)) => size * KEPT_UNDER_HARM,
                        // The harm is a result that is not finite.
                        (_, None) => ANY_FINITE,
                    };
                    let width = margin.width.map_or(width, |own| own.min(width));
                    *margin = Margin { width: Some(brief(width)), is_telling: true };
                }
            }
        }
        is_found
    }
}

/// The place, the right value and the wrong one of each result that a witness harms the most.
fn harmed(Witness { right, wrong, .. }: &Witness) -> Vec<(usize, [f64; 2])> {
    let share =
        |[right, wrong]: [f64; 2]| match right == wrong || (right.is_nan() && wrong.is_nan()) {
            true => 0.0,
            false => ((wrong - right) / right).abs().min(1.0),
        };
    let all = right.iter().zip(wrong).map(|(right, wrong)| [*right, *wrong]).enumerate();
    let worst = all.clone().map(|(_, both)| share(both)).fold(0.0, f64::max);
    all.filter(|(_, both)| worst > 0.0 && share(*both) * 4.0 >= worst).collect()
}

/// A margin to three digits, which keeps the page small.
fn brief(width: f64) -> f64 {
    format!("{width:.2e}").parse().unwrap_or(width)
}
