//! `fp64-lab bench`.

use anyhow::{Result, bail};
use fp64_lab_advice::Operation;
use fp64_lab_device::Clock;
use fp64_lab_engine::bench::{self, Row, Table};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::terminal;
use fp64_lab_results::Target;

use super::{Status, recommend};
use crate::options::one_of;
use crate::output;

/// Time each flavor's operations on each adapter, and check what they computed
#[derive(clap::Args)]
#[command(after_help = "Exits 1 if a flavor that claims to be immune is wrong.

Examples:
  fp64-lab bench
  fp64-lab bench --flavor fenced --flavor integer --op mul-add --runner vulkan --format json")]
pub struct Args {
    /// Only this operation: add, mul, div, sqrt, mul-add, a function such as exp, or the projection mercator or perspective; may be repeated
    #[arg(long = "op", value_name = "NAME", value_parser = one_of::<Operation>("operation"))]
    ops: Vec<Operation>,
    /// Timed runs of each kernel
    #[arg(long, value_name = "N", default_value_t = 7)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100))]
    repeat: u32,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let timings = bench::run(lab, selection, &self.ops, self.repeat)?;
        let tables = || timings.devices.iter();
        output::answer(&timings, || tables().map(text).collect::<Vec<_>>().join("\n"))?;
        if tables().flat_map(|table| &table.rows).all(|row| row.figures.is_none()) {
            bail!("nothing was timed");
        }
        Ok(Status::findings_if(timings.breaks_a_claim))
    }
}

fn text(timed: &Table) -> String {
    let Target { runner, device, driver, .. } = &timed.target;
    let [device, driver] = [device, driver].map(|text| text.as_deref().unwrap_or("unknown"));
    let title = format!("{runner}: {device}, {driver} ({})", timed.target.evidence_label());
    let header = ["op", "flavor", "time", "spread", "bits", "error", "verdict"];
    let table = terminal::table(header, timed.rows.iter().map(|row| line(timed, row)));
    let clocks = timed.rows.iter().filter_map(|row| Some(row.figures.as_ref()?.clock));
    let clock = match clocks.clone().filter(|clock| *clock == Clock::WallTime).count() {
        0 => "from GPU timestamps",
        wall if wall == clocks.count() => "in wall time, since the adapter has no timestamps",
        _ => "partly in wall time, since the adapter's timestamps are erratic",
    };
    format!(
        "{}\n{table}Times are for one operation with the whole device busy, {clock}.\n* {}\n",
        terminal::plain(&title),
        recommend::headline(&timed.recommended)
    )
}

fn line(timed: &Table, row: &Row) -> Vec<String> {
    let is_recommended = timed.recommended.flavor.as_ref() == Some(&row.flavor);
    let mark = if is_recommended { " *" } else { "" };
    let figures = row.figures.as_ref().map(|figures| {
        let error = match figures.error_u2 {
            ..1e3 => format!("{:.2}u²", figures.error_u2),
            _ => format!("{:.0e}u²", figures.error_u2),
        };
        let spread = format!("{:.0}%", 100.0 * figures.speed.spread);
        [figures.speed.to_string(), spread, format!("{:.1}", figures.bits), error]
    });
    let verdict = match &row.message {
        Some(why) => format!("{}: {why:.100}", row.verdict),
        None => row.verdict.to_string(),
    };
    let names = [row.op.to_string(), format!("{}{mark}", row.flavor)];
    names.into_iter().chain(figures.unwrap_or_default()).chain([verdict]).collect()
}
