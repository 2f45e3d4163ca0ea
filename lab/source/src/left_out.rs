//! Explains a name that the user's files declare and the shader lacks.

use std::ops::Range;

use crate::{Diagnostic, Source, wgsl_tokens};

/// The tokens that come before the name in a declaration that has no type.
const DECLARING: [&str; 7] = ["fn", "struct", "const", "let", "var", "alias", "override"];

impl Source {
    /// The end of a message about an unknown name, if a part that was dropped declares it.
    pub(crate) fn left_out(&self, name: &str) -> Option<String> {
        let location = self.opened().find_map(|file| {
            let tokens = Vec::from_iter(wgsl_tokens(&file.text));
            let declares = |run: &&[(usize, &str)]| {
                let is_typed = run[2].1 == ":" && !file.text[run[2].0..].starts_with("::");
                run[1].1 == name && (is_typed || DECLARING.contains(&run[0].1))
            };
            let kept = self.kept_of(file);
            let is_kept = |at: &usize| {
                let after = kept.partition_point(|span| span.start <= *at);
                kept[..after].last().is_some_and(|span| span.contains(at))
            };
            let at =
                tokens.windows(3).filter(declares).map(|run| run[1].0).find(|at| !is_kept(at))?;
            Diagnostic::in_file(file, at..at, "").location
        })?;
        Some(format!(
            "; {location} declares one that is left out, for want of a --define or an import"
        ))
    }

    /// As [`Self::diagnostic`], for a message which says that the name at `span` is unknown.
    pub fn unknown_name(&self, span: Option<Range<usize>>, message: String) -> Diagnostic {
        let name = span.clone().and_then(|span| self.text().get(span));
        let hint = name.and_then(|name| self.left_out(name)).unwrap_or_default();
        self.diagnostic(span, message + &hint)
    }
}
