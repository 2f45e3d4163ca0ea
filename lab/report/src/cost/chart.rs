//! Growth with depth on a logarithmic scale, with the budget drawn on it.

use serde::Serialize;

use super::blocks::lines;
use crate::terminal::plain;

/// The text chart's width in characters, less its names.
const COLUMNS: usize = 72;
/// More powers of ten than this do not all get a label.
const MOST_TICKS: usize = 7;

/// A value's place on the scale.
#[derive(Serialize)]
struct Mark {
    /// From 0 at the scale's foot to 1 at its top.
    at: f64,
    label: String,
}

#[derive(Serialize)]
struct Series {
    name: String,
    /// One for each depth, from 1.
    points: Vec<Mark>,
}

/// Everything that drawing needs.
#[derive(Serialize)]
pub(super) struct Chart {
    title: String,
    depths: usize,
    ticks: Vec<Mark>,
    slow: Mark,
    most: Mark,
    series: Vec<Series>,
}

impl Chart {
    /// A chart of each name's values at depths from 1, if there are any.
    pub fn new(
        title: &str,
        label: fn(f64) -> String,
        [slow, most]: [f64; 2],
        series: Vec<(&str, Vec<f64>)>,
    ) -> Option<Self> {
        let depths = series.iter().map(|(_, values)| values.len()).max().filter(|n| *n > 0)?;
        let values = series.iter().flat_map(|(_, values)| values).chain([&slow, &most]);
        let powers = values.filter(|value| **value > 0.0).map(|value| value.log10());
        let foot = powers.clone().reduce(f64::min)?.floor();
        let top = powers.reduce(f64::max)?.floor() + 1.0;
        let mark = |value: f64, name: &str| Mark {
            at: ((value.log10() - foot) / (top - foot)).max(0.0),
            label: format!("{name}{}", label(value)),
        };
        let ticks =
            (foot as i32..=top as i32).step_by(((top - foot) as usize).div_ceil(MOST_TICKS));
        let plot = |(name, values): (&str, Vec<f64>)| Series {
            name: name.to_owned(),
            points: values.into_iter().map(|value| mark(value, "")).collect(),
        };
        Some(Self {
            title: title.to_owned(),
            depths,
            ticks: ticks.map(|power| mark(10_f64.powi(power), "")).collect(),
            slow: mark(slow, "slow: "),
            most: mark(most, "budget: "),
            series: series.into_iter().map(plot).collect(),
        })
    }

    /// A line for each series, on which each depth's number stands at its value.
    pub fn text(&self) -> String {
        let names: Vec<String> = self.series.iter().map(|series| plain(&series.name)).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let mut axis = Line::default();
        self.ticks.iter().for_each(|tick| axis.write(tick, &tick.label));
        let caption = format!(
            "{}. Numbers are depths; `:` is {} and `|` is {}.",
            self.title,
            self.slow.label.replace(':', ","),
            self.most.label.replace("budget:", "the budget,"),
        );
        let mut out = format!("{}{:width$}  {}\n", lines("", &caption), "", axis.0);
        for (name, series) in names.iter().zip(&self.series) {
            let depths = (1..).zip(&series.points).map(|(depth, at)| (at, format!("{depth}")));
            let limits = [(&self.slow, ":".to_owned()), (&self.most, "|".to_owned())];
            let mut marks: Vec<_> = depths.chain(limits).collect();
            marks.sort_by(|(a, _), (b, _)| a.at.total_cmp(&b.at));
            let mut line = Line::default();
            marks.iter().for_each(|(mark, text)| line.write(mark, text));
            out += &format!("{name:width$}  {}\n", line.0);
        }
        out
    }
}

#[derive(Default)]
struct Line(String);

impl Line {
    /// Writes `text` at its mark, or just after what is in its way, so that the order stays true.
    fn write(&mut self, mark: &Mark, text: &str) {
        let column = (mark.at * COLUMNS as f64).round() as usize;
        let is_digit = |c: char| c.is_ascii_digit();
        let would_merge = self.0.ends_with(is_digit) && text.starts_with(is_digit);
        let gap = column.saturating_sub(self.0.len()).max(would_merge.into());
        self.0 += &format!("{:gap$}{text}", "");
    }
}
