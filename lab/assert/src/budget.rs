//! Asserts that a shader is quick to compile.

use std::cmp::Reverse;

use fp64_lab_cost::{
    Budget, CostVerdict, Counting, File, Gap, Inspection, NagaAlone, Seconds, ShaderCost, Uncounted,
};
use fp64_lab_kernel::Backend;
use strum::VariantArray;

use crate::failure::{Cause, Failure};
use crate::shader::Shader;
use crate::threads::on_deep_stacks;

/// The entry points, and the calls in each, that a report explains.
const EXPLAINED: usize = 3;

impl Shader {
    /// Panics if an entry point is over budget on any back end, or cannot be counted.
    ///
    /// A file with no entry point is counted function by function.
    #[track_caller]
    pub fn assert_within(&self, budget: Budget) {
        if let Err(failure) = self.check_within(budget) {
            failure.raise();
        }
    }

    /// The cost of each entry point on each back end that can express it, if all are within budget.
    ///
    /// naga's SPIR-V is counted in place of its HLSL and GLSL, which only glslang can read.
    ///
    /// ```
    /// # use fp64_lab_assert::{Budget, Shader};
    /// let costs = Shader::file("shaders/plain.wgsl").check_within(Budget::default())?;
    /// assert!(costs.iter().all(|cost| cost.estimate.inlined_size == 6));
    /// # Ok::<(), fp64_lab_assert::Failure>(())
    /// ```
    pub fn check_within(&self, budget: Budget) -> Result<Vec<ShaderCost>, Failure> {
        for Seconds(seconds) in [budget.slow_fxc_seconds, budget.max_fxc_seconds] {
            let invalid = |why| Failure::unchecked(format!("the budget has {seconds}: {why}"));
            Seconds::try_from(seconds).map_err(invalid)?;
        }
        let counting = Counting { budget, backends: Backend::VARIANTS, translators: &NagaAlone };
        let Inspection { costs, uncounted: gaps, .. } =
            on_deep_stacks(|| Ok(File::read(self.checked()?, drop)?.inspect(counting)?))?;
        let name = self.file.path.display();

        let is_counted = |gap: &Uncounted| {
            let is_same = |cost: &ShaderCost| {
                gap.entry_point.as_ref().is_none_or(|own| *own == cost.entry_point)
            };
            gap.verdict == Gap::Unsupported && costs.iter().any(is_same)
        };
        if let Some(Uncounted { entry_point, backend, reason, .. }) =
            gaps.iter().find(|gap| !is_counted(gap))
        {
            let entry_point =
                entry_point.as_ref().map(|own| format!("`{own}` of ")).unwrap_or_default();
            return Err(Failure::unchecked(format!(
                "cannot count {entry_point}{name} on {backend}: {reason}"
            )));
        }
        let mut over: Vec<&ShaderCost> =
            costs.iter().filter(|cost| cost.estimate.verdict == CostVerdict::OverBudget).collect();
        if over.is_empty() {
            return Ok(costs);
        }
        // HLSL's rows have the most advice, and MSL's alone rename the user's functions.
        over.sort_by_key(|cost| {
            let is = |backend| cost.backend == backend;
            (!is(Backend::Hlsl), is(Backend::Msl), Reverse(cost.estimate.inlined_size))
        });
        let report = format!(
            "{name} is over its budget of {} operations and {} s in FXC\n{}\n{}\
             For the whole breakdown:\n{}",
            budget.max_size,
            budget.max_fxc_seconds.0,
            over.iter().filter_map(|cost| excess(cost)).collect::<String>(),
            explanations(&over),
            self.command("cost", &[]),
        );
        Err(Failure::new(Cause::OverBudget, &report))
    }
}

fn excess(cost: &ShaderCost) -> Option<String> {
    Some(format!("  `{}` on {} {}\n", cost.entry_point, cost.backend, cost.excess()?))
}

/// The calls that add the most to each of the first few entry points, and what to change.
fn explanations(over: &[&ShaderCost]) -> String {
    let mut explained = Vec::new();
    let mut text = String::new();
    for ShaderCost { entry_point, breakdown, .. } in over {
        if explained.len() == EXPLAINED || explained.contains(&entry_point) {
            continue;
        }
        explained.push(entry_point);
        let calls = breakdown.calls.iter().take(EXPLAINED).map(|calls| {
            let place =
                calls.locations.first().map(|at| format!("{}:{}: ", at.file.display(), at.line));
            let (place, caller, callee) = (place.unwrap_or_default(), &calls.caller, &calls.callee);
            format!("  {place}calls from `{caller}` to `{callee}` add {} operations\n", calls.total)
        });
        let advice = breakdown.advice.iter().map(|advice| format!("  help: {advice}\n"));
        let lines: String = calls.chain(advice).collect();
        if !lines.is_empty() {
            text += &format!("In `{entry_point}`:\n{lines}\n");
        }
    }
    text
}
