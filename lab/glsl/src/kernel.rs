//! A shader's functions as the library of a kernel, which is ES 3.00 and has its own `main`.

use std::collections::BTreeMap;
use std::ops::Range;

use fp64_lab_kernel::Stage;
use fp64_lab_source::Source;

use crate::lift::texture_function;
use crate::{Function, Global, Glsl, Kind, Storage, Unpassable, Version, names};

/// What to put in place of each span, by its start.
type Edits = BTreeMap<usize, (usize, String)>;

impl Glsl {
    /// The text that a kernel needs to call some functions, mapped as [`Self::as_used`] is.
    ///
    /// Other functions are left out, since they may belong to another stage. Loose uniforms and
    /// inputs each go into a block, which every runner can fill, and outputs become plain variables.
    pub fn for_kernel<'f>(&self, functions: impl IntoIterator<Item = &'f Function>) -> Source {
        let wanted = functions.into_iter().map(|function| function.span.clone());
        let kept = self.uses().reached(wanted.chain(self.initialisers()));
        let mut edits = Edits::new();
        for at in 0..self.tokens.len() {
            let (token, word) = (self.tokens[at], self.token(at));
            let respelt = match word {
                "attribute" | "varying" | "invariant" => Some(String::new()),
                _ if token.kind == Kind::Word && self.version == Version::Es100 => self.in_300(at),
                _ => None,
            };
            edits.extend(respelt.map(|text| (token.start, (token.end, text))));
        }
        let is_kept =
            |span: &Range<usize>| kept.binary_search_by_key(&span.start, |x| x.start).is_ok();
        let is_set_by_host = |x: &&Global| {
            let is_plain =
                self.structs.iter().all(|defined| !x.declaration.contains(&defined.span.start));
            matches!(x.storage, Storage::Uniform | Storage::Input) && is_plain
        };
        let idle = self.globals.iter().filter(is_set_by_host).map(|x| x.declaration.clone());
        let functions = self.functions.iter().map(|function| function.span.clone());
        let left_out: BTreeMap<usize, usize> =
            functions.chain(idle).filter(|x| !is_kept(x)).map(|x| (x.start, x.end)).collect();
        // Neighbours share a block, since a stage may have as few as twelve.
        let mut open = None;
        for declarators in self.globals.chunk_by(|a, b| a.declaration == b.declaration) {
            let span = &declarators[0].declaration;
            if left_out.contains_key(&span.start) {
                continue;
            }
            let next = |end: usize| self.tokens.get(self.token_at(end)).map(|token| token.start);
            let mut following = open.and_then(next);
            while let Some(&end) = following.and_then(|start| left_out.get(&start)) {
                following = next(end);
            }
            let neighbour = open.filter(|_| following == Some(span.start));
            open = self.rehouse(&declarators[0], neighbour, &mut edits).then_some(span.end);
        }
        let left_out = left_out.into_iter().map(|(start, end)| start..end);
        for span in left_out.chain(self.directives.iter().cloned()).chain(self.invariances()) {
            edits.insert(span.start, (span.end, String::new()));
        }
        let integers = if self.stage == Stage::Vertex { "precision highp int;" } else { "" };
        let mut end = 0;
        let apart = edits.into_iter().filter_map(|(start, (own_end, text))| {
            let is_apart = start >= end;
            end = end.max(own_end);
            is_apart.then_some((start..own_end, text))
        });
        let start = (0..0, format!("layout(std140) uniform; {integers}"));
        self.as_used.replaced([start].into_iter().chain(apart))
    }

    /// The name that a function of this shader has in [`Self::for_kernel`].
    pub fn name_in_kernel(&self, function: &Function) -> String {
        let own = || function.name.clone();
        let at = self.token_at(function.name_span.start);
        if self.version == Version::Es100 { self.in_300(at).unwrap_or_else(own) } else { own() }
    }

    /// How ES 3.00 spells a word of ES 1.00, if otherwise.
    fn in_300(&self, at: usize) -> Option<String> {
        let word = self.token(at);
        let own = names::own(word)?;
        let is_defined = || self.functions.iter().any(|function| function.name == word);
        let is_taken = own.only == Some(Version::Es300);
        match (own.is_function, self.token(at + 1) == "(") {
            (true, true) if is_defined() => Some(format!("{word}_100")),
            (true, true) => texture_function(word),
            // A variable would hide the function that `texture2D` becomes.
            _ => is_taken.then(|| format!("{word}_100")),
        }
    }

    /// Each statement such as `invariant gl_Position;`.
    pub(crate) fn invariances(&self) -> impl Iterator<Item = Range<usize>> {
        let is_one =
            |&at: &usize| self.token(at) == "invariant" && matches!(self.token(at + 2), ";" | ",");
        (0..self.tokens.len()).filter(is_one).filter_map(|at| {
            let end = (at..self.tokens.len()).find(|&end| self.token(end) == ";")?;
            Some(self.tokens[at].start..self.tokens[end].end)
        })
    }

    /// The place of a global's first token after those that say where it is stored.
    pub(crate) fn after_qualifiers(&self, declaration: &Range<usize>) -> usize {
        let mut at = self.token_at(declaration.start);
        loop {
            at = match self.token(at) {
                "layout" => self.partner(at + 1) + 1,
                "uniform" | "in" | "out" | "attribute" | "varying" | "invariant" | "flat"
                | "smooth" | "centroid" => at + 1,
                _ => return at,
            }
        }
    }

    /// Takes the storage qualifiers off a global, and puts a block around one that the host sets.
    ///
    /// It joins the block that ends at the byte `neighbour`, if there is one. The result is whether
    /// it is now in a block.
    fn rehouse(&self, global: &Global, neighbour: Option<usize>, edits: &mut Edits) -> bool {
        let Global { storage, variable, declaration } = global;
        let has_sampler = matches!(self.words("", &variable.ty), Err(Unpassable::Sampler(_)));
        if has_sampler || matches!(storage, Storage::Const | Storage::Private) {
            return false;
        }
        let at = self.after_qualifiers(declaration);
        let (mut opening, semicolon) = (String::new(), declaration.end - 1);
        if *storage != Storage::Output {
            opening = format!("uniform {}Block {{ ", variable.name);
            // A block cannot hold the definition of a structure.
            if let Some(defined) =
                self.structs.iter().find(|x| x.span.start == self.tokens[at].start)
            {
                let after = self.tokens[self.token_at(defined.span.end) - 1];
                edits.insert(after.start, (after.end, format!("}}; {opening}{} ", defined.name)));
                opening.clear();
            } else if let Some(end) = neighbour {
                edits.remove(&(end - 1));
                opening.clear();
            }
            edits.insert(semicolon, (declaration.end, "; };".to_owned()));
        }
        edits.insert(declaration.start, (self.tokens[at].start, opening));
        *storage != Storage::Output
    }
}
