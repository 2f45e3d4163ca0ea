//! Edits of a WGSL module's text that leave its vertex shader as a function which a kernel can call.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, bail};
use fp64_lab_capture::Entry;
use fp64_lab_source::{Edit, Source, wgsl_tokens};

/// The attributes that only an entry point, or what passes between stages, may have.
const STAGE_ATTRIBUTES: [&str; 6] =
    ["vertex", "fragment", "location", "builtin", "interpolate", "invariant"];

/// A module in which a vertex or fragment entry point is a plain function, without what it does not reach.
pub(crate) fn as_function(module: &Source, entry_point: &str) -> Source {
    let entry =
        Entry { file: String::new(), entry_point: entry_point.into(), overrides: BTreeMap::new() };
    let reached = module.replaced(Tokens::new(module.text()).only(&entry));
    reached.replaced(Tokens::new(reached.text()).without_stage())
}

/// The tokens of valid WGSL.
pub(super) struct Tokens<'t> {
    text: &'t str,
    list: Vec<(usize, &'t str)>,
}

/// Something that a module declares. Its places are those of tokens.
pub(super) struct Declaration<'t> {
    pub keyword: &'t str,
    pub name: &'t str,
    pub name_at: usize,
    pub tokens: Range<usize>,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, list: wgsl_tokens(text).collect() }
    }

    pub fn get(&self, at: usize) -> &'t str {
        self.list.get(at).map_or("", |(_, token)| token)
    }

    /// The bytes of some tokens, of which there is at least one.
    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        let start = |at: usize| self.list.get(at).map_or(self.text.len(), |(start, _)| *start);
        start(tokens.start)..start(tokens.end - 1) + self.get(tokens.end - 1).len()
    }

    /// The place after a token, or after its partner if it opens round or square brackets or braces.
    fn after(&self, mut at: usize) -> usize {
        let mut depth = 0;
        loop {
            depth += i32::from(matches!(self.get(at), "(" | "[" | "{"));
            depth -= i32::from(matches!(self.get(at), ")" | "]" | "}"));
            at += 1;
            if depth <= 0 || at >= self.list.len() {
                return at;
            }
        }
    }

    fn after_attribute(&self, at: usize) -> usize {
        if self.get(at + 2) == "(" { self.after(at + 2) } else { at + 2 }
    }

    fn find(&self, from: usize, token: &str) -> usize {
        (from..self.list.len()).find(|at| self.get(*at) == token).unwrap_or(self.list.len())
    }

    pub fn declarations(&self) -> Vec<Declaration<'t>> {
        let (mut found, mut start) = (Vec::new(), 0);
        while start < self.list.len() {
            let mut at = start;
            while self.get(at) == "@" {
                at = self.after_attribute(at);
            }
            let keyword = self.get(at);
            let name_at = if self.get(at + 1) == "<" { self.find(at, ">") + 1 } else { at + 1 };
            let end = match keyword {
                "fn" | "struct" => self.after(self.find(at, "{")),
                _ => self.find(at, ";") + 1,
            };
            found.push(Declaration {
                keyword,
                name: self.get(name_at),
                name_at,
                tokens: start..end,
            });
            start = end;
        }
        found
    }

    /// The edits that drop what an entry point does not name, and fix the overrides that it was given.
    pub fn only(&self, entry: &Entry) -> Vec<Edit> {
        let all = self.declarations();
        let by_name = BTreeMap::from_iter(all.iter().map(|one| (one.name, one)));
        let (mut reached, mut pending) = (BTreeSet::new(), vec![&*entry.entry_point]);
        while let Some(name) = pending.pop() {
            if let Some(declaration) = by_name.get(name).filter(|_| reached.insert(name)) {
                // After a dot or an `@`, and before a colon, a name is not the module's.
                let is_use = |at: &usize| {
                    !matches!(self.get(at.wrapping_sub(1)), "." | "@") && self.get(at + 1) != ":"
                        || self.get(at.wrapping_sub(1)) == "case"
                        || self.get(at.wrapping_sub(1)) == ","
                };
                pending.extend(declaration.tokens.clone().filter(is_use).map(|at| self.get(at)));
            }
        }
        let edit = |one: &Declaration| match one.keyword {
            "enable" | "requires" | "diagnostic" => None,
            _ if !reached.contains(one.name) => {
                Some((self.span(one.tokens.clone()), String::new()))
            }
            "override" => self.with_value(one, entry),
            _ => None,
        };
        all.iter().filter_map(edit).collect()
    }

    /// An override with the pipeline's value as its default.
    fn with_value(&self, declaration: &Declaration, entry: &Entry) -> Option<Edit> {
        let Declaration { name, name_at, tokens, .. } = declaration;
        let id = (self.get(tokens.start + 1) == "id").then(|| self.get(tokens.start + 3));
        let value = entry.overrides.get(id.unwrap_or(name))?;
        let (equals, end) = (self.find(*name_at, "=").min(tokens.end - 1), tokens.end - 1);
        let value = if self.get(name_at + 1) == ":" {
            format!("{}({value:?})", self.get(name_at + 2))
        } else {
            // The default tells the type, and WGSL has no other way to name that.
            let default = &self.text[self.span(equals + 1..end)];
            match default {
                "true" | "false" => (*value != 0.0).to_string(),
                _ if value.fract() == 0.0 => format!("({default}) * 0 + ({value})"),
                _ => format!("({default}) * 0 + ({value:?})"),
            }
        };
        Some((self.span(equals..end + 1), format!("= {value};")))
    }

    /// The edits that make a plain function of the entry point.
    pub fn without_stage(&self) -> Vec<Edit> {
        let is_one =
            |at: &usize| self.get(*at) == "@" && STAGE_ATTRIBUTES.contains(&self.get(at + 1));
        let attributes = (0..self.list.len()).filter(is_one);
        attributes.map(|at| (self.span(at..self.after_attribute(at)), " ".to_owned())).collect()
    }

    /// Whether a global is named only as what `textureLoad` reads.
    pub fn is_only_loaded(&self, global: &Declaration) -> bool {
        let mut uses = (2..self.list.len()).filter(|at| self.get(*at) == global.name);
        uses.all(|at| at == global.name_at || self.get(at - 2) == "textureLoad")
    }

    /// The edits that turn textures and samplers into vectors, and call the lab's functions on them.
    ///
    /// The texture `kept` stays as it is.
    pub fn without_textures(&self, prefix: &str, kept: Option<&str>) -> Result<Vec<Edit>> {
        let (mut edits, mut texel_types) = (Vec::new(), BTreeMap::new());
        for at in (2..self.list.len()).filter(|at| self.get(at - 1) == ":") {
            let (name, ty) = (self.get(at - 2), self.get(at));
            let end = match ty {
                _ if kept == Some(name) => continue,
                "sampler" => at + 1,
                "texture_2d" => self.find(at, ">") + 1,
                _ if ty.starts_with("texture_") => {
                    bail!("it reads a `{ty}`, and the lab samples only `texture_2d`")
                }
                _ => continue,
            };
            let texel = self.get(at + 2);
            if ty != "sampler" && texel_types.insert(name, texel).is_some_and(|old| old != texel) {
                bail!("it has two textures named `{name}`");
            }
            edits.push((self.span(at..end), "vec4<i32>".to_owned()));
        }
        for at in (0..self.list.len()).filter(|at| self.get(at + 1) == "(") {
            let (function, texture) = (self.get(at), self.get(at + 2));
            if !["textureLoad", "textureSampleLevel", "textureDimensions"].contains(&function)
                || kept == Some(texture)
            {
                continue;
            }
            let texel = texel_types.get(texture).context("the lab cannot tell a texture's type")?;
            let arguments = self.arguments(at + 1);
            let mut around = |tokens: Range<usize>, before: &str, after: &str| {
                let Range { start, end } = self.span(tokens);
                edits.extend([(start..start, before.to_owned()), (end..end, after.to_owned())]);
            };
            let name = match (function, &arguments[..]) {
                ("textureLoad", [_, place, level]) => {
                    around(at..self.after(at + 1), &format!("bitcast<vec4<{texel}>>("), ")");
                    around(place.clone(), "vec2<i32>(", ")");
                    around(level.clone(), "i32(", ")");
                    "fetched"
                }
                ("textureDimensions", [_, level]) => {
                    around(level.clone(), "i32(", ")");
                    "size"
                }
                ("textureDimensions", [texture]) => {
                    around(texture.clone(), "", ", 0");
                    "size"
                }
                ("textureSampleLevel", [_, _, _, _]) => "sampled",
                _ => bail!("the lab has no `{function}` with an offset"),
            };
            edits.push((self.span(at..at + 1), format!("{prefix}{name}")));
        }
        Ok(edits)
    }

    /// The arguments in the brackets that open at a place.
    fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        let (close, mut start, mut at) = (self.after(open) - 1, open + 1, open + 1);
        let mut arguments = Vec::new();
        while at < close {
            if self.get(at) == "," {
                arguments.push(std::mem::replace(&mut start, at + 1)..at);
            }
            at = self.after(at);
        }
        arguments.extend((start < close).then_some(start..close));
        arguments
    }
}
