//! `fp64-lab harden`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fp64_lab_audit::harden::{FenceResource, Hardened, Request, harden};
use fp64_lab_flavors::emit::FenceHome;
use fp64_lab_report::terminal;
use fp64_lab_results::audit::Verdict;
use fp64_lab_results::write_atomically;
use fp64_lab_source::{LineStarts, Source, is_script, read_text};
use serde_json::json;

use super::Status;
use super::audit::{assumptions_text, findings_text};
use crate::options::Format;
use crate::output;
use crate::shader_file::Reading;
use fp64_lab_engine::lab::Lab;

/// Rewrite WGSL with the fences that `audit` needs to prove it
#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if something could not be made safe. The rest is hardened all the same.

Examples:
  fp64-lab harden shader.wgsl -o hardened.wgsl
  fp64-lab harden fp64.wgsl --in-place --fence-word 'bitcast<u32>(uniforms.ONE) ^ 0x3f800000u'"
)]
pub struct Args {
    /// The WGSL file, or a script with --export
    file: PathBuf,
    /// Only this function, and what it calls
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Where to write the result [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    /// Overwrite the file
    #[arg(long, conflicts_with_all = ["out", "export"])]
    in_place: bool,
    /// A u32 that is zero at run time, read from a resource that is bound already
    #[arg(long, value_name = "EXPR")]
    fence_word: Option<String>,
    /// Keep the fence words in a `texture` or a `uniform` [default: a texture, unless the file has a
    /// uniform that holds]
    #[arg(long, value_name = "KIND", conflicts_with = "fence_word")]
    fence_in: Option<FenceHome>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let (whole, defines) = self.reading.read(&self.file)?;
        let destination = self.destination(&whole)?;
        let (function, fence_word) = (self.function.as_deref(), self.fence_word.as_deref());
        let hardened = harden(Request {
            whole: &whole,
            defines: &defines,
            function,
            fence_word,
            fence_in: self.fence_in,
        })?;
        let wgsl = self.as_the_file_was(&hardened)?;
        if let Some(path) = &destination {
            write_atomically(path, wgsl.as_bytes())?;
        }

        let verdict = hardened.remaining.iter().map(|x| x.verdict).max().unwrap_or(Verdict::Proved);
        let cost = hardened.work.iter().map(|(function, work)| {
            json!({ "function": function, "float_operations": work.float_operations, "fences": work.fences })
        });
        let json = json!({
            "verdict": verdict,
            "fences": hardened.fences,
            "binding": hardened.binding.as_ref().map(FenceResource::declaration),
            "cost": cost.collect::<Vec<_>>(),
            "assumptions": hardened.assumptions,
            "through_callers": hardened.through_callers,
            "findings": hardened.remaining,
            "wgsl": destination.is_none().then_some(&wgsl),
        });
        if destination.is_none() && output::format() == Format::Text {
            output::print(&wgsl)?;
            summary(&hardened, verdict, fence_word).lines().for_each(output::note);
        } else {
            output::answer(&json, || summary(&hardened, verdict, fence_word))?;
        }
        Ok(if verdict == Verdict::Proved { Status::AsExpected } else { Status::Findings })
    }

    fn destination(&self, whole: &Source) -> Result<Option<PathBuf>> {
        let Some(out) = &self.out else { return Ok(self.in_place.then(|| self.file.clone())) };
        let is_out = |file: &Path| same_file::is_same_file(file, out).unwrap_or(false);
        if self.reading.export.is_none() && is_out(&self.file) {
            bail!("-o names the input, {}; to overwrite it, use --in-place", self.file.display());
        }
        if let Some(file) = whole.files().into_iter().find(|file| is_out(file)) {
            bail!("-o names {}, which the input is read from; name another file", file.display());
        }
        if is_script(out) {
            bail!(
                "-o names a script, {}, and the result is WGSL; name another file",
                out.display()
            );
        }
        Ok(Some(out.clone()))
    }

    /// The text with the file's own byte order mark, and with each line's own end.
    fn as_the_file_was(&self, hardened: &Hardened) -> Result<String> {
        if self.reading.export.is_some() {
            return Ok(hardened.text.clone());
        }
        let original = read_text(&self.file)?;
        let starts = LineStarts::new(&original);
        let mut line_ends = (2..).map_while(|line| starts.start(line)).map(|start| {
            let is_pair = original[..start].ends_with("\r\n");
            &original[start - 1 - usize::from(is_pair)..start]
        });
        let mut text = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" }.to_owned();
        // The lines that were added end as the last of the file's did.
        let mut line_end = "\n";
        for (index, line) in hardened.text.split('\n').enumerate() {
            if index > 0 {
                line_end = line_ends.next().unwrap_or(line_end);
                text += line_end;
            }
            text += line;
        }
        Ok(text)
    }
}

fn summary(hardened: &Hardened, verdict: Verdict, fence_word: Option<&str>) -> String {
    let mut text = findings_text(&hardened.remaining);
    if hardened.fences > 0 {
        let rows = hardened.work.iter().map(|(function, work)| {
            [function.clone(), work.float_operations.to_string(), work.fences.to_string()]
        });
        text += &terminal::table(["cost of one call", "float operations", "fences"], rows);
    }
    text += &assumptions_text(&hardened.assumptions);
    if !hardened.through_callers.is_empty() {
        let names = hardened.through_callers.join(", ");
        text += &terminal::plain(&format!("Safe only through their callers in this file: {names}"));
        text += "\n";
    }
    if let Some(resource) = &hardened.binding {
        text += &format!("Bind zeros to: {}\n", resource.declaration());
        text += &format!("{}\n", resource.home.how_to_bind());
    }
    if let Some(word) = fence_word.filter(|_| hardened.fences > 0) {
        text +=
            &terminal::plain(&format!("Results are wrong unless this is 0 at run time: {word}"));
        text += "\n";
    }
    let outcome = match verdict {
        Verdict::Proved => "proved".to_owned(),
        _ => {
            format!("not proved; places that no fence can make safe: {}", hardened.remaining.len())
        }
    };
    text + &format!("Fences added: {}. The result is {outcome}.\n", hardened.fences)
}
