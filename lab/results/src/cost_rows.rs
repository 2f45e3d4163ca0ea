//! One view of the costs of flavors, of the configuration's shaders and of files.

use fp64_lab_kernel::Backend;

use crate::{Breakdown, CostVerdict, Counts, Estimate, Measurement, Results, Subject};

/// What one operation, entry point or function costs on one back end.
#[derive(Clone, Copy, Debug)]
pub struct CostRow<'a> {
    /// The flavor or the shader. A file has none.
    pub subject: Option<&'a Subject>,
    /// The name of that, or the file's path.
    pub name: &'a str,
    /// The operation, the entry point or the function.
    pub entry_point: &'a str,
    /// The back end.
    pub backend: Backend,
    /// Operations after inlining.
    pub size: u64,
    /// How it compares with the budget.
    pub verdict: CostVerdict,
    /// Its other counts.
    pub counts: &'a Counts,
    /// Where its size comes from, if that was kept.
    pub breakdown: Option<&'a Breakdown>,
}

impl Results {
    /// The cost cells, and then the rows of files.
    pub fn cost_rows(&self) -> impl Iterator<Item = CostRow<'_>> {
        let cells = self.costs.iter().map(|cell| CostRow {
            subject: Some(&cell.subject),
            name: cell.subject.name(),
            entry_point: &cell.op,
            backend: cell.backend,
            size: cell.inlined_size,
            verdict: cell.verdict,
            counts: &cell.counts,
            breakdown: cell.breakdown.as_ref(),
        });
        cells.chain(self.cost_detail.shaders.iter().map(|row| CostRow {
            subject: None,
            name: &row.name,
            entry_point: &row.entry_point,
            backend: row.backend,
            size: row.estimate.inlined_size,
            verdict: row.estimate.verdict,
            counts: &row.estimate.counts,
            breakdown: Some(&row.breakdown),
        }))
    }

    /// Lets a measurement of some `hlsl` overrule its row.
    ///
    /// A file is a shader whose name is its path. HLSL that needs shader model 6 has no prediction,
    /// and is never given to FXC by wgpu.
    pub fn overrule_cost(
        &mut self,
        subject: &Subject,
        entry_point: &str,
        measurement: Measurement,
        hlsl: &str,
    ) {
        let cells =
            self.costs.iter_mut().filter(|it| it.subject == *subject && it.op == entry_point);
        let cells = cells
            .map(|it| (it.inlined_size, &mut it.verdict, &mut it.counts, it.breakdown.as_mut()));
        let files = self.cost_detail.shaders.iter_mut();
        let files = files.filter(|it| it.name == subject.name() && it.entry_point == entry_point);
        let files = files.map(|row| {
            let Estimate { inlined_size, verdict, counts } = &mut row.estimate;
            (*inlined_size, verdict, counts, Some(&mut row.breakdown))
        });
        let row = cells.chain(files).find(|(_, _, counts, _)| {
            counts.fxc_predicted_seconds.is_some() && counts.measured.is_none()
        });
        if let Some(((size, verdict, counts, causes), budget)) = row.zip(self.cost_detail.budget) {
            causes.into_iter().for_each(|causes| causes.overrule(&measurement, hlsl));
            budget.overrule(size, verdict, counts, measurement);
        }
    }
}
