//! What `fp64-lab harden` answers.

mod capture;
mod price;

use fp64_lab_audit::harden::Hardened;
use fp64_lab_audit::text::{COLUMNS, Detail, Digest, assumptions_text, list_text, paragraph};
use fp64_lab_audit::{Finding, Verdict};
use fp64_lab_source::Language;
use serde_json::{Value, json};

pub use self::capture::RepairedCapture;
pub use self::price::{Price, Prices};
use crate::audit::ending;
use crate::terminal;

/// One hardened shader.
pub struct Repaired {
    /// Its path.
    pub name: String,
    /// The result, and its audit.
    pub hardened: Hardened,
    /// Whether only harm was fenced.
    pub is_only_harmful: bool,
    /// What that costs, if it took any fence.
    pub prices: Option<Prices>,
}

impl Repaired {
    /// Whether all was done that was asked: a proof, or else the end of all harm.
    pub fn is_done(&self) -> bool {
        match self.is_only_harmful {
            true => self.hardened.is_harmless(),
            false => self.hardened.verdict() == Verdict::Proved,
        }
    }

    /// The answer as JSON, with or without the hardened text.
    pub fn json(&self, with_text: bool) -> Value {
        let hardened = &self.hardened;
        let cost = hardened.work.iter().map(|(function, work)| {
            json!({ "function": function, "float_operations": work.float_operations, "fences": work.fences })
        });
        let text_in =
            |language| (with_text && hardened.language == language).then_some(&hardened.text);
        json!({
            "file": self.name,
            "verdict": hardened.verdict(),
            "fences": hardened.fences,
            "binding": hardened.binding.as_ref().map(|binding| &binding.declaration),
            "cost": cost.collect::<Vec<_>>(),
            "cured": hardened.cured,
            "prices": self.prices,
            "assumptions": hardened.assumptions,
            "through_callers": hardened.through_callers,
            "findings": hardened.remaining,
            "changed": hardened.changed,
            "wgsl": text_in(Language::Wgsl),
            "glsl": text_in(Language::Glsl),
        })
    }

    /// What is left to do, what was added, and what to bind.
    pub fn summary(&self, fence_word: Option<&str>, all: bool) -> String {
        let (hardened, detail) = (&self.hardened, self.detail(all));
        let mut text = left(&[self], detail) + &cured([self]);
        if let Some(prices) = &self.prices {
            text += &prices.table();
        } else if hardened.fences > 0 {
            let rows = hardened.work.iter().map(|(function, work)| {
                let function = ending(function, COLUMNS / 2);
                [function, work.float_operations.to_string(), work.fences.to_string()]
            });
            text += &terminal::table(["cost of one call", "float operations", "fences"], rows);
        }
        text += &assumptions_text(&hardened.assumptions, detail);
        if !hardened.through_callers.is_empty() {
            let names = hardened.through_callers.join(", ");
            let lead = if self.is_only_harmful { "Audited" } else { "Safe" };
            text += &paragraph(&format!("{lead} only through their callers in this file: {names}"));
        }
        text += &binding(&[self], fence_word);
        for file in &hardened.changed {
            text += &(terminal::plain(&format!("Changed {}", file.display())) + "\n");
        }
        text + &conclusion(&[self])
    }

    fn detail(&self, all: bool) -> Detail {
        match (all, self.is_only_harmful) {
            (true, _) => Detail::All,
            (false, true) => Detail::Harms,
            (false, false) => Detail::Obstacles,
        }
    }
}

/// What is still wrong in some shaders. Harmless findings were not to be fenced, and are no news.
fn left(shaders: &[&Repaired], detail: Detail) -> String {
    let findings = shaders.iter().map(|it| (&*it.name, &it.hardened.remaining[..]));
    let mut digest = Digest::of_subjects(&Vec::from_iter(findings), detail);
    digest.harmless.clear();
    digest.text()
}

/// The causes that are gone.
fn cured<'a>(shaders: impl IntoIterator<Item = &'a Repaired>) -> String {
    let causes = crate::order::distinct(shaders.into_iter().flat_map(|it| &it.hardened.cured));
    match causes[..] {
        [] => String::new(),
        _ => paragraph(&format!("Cured: {}", list_text(&causes, ", ", 3 * COLUMNS))),
    }
}

/// What the host must do for the new fences of some shaders.
fn binding(shaders: &[&Repaired], fence_word: Option<&str>) -> String {
    let hardened = || shaders.iter().map(|it| &it.hardened);
    let resources = hardened().filter_map(|it| it.binding.as_ref());
    let mut text = String::new();
    for alike in crate::order::grouped(resources, |it| it.how_to_bind) {
        for declaration in crate::order::distinct(alike.iter().map(|it| &it.declaration)) {
            text += &format!("Bind zeros to: {declaration}\n");
        }
        text += &format!("{}\n", alike[0].how_to_bind);
    }
    if let Some(function) = hardened().find_map(Hardened::too_many_reads) {
        text += &paragraph(&format!(
            "`{function}` reads the texture so often that SwiftShader may draw nothing; harden a \
             smaller --function, or use --fence-in uniform."
        ));
    }
    if let Some(word) = fence_word.filter(|_| hardened().any(|it| it.fences > 0)) {
        text += &paragraph(&format!("Results are wrong unless this is 0 at run time: {word}"));
    }
    text
}

/// How many fences some shaders got, and no more than the audit says of the result.
fn conclusion(shaders: &[&Repaired]) -> String {
    let hardened = || shaders.iter().map(|it| &it.hardened);
    let remaining = || hardened().flat_map(|it| &it.remaining);
    let causes = |is_wanted: fn(&Finding) -> bool| {
        let ids = remaining().filter(|it| is_wanted(it)).filter_map(|it| it.cause.as_ref());
        crate::order::distinct(ids.map(|cause| &cause.id)).len()
    };
    let outcome = match (causes(|it| !it.is_curable()), causes(Finding::is_curable)) {
        _ if remaining().count() == 0 => "proved".to_owned(),
        _ if shaders.iter().all(|it| !it.is_only_harmful) => {
            format!("not proved; places that no fence can make safe: {}", remaining().count())
        }
        _ if hardened().all(Hardened::is_harmless) => {
            "not proved, but the audit finds no harm in it".to_owned()
        }
        (0, 0) => "not proved, and for the reasons above the audit may have missed harm".to_owned(),
        (incurable, 0) => format!("still broken; causes that no fence can cure: {incurable}"),
        (0, uncured) => format!("still broken; causes whose fences did not hold: {uncured}"),
        (incurable, uncured) => format!(
            "still broken; causes that no fence can cure: {incurable}; others whose fences did not \
             hold: {uncured}"
        ),
    };
    let fences: usize = hardened().map(|it| it.fences).sum();
    paragraph(&format!("Fences added: {fences}. The result is {outcome}."))
}
