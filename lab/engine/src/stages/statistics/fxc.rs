//! FXC's statistics, from the answers that gave the rows their verdicts.

use std::collections::{BTreeMap, HashMap};

use fp64_lab_results::{
    Clock, Compilation, CompilerKind, Measurement, Results, Statistic, Statistics, Subject, Tool,
};

use super::row::Row;

pub(super) fn rows(rows: &[Row], results: &Results) -> Vec<Statistics> {
    let version = results.cost_detail.fxc.clone().unwrap_or_default();
    let tool = Tool { compiler: CompilerKind::Fxc, gpu: None, version };
    let answers = results.cost_rows().filter_map(|row| {
        let subject = row.subject.cloned().unwrap_or_else(|| Subject::shader(row.name));
        Some(((subject, row.entry_point), row.counts.measured.as_ref()?))
    });
    let answers: HashMap<_, _> = answers.collect();
    let outcome = |row: &Row| match answers.get(&(row.entry.subject.clone(), row.label)) {
        Some(&&Measurement::Compiled { seconds, instructions: Some(slots) }) => {
            let counts = [(Statistic::Instructions, slots)].into();
            Compilation::Compiled { counts, others: BTreeMap::new(), seconds, clock: Clock::Cpu }
        }
        Some(Measurement::Refused { compiler, reason }) if *compiler == tool.version => {
            Compilation::Failed { reason: reason.clone() }
        }
        Some(&&Measurement::Stopped { seconds }) => {
            Compilation::TimedOut { limit_seconds: seconds as u64 }
        }
        Some(&&Measurement::TimedOut { limit_seconds }) => Compilation::TimedOut { limit_seconds },
        _ => Compilation::Skipped { reason: "its verdict did not come from FXC".to_owned() },
    };
    rows.iter().map(|row| row.with(tool.clone(), outcome(row))).collect()
}
