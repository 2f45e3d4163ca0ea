//! `fp64-lab bench`.

mod devices;
mod row;

use anyhow::{Result, bail};
use fp64_lab_device::Clock;
use fp64_lab_flavors::Flavor;
use fp64_lab_report::advice::{Chain, Operation, Query, Rule};
use fp64_lab_report::terminal;
use fp64_lab_results::{Target, Verdict};
use serde::Serialize;
use serde_json::json;
use strum::VariantArray;

use self::devices::Device;
use self::row::Row;
pub use self::row::repeated;
use super::{Status, recommend};
use crate::options::one_of;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::progress::Progress;

/// Distinct sets of operands. A device runs as many copies of them as keep it busy.
const CASES: usize = 4096;

/// Time each flavor's operations on each adapter, and check what they computed
#[derive(clap::Args)]
#[command(after_help = "Exits 1 if a flavor that claims to be immune is wrong.

Examples:
  fp64-lab bench
  fp64-lab bench --flavor fenced --flavor integer --op mul-add --runner vulkan --format json")]
pub struct Args {
    /// Only this operation: add, mul, div, sqrt or mul-add; may be repeated
    #[arg(long = "op", value_name = "NAME", value_parser = one_of::<Operation>("operation"))]
    ops: Vec<Operation>,
    /// Timed runs of each kernel
    #[arg(long, value_name = "N", default_value_t = 7)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100))]
    repeat: u32,
}

/// One device's rows.
#[derive(Serialize)]
struct Table {
    target: Target,
    recommended: Rule,
    rows: Vec<Row>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        if lab.options.shard.is_some() {
            bail!("times from different machines do not compare, so bench has no shards");
        }
        let flavors = lab.flavors_and_controls()?;
        flavors.iter().try_for_each(|flavor| flavor.resources().map(drop))?;
        let devices = devices::find(lab)?;
        let mut knowledge = recommend::knowledge(lab, &[])?;
        let mut tables = self.measure(lab, &devices, &flavors)?;

        let is_wrong = |row: &&Row| matches!(row.verdict, Verdict::Fail | Verdict::Error);
        for Table { target, rows, .. } in &tables {
            for row in rows.iter().filter(is_wrong) {
                let probe = format!("bench {}", row.op);
                knowledge.observations.add(target, &row.flavor, [(&*probe, row.verdict, None)]);
            }
        }
        let decision = knowledge.decide();
        for table in &mut tables {
            table.recommended = decision.rule(&Query::of(&table.target).situation());
        }
        let text = || tables.iter().map(Table::text).collect::<Vec<_>>().join("\n");
        output::answer(&json!({ "devices": tables }), text)?;

        let mut rows = tables.iter().flat_map(|table| &table.rows);
        if rows.clone().all(|row| row.figures.is_none()) {
            bail!("nothing was timed");
        }
        let is_immune = |name: &str| flavors.iter().any(|one| one.name == name && one.spec.immune);
        let broken = rows.any(|row| row.verdict == Verdict::Fail && is_immune(&row.flavor));
        Ok(if broken { Status::Findings } else { Status::AsExpected })
    }

    /// Times one kernel at a time, so that none slows another.
    fn measure(&self, lab: &Lab, devices: &[Device], flavors: &[Flavor]) -> Result<Vec<Table>> {
        let ops =
            Operation::VARIANTS.iter().filter(|op| self.ops.is_empty() || self.ops.contains(op));
        let chains: Vec<Chain> = ops.map(|op| Chain::new(*op, CASES)).collect::<Result<_, _>>()?;
        let progress = Progress::new("timing", devices.len() * flavors.len() * chains.len());
        let table = |device: &Device| {
            let mut rows = Vec::new();
            for chain in &chains {
                for flavor in flavors {
                    rows.push(Row::measure(lab, device, flavor, chain, self.repeat));
                    progress.advance(1, &format!("{} {}", flavor.name, chain.operation));
                }
            }
            Table { target: device.target.clone(), recommended: Rule::default(), rows }
        };
        Ok(devices.iter().map(table).collect())
    }
}

impl Table {
    fn text(&self) -> String {
        let Target { runner, device, driver, .. } = &self.target;
        let [device, driver] = [device, driver].map(|text| text.as_deref().unwrap_or("unknown"));
        let title = format!("{runner}: {device}, {driver} ({})", self.target.evidence_label());
        let header = ["op", "flavor", "time", "spread", "bits", "error", "verdict"];
        let table = terminal::table(header, self.rows.iter().map(|row| self.line(row)));
        let clocks = self.rows.iter().filter_map(|row| Some(row.figures.as_ref()?.clock));
        let clock = match clocks.clone().filter(|clock| *clock == Clock::WallTime).count() {
            0 => "from GPU timestamps",
            wall if wall == clocks.count() => "in wall time, since the adapter has no timestamps",
            _ => "partly in wall time, since the adapter's timestamps are erratic",
        };
        format!(
            "{}\n{table}Times are for one operation with the whole device busy, {clock}.\n* {}\n",
            terminal::plain(&title),
            recommend::headline(&self.recommended)
        )
    }

    fn line(&self, row: &Row) -> Vec<String> {
        let is_recommended = self.recommended.flavor.as_ref() == Some(&row.flavor);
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
}
