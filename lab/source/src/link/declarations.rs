//! Splits a module into its imports, directives and declarations.

use std::collections::HashMap;
use std::ops::Range;

use super::imports::{self, Import};
use super::references::{Locals, Reference, scan};
use super::tokens::{Groups, Tokens, is_word};
use crate::{Diagnostic, Source};

/// Each use of a name is tried against all of its imports, and against every `*`.
const MAX_NAMESAKES: usize = 64;
const STAGES: [&str; 5] = ["vertex", "fragment", "compute", "mesh", "task"];
/// Words of WESL and naga_oil that say who may use a declaration.
const VISIBILITIES: [&str; 3] = ["public", "private", "virtual"];

/// One top-level declaration or `const_assert`.
pub(super) struct Declaration {
    /// The bytes of its name. A `const_assert` has none.
    pub(super) name: Option<Range<usize>>,
    pub(super) span: Range<usize>,
    /// Bytes in it that WGSL must not see.
    pub(super) dropped: Vec<Range<usize>>,
    pub(super) references: Vec<Reference>,
    pub(super) locals: Locals,
}

/// What a module holds, once its conditions are resolved.
#[derive(Default)]
pub(super) struct Contents {
    /// By the name that each gives, with whether other modules may import it from here.
    pub(super) imports: HashMap<String, Vec<(Import, bool)>>,
    /// The bytes of each `enable`, `requires` and `diagnostic`.
    pub(super) directives: Vec<Range<usize>>,
    pub(super) declarations: Vec<Declaration>,
    /// The declarations of each name, of which a valid module has one.
    pub(super) named: HashMap<String, Vec<usize>>,
}

impl Contents {
    pub(super) fn read(source: &Source, imports: Vec<Import>) -> Result<Self, Diagnostic> {
        let tokens = Tokens::new(source);
        let groups = Groups::new(&tokens)?;
        let (mut contents, mut at) = (Self::default(), 0);
        contents.import(imports, false)?;
        while at < tokens.len() {
            at = match tokens.get(at) {
                ";" => at + 1,
                _ => contents.read_one(&tokens, &groups, at)?,
            };
        }
        Ok(contents)
    }

    fn import(&mut self, imports: Vec<Import>, is_public: bool) -> Result<(), Diagnostic> {
        for import in imports {
            let same = self.imports.entry(import.name.clone()).or_default();
            if same.len() >= MAX_NAMESAKES {
                let message =
                    format!("this passes the limit of {MAX_NAMESAKES} imports of one name");
                return Err(import.site.error(message));
            }
            same.push((import, is_public));
        }
        Ok(())
    }

    /// Reads what starts at a token, and gives the index after it.
    fn read_one(
        &mut self,
        tokens: &Tokens,
        groups: &Groups,
        start: usize,
    ) -> Result<usize, Diagnostic> {
        let attributes = groups.attributes(tokens, start);
        let named = |run: &Range<usize>| tokens.get(run.start + 1);
        let mut dropped =
            Vec::from_iter(attributes.iter().filter(|run| named(run) == "publish").cloned());
        let mut at = attributes.last().map_or(start, |last| last.end);
        let is_public = !dropped.is_empty() || tokens.get(at) == "public";
        if VISIBILITIES.contains(&tokens.get(at)) {
            dropped.push(at..at + 1);
            at += 1;
        }
        let keyword = tokens.get(at);
        let last = match keyword {
            "override" if tokens.get(at + 1) == "fn" => {
                let message = "naga_oil's `override fn` is not read; put its body in the function \
                               that it replaces, or name the composer's output";
                return Err(tokens.error(at..at + 2, message));
            }
            "fn" | "struct" => "{",
            "var" | "const" | "override" | "alias" | "const_assert" => ";",
            "import" | "enable" | "requires" | "diagnostic" => ";",
            _ => return Err(tokens.error(at..at + 1, "expected a declaration")),
        };
        let close = groups.find(tokens, at, &[last, ";"]);
        if tokens.get(close) != last {
            return Err(tokens.error(at..at + 1, format!("this `{keyword}` lacks its `{last}`")));
        }
        let end = groups.after(close);
        let name = match keyword {
            "import" => {
                self.import(imports::parse(tokens, at + 1..end)?, is_public)?;
                return Ok(end);
            }
            "enable" | "requires" | "diagnostic" => {
                self.directives.push(tokens.span(at..end));
                return Ok(end);
            }
            "const_assert" => None,
            _ => Some(declared_name(tokens, at)),
        };
        if let Some(name) = name {
            if name >= end || !is_word(tokens.get(name)) {
                return Err(tokens.error(at..at + 1, format!("this `{keyword}` lacks a name")));
            }
            let same = self.named.entry(tokens.get(name).to_owned()).or_default();
            same.push(self.declarations.len());
        }
        // Another module's entry point is imported as a plain function.
        let is_entry_point = attributes.iter().any(|run| STAGES.contains(&named(run)));
        if is_entry_point && tokens.source.is_imported(tokens.start(at)) {
            let (mut next, own) = (start, std::mem::take(&mut dropped));
            dropped.extend(own.into_iter().filter(|run| tokens.get(run.start) != "@"));
            while next < close {
                let is_attribute = tokens.get(next) == "@";
                let after =
                    if is_attribute { groups.after_attribute(tokens, next) } else { next + 1 };
                dropped.extend(is_attribute.then_some(next..after));
                next = after;
            }
        }
        let (references, locals) = scan(tokens, groups, start..end, at, &dropped)?;
        self.declarations.push(Declaration {
            name: name.map(|name| tokens.span(name..name + 1)),
            span: tokens.span(start..end),
            dropped: dropped.into_iter().map(|run| tokens.span(run)).collect(),
            references,
            locals,
        });
        Ok(end)
    }
}

/// The index of the name that a keyword declares, as in `var<storage, read> name`.
pub(super) fn declared_name(tokens: &Tokens, keyword: usize) -> usize {
    let mut at = keyword + 1;
    if tokens.get(at) == "<" {
        at += 1;
        while is_word(tokens.get(at)) && tokens.get(at) != "var" || tokens.get(at) == "," {
            at += 1;
        }
        at += usize::from(tokens.get(at) == ">");
    }
    at
}
