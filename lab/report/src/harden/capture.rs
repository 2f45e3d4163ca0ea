//! What `fp64-lab harden` answers about a capture.

use std::path::PathBuf;

use fp64_lab_audit::Verdict;
use fp64_lab_audit::text::{COLUMNS, command_text, paragraph};
use fp64_lab_source::{Diagnostic, ShaderFile, command_line};
use serde_json::{Value, json};

use super::{Prices, Repaired, binding, conclusion, cured, left};
use crate::audit::ending;
use crate::terminal;

/// A capture whose shaders were hardened.
#[derive(Default)]
pub struct RepairedCapture {
    /// The folder that it was written to.
    pub out: PathBuf,
    /// Each shader that was examined, whether or not it needed a fence.
    pub shaders: Vec<Repaired>,
    /// Each shader that could not be hardened and was copied as it is, and why.
    pub refused: Vec<(PathBuf, Diagnostic)>,
}

impl RepairedCapture {
    /// Whether all was done that was asked, to every shader.
    pub fn is_done(&self) -> bool {
        self.refused.is_empty() && self.shaders.iter().all(Repaired::is_done)
    }

    /// What the shaders that got fences cost together.
    fn prices(&self) -> Option<Prices> {
        self.shaders.iter().filter_map(|it| it.prices).reduce(Prices::plus)
    }

    /// The answer as JSON.
    pub fn json(&self) -> Value {
        let verdicts = self.shaders.iter().map(|it| it.hardened.verdict());
        let refusal =
            |(file, why): &(PathBuf, Diagnostic)| json!({ "file": file, "reason": why.one_line() });
        json!({
            "out": self.out,
            "verdict": verdicts.chain(self.refused.iter().map(|_| Verdict::Unknown)).max(),
            "fences": self.shaders.iter().map(|it| it.hardened.fences).sum::<usize>(),
            "prices": self.prices(),
            "shaders": Vec::from_iter(self.shaders.iter().map(|it| it.json(false))),
            "refused": Vec::from_iter(self.refused.iter().map(refusal)),
        })
    }

    /// What is left to do, what each shader got, what to bind, and the next command.
    pub fn summary(&self, fence_word: Option<&str>, all: bool) -> String {
        let Some(first) = self.shaders.first() else { return String::new() };
        let shaders = Vec::from_iter(&self.shaders);
        let mut text = left(&shaders, first.detail(all)) + &cured(&self.shaders);
        let changed = shaders.iter().filter(|it| it.hardened.fences > 0);
        let rows = Vec::from_iter(changed.map(|Repaired { name, hardened, .. }| {
            let name = ending(name, COLUMNS * 2 / 3);
            [name, hardened.fences.to_string(), hardened.verdict().to_string()]
        }));
        if !rows.is_empty() {
            text += &terminal::table(["shader", "new fences", "verdict"], rows);
        }
        text.extend(self.prices().map(|prices| format!("\n{}", prices.table())));
        text += &binding(&shaders, fence_word);
        for (file, why) in &self.refused {
            text +=
                &paragraph(&format!("{} is copied as it is: {}", file.display(), why.one_line()));
        }
        if !self.refused.is_empty() {
            text += &format!("Shaders not hardened: {}. Of the others:\n", self.refused.len());
        }
        let out = ShaderFile { path: self.out.clone(), ..ShaderFile::default() }.arguments();
        let check = command_line(["check"].into_iter().chain(out.iter().map(String::as_str)));
        text + &conclusion(&shaders)
            + "To replay the hardened draws on real compilers:\n"
            + &command_text("  ", &check)
    }
}
