//! Which declarations some code may use, told by name alone.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Glsl, Kind, Storage};

/// The declarations of a shader, by the names that they declare.
pub struct Uses<'g> {
    glsl: &'g Glsl,
    declarations: FxHashMap<&'g str, Vec<Range<usize>>>,
}

impl Glsl {
    /// An index for [`Uses::reached`].
    pub fn uses(&self) -> Uses<'_> {
        let functions = self.functions.iter().map(|x| (&x.name, &x.span));
        let globals = self.globals.iter().map(|x| (&x.variable.name, &x.declaration));
        let mut declarations = FxHashMap::<_, Vec<_>>::default();
        for (name, span) in functions.chain(globals) {
            declarations.entry(name.as_str()).or_default().push(span.clone());
        }
        Uses { glsl: self, declarations }
    }

    /// The declarations of the globals that are set before `main` runs.
    pub fn initialisers(&self) -> impl Iterator<Item = Range<usize>> {
        let private = self.globals.iter().filter(|global| global.storage == Storage::Private);
        private.map(|global| global.declaration.clone())
    }
}

impl Uses<'_> {
    /// Some spans, and those of the functions and globals that they name, directly or not, in
    /// order. A name stands for all of its overloads, even where a local variable hides it.
    pub fn reached(&self, from: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
        let (glsl, mut pending) = (self.glsl, Vec::from_iter(from));
        let mut reached = std::collections::BTreeMap::new();
        while let Some(span) = pending.pop() {
            if reached.insert(span.start, span.end).is_some() {
                continue;
            }
            let tokens = &glsl.tokens[glsl.token_at(span.start)..glsl.token_at(span.end)];
            let names = tokens.iter().filter(|token| token.kind == Kind::Word);
            let named = names.filter_map(|name| self.declarations.get(name.text(glsl.text())));
            pending.extend(named.flatten().filter(|x| !reached.contains_key(&x.start)).cloned());
        }
        reached.into_iter().map(|(start, end)| start..end).collect()
    }
}
