//! Times each flavor's operations on each adapter, and checks what they computed.

mod devices;
mod row;

use anyhow::Result;
use fp64_lab_advice::{Chain, Operation, Rule};
use fp64_lab_flavors::Flavor;
use fp64_lab_results::{Target, Verdict};
use serde::Serialize;
use strum::VariantArray;

use self::devices::Device;
pub use self::row::{Figures, Row, repeated};
use crate::knowledge::{knowledge, query};
use crate::lab::Lab;
use crate::progress::Progress;
use crate::selection::Selection;

/// Distinct sets of operands. A device runs as many copies of them as keep it busy.
const CASES: usize = 4096;

/// What a benchmark found.
#[derive(Serialize)]
pub struct Timings {
    /// A table for each adapter.
    pub devices: Vec<Table>,
    /// A flavor that claims to be immune computed a wrong result.
    #[serde(skip)]
    pub breaks_a_claim: bool,
}

/// One device's rows.
#[derive(Serialize)]
pub struct Table {
    /// The device.
    pub target: Target,
    /// The advice for it, given these rows too.
    pub recommended: Rule,
    /// Each operation of each flavor.
    pub rows: Vec<Row>,
}

/// Times `ops`, or every operation if there are none, `repeat` times each.
pub fn run(lab: &Lab, selection: &Selection, ops: &[Operation], repeat: u32) -> Result<Timings> {
    let flavors = lab.flavors_and_controls(selection)?;
    flavors.iter().try_for_each(|flavor| flavor.resources().map(drop))?;
    let devices = devices::find(lab, selection)?;
    let mut knowledge = knowledge(lab, selection, &[])?;
    let mut tables = measure(lab, &devices, &flavors, ops, repeat)?;

    let is_wrong = |row: &&Row| matches!(row.verdict, Verdict::Fail | Verdict::Error);
    for Table { target, rows, .. } in &tables {
        for row in rows.iter().filter(is_wrong) {
            let probe = format!("bench {}", row.op);
            knowledge.observations.add(target, &row.flavor, [(&*probe, row.verdict, None)]);
        }
    }
    let decision = knowledge.decide();
    for table in &mut tables {
        table.recommended = decision.rule(&query(&table.target).situation());
    }

    let is_immune = |name: &str| flavors.iter().any(|one| one.name == name && one.spec.immune);
    let mut rows = tables.iter().flat_map(|table| &table.rows);
    let breaks_a_claim =
        rows.any(|row| row.verdict == Verdict::Fail && !row.is_expected && is_immune(&row.flavor));
    Ok(Timings { devices: tables, breaks_a_claim })
}

/// Times one kernel at a time, so that none slows another.
fn measure(
    lab: &Lab,
    devices: &[Device],
    flavors: &[Flavor],
    ops: &[Operation],
    repeat: u32,
) -> Result<Vec<Table>> {
    let chosen = Operation::VARIANTS.iter().filter(|op| ops.is_empty() || ops.contains(op));
    let chains: Vec<Chain> = chosen.map(|op| Chain::new(*op, CASES)).collect::<Result<_, _>>()?;
    // Most libraries have no functions, and get no row for one unless it is asked for.
    let is_listed = |(chain, flavor): &(&Chain, &Flavor)| {
        !ops.is_empty()
            || Operation::ARITHMETIC.contains(&chain.operation)
            || chain.is_within(flavor)
    };
    let all = chains.iter().flat_map(|chain| flavors.iter().map(move |flavor| (chain, flavor)));
    let work = Vec::from_iter(all.filter(is_listed));
    let progress = Progress::new("timing", devices.len() * work.len());
    let table = |device: &Device| {
        let mut rows = Vec::new();
        for (chain, flavor) in &work {
            rows.push(Row::measure(lab, device, flavor, chain, repeat));
            progress.advance(1, &format!("{} {}", flavor.name, chain.operation));
        }
        Table { target: device.target.clone(), recommended: Rule::default(), rows }
    };
    Ok(devices.iter().map(table).collect())
}
