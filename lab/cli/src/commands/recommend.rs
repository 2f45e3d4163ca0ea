//! `fp64-lab recommend`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_advice::{Query, Rule, Situation, Stack};
use fp64_lab_engine::knowledge::knowledge;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_kernel::Backend;
use fp64_lab_report::terminal;
use fp64_lab_results::write_atomically;
use serde::Serialize;

use super::Status;
use crate::options::one_of;
use crate::output;

/// Name the cheapest flavor that the evidence shows to be right on a device
#[derive(clap::Args)]
#[command(after_help = "Exits 1 if no flavor qualifies.

Examples:
  fp64-lab recommend --vendor nvidia --backend spirv --stack wgpu
  fp64-lab recommend phone.json --renderer 'Apple GPU' --user-agent \"$AGENT\"
  fp64-lab recommend --export fp64-flavors.json")]
pub struct Args {
    /// Results files, or raw results from a page, to weigh besides the baseline
    #[arg(value_name = "RESULTS")]
    files: Vec<PathBuf>,
    /// The GPU's vendor, by name or as a PCI number such as 0x10de
    #[arg(long, value_name = "TEXT")]
    vendor: Option<String>,
    /// The adapter's name, or WebGL's renderer string
    #[arg(long, value_name = "TEXT")]
    renderer: Option<String>,
    /// The browser's user agent, which implies a back end and a stack
    #[arg(long, value_name = "TEXT")]
    user_agent: Option<String>,
    /// The language that the device's driver compiles: msl, hlsl, spirv or glsl
    #[arg(long, value_name = "NAME", value_parser = one_of::<Backend>("back end"))]
    backend: Option<Backend>,
    /// What hands shaders to the driver: wgpu, dawn, webkit or webgl
    #[arg(long, value_name = "NAME", value_parser = one_of::<Stack>("stack"))]
    stack: Option<Stack>,
    /// Also write the decision for every device, as JSON for an application to ship
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

#[derive(Serialize)]
struct Answer<'a> {
    device: &'a Situation,
    #[serde(flatten)]
    rule: &'a Rule,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let query = Query {
            vendor: self.vendor.as_deref().map(vendor_words).unwrap_or_default(),
            renderer: self.renderer.clone().unwrap_or_default(),
            user_agent: self.user_agent.clone().unwrap_or_default(),
            backend: self.backend,
            stack: self.stack,
        };
        let decision = knowledge(lab, selection, &self.files)?.decide();
        if let Some(file) = &self.export {
            write_atomically(file, &serde_json::to_vec(&decision)?)?;
            output::note(format!("wrote {}", file.display()));
        }
        let device = query.situation();
        let rule = decision.rule(&device);
        let answer = Answer { device: &device, rule: &rule };
        output::answer(&answer, || text(&device, &rule))?;
        Ok(Status::findings_if(rule.flavor.is_none()))
    }
}

/// wgpu prints a PCI number in decimal, and the word lists have them in hexadecimal.
fn vendor_words(typed: &str) -> String {
    typed.parse::<u32>().map_or_else(|_| typed.to_owned(), |id| format!("{id:#06x}"))
}

/// A rule's answer in one line.
pub fn headline(rule: &Rule) -> String {
    terminal::plain(&match rule.flavor.as_ref().zip(rule.strength) {
        Some((flavor, strength)) => format!("Use {flavor}. Evidence: {}.", strength.meaning()),
        None => "None of these flavors is shown to be right and within budget.".to_owned(),
    })
}

fn text(device: &Situation, rule: &Rule) -> String {
    fn or_unknown(known: Option<impl ToString>) -> String {
        known.map_or("unknown".to_owned(), |value| value.to_string())
    }
    let mut parts = vec![format!(
        "{}\nVendor {}, back end {}, stack {}.\n",
        headline(rule),
        or_unknown(device.vendor),
        or_unknown(device.backend),
        or_unknown(device.stack)
    )];
    parts.extend(rule.notes.iter().map(|note| format!("{note}\n")));
    if !rule.evidence.is_empty() {
        let rows = rule.evidence.iter().map(|finding| {
            [finding.strength.meaning(), &finding.source, &finding.detail].map(str::to_owned)
        });
        parts.push(terminal::table(["evidence", "from", "result"], rows));
    }
    if !rule.passed_over.is_empty() {
        let rows = rule.passed_over.iter().map(|(flavor, why)| [flavor.clone(), why.clone()]);
        parts.push(terminal::table(["passed over", "why"], rows));
    }
    parts.join("\n")
}
