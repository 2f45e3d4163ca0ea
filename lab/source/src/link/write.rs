//! Writes the declarations that a file reaches as one module.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::declarations::Declaration;
use super::resolve::{Item, Meaning, Resolver};
use crate::{Diagnostic, MAX_BYTES, Source, is_word_character, wgsl_tokens};

/// The first file's declarations and all that they use, each with the meanings of its references.
pub(super) struct Reached(BTreeMap<Item, Vec<Meaning>>);

impl Resolver {
    fn declaration(&self, item: Item) -> &Declaration {
        &self.units[item.unit].contents.declarations[item.index]
    }

    fn declared_name(&self, item: Item) -> Option<&str> {
        Some(&self.units[item.unit].source.text()[self.declaration(item).name.clone()?])
    }

    /// The declarations of a unit that stay whether or not anything uses them.
    fn roots(&self, unit: usize) -> Vec<Item> {
        let (source, declarations) =
            (&self.units[unit].source, &self.units[unit].contents.declarations);
        let stays = |(_, declared): &(usize, &Declaration)| {
            declared.name.is_none() || !source.is_imported(declared.span.start)
        };
        declarations
            .iter()
            .enumerate()
            .filter(stays)
            .map(|(index, _)| Item { unit, index })
            .collect()
    }

    pub(super) fn reach(&mut self) -> Result<Reached, Diagnostic> {
        let (mut reached, mut entered) = (BTreeMap::new(), HashSet::from([0]));
        let mut pending = BTreeSet::from_iter(self.roots(0));
        // A module uses the same few names over and over.
        let mut known: HashMap<(usize, Vec<Rc<str>>), Meaning> = HashMap::new();
        while let Some(item) = pending.pop_first() {
            if entered.insert(item.unit) {
                pending.extend(self.roots(item.unit).into_iter().filter(|root| *root != item));
            }
            let unit = Rc::clone(&self.units[item.unit]);
            let mut meanings = Vec::new();
            for reference in &unit.contents.declarations[item.index].references {
                let key = (item.unit, reference.path.clone());
                if !known.contains_key(&key) {
                    known.insert(key.clone(), self.meaning(item.unit, reference)?);
                }
                if let Meaning::Item(used) = known[&key]
                    && used != item
                    && !reached.contains_key(&used)
                {
                    pending.insert(used);
                }
                meanings.push(known[&key].clone());
            }
            reached.insert(item, meanings);
        }
        Ok(Reached(reached))
    }

    /// Each reached reference, with the declaration that it is in and what it means.
    fn uses<'a>(
        &'a self,
        reached: &'a Reached,
    ) -> impl Iterator<Item = (Item, Range<usize>, &'a Meaning)> {
        reached.0.iter().flat_map(|(item, meanings)| {
            let references = self.declaration(*item).references.iter().zip(meanings);
            references.map(|(reference, meaning)| (*item, reference.span.clone(), meaning))
        })
    }

    /// Refuses code that needs the value of a definition which was not given.
    pub(super) fn require_values(&mut self, reached: &Reached) -> Result<(), Diagnostic> {
        let (mut first, mut needed) = (None, BTreeSet::new());
        for (item, span, meaning) in self.uses(reached) {
            let Meaning::Definition(name) = meaning else { continue };
            if self.files.defines.text(name).is_none() {
                first.get_or_insert((item, span, name.clone()));
            }
            needed.insert(name.clone());
        }
        let missing = needed.iter().filter(|name| self.files.defines.text(name).is_none());
        let options =
            Vec::from_iter(missing.map(|name| format!("--define {name}=VALUE"))).join(" ");
        self.files.tested.extend(needed);
        let Some((item, span, name)) = first else { return Ok(()) };
        let message = format!("`{name}` is a definition with no value; give {options}");
        Err(self.units[item.unit].source.diagnostic(Some(span), message))
    }

    /// A new name for each declaration whose own would mean something else somewhere in one module.
    fn renamed(&self, reached: &Reached) -> HashMap<Item, String> {
        let (mut taken, mut hidden) = (HashSet::new(), HashSet::new());
        for (item, span, meaning) in self.uses(reached) {
            match meaning {
                Meaning::Free => drop(taken.insert(&self.units[item.unit].source.text()[span])),
                Meaning::Item(used) => {
                    let name = self.declared_name(*used).unwrap_or_default();
                    if self.declaration(item).locals.hides(name, span.start) {
                        hidden.insert(*used);
                    }
                }
                Meaning::Definition(_) => {}
            }
        }
        // Two of one name in one module are a mistake, which naga must still see.
        let mut owners = HashMap::new();
        let mut clashes = |item: &Item| {
            self.declared_name(*item).is_some_and(|name| {
                hidden.contains(item)
                    || taken.contains(name)
                    || *owners.entry(name).or_insert(item.unit) != item.unit
            })
        };
        let clashing: Vec<Item> = reached.0.keys().copied().filter(|item| clashes(item)).collect();
        let texts =
            self.units.iter().filter(|_| !clashing.is_empty()).map(|unit| unit.source.text());
        let mut words: HashSet<String> =
            texts.flat_map(wgsl_tokens).map(|(_, token)| token.to_owned()).collect();
        let mut fresh = |item: Item| {
            let module =
                self.units[item.unit].file.file_stem().unwrap_or_default().to_string_lossy();
            let module = module.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let module = module.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            let name = self.declared_name(item).unwrap_or_default();
            let mut name = format!("{}_{name}", if module.is_empty() { "module" } else { module });
            while !words.insert(name.clone()) {
                name = format!("{name}_{}", item.unit);
            }
            name
        };
        clashing.into_iter().map(|item| (item, fresh(item))).collect()
    }

    /// The directives of every module that is reached, and then its declarations that are.
    pub(super) fn write(&self, reached: &Reached) -> Result<Source, Diagnostic> {
        let (mut linked, mut directives) = (Source::default(), HashSet::new());
        for unit in BTreeSet::from_iter(reached.0.keys().map(|item| item.unit)) {
            let source = &self.units[unit].source;
            for span in &self.units[unit].contents.directives {
                if directives.insert(&source.text()[span.clone()]) {
                    linked.append(&source.slice(span.clone()));
                }
            }
        }
        let renamed = self.renamed(reached);
        for (item, meanings) in &reached.0 {
            let (source, declared) = (&self.units[item.unit].source, self.declaration(*item));
            let uses = declared.references.iter().zip(meanings).filter_map(|(used, meaning)| {
                let text = match meaning {
                    Meaning::Item(item) => {
                        renamed.get(item).map(String::as_str).or(self.declared_name(*item))?
                    }
                    Meaning::Definition(name) => self.files.defines.text(name)?,
                    Meaning::Free => return None,
                };
                Some((used.span.clone(), text))
            });
            let own = declared.name.clone().zip(renamed.get(item).map(String::as_str));
            let dropped = declared.dropped.iter().map(|span| (span.clone(), ""));
            let mut edits: Vec<_> = uses.chain(own).chain(dropped).collect();
            edits.retain(|(span, text)| source.text()[span.clone()] != **text);
            edits.sort_by_key(|(span, _)| span.start);
            linked.end_line();
            let mut copied = declared.span.start;
            for (span, text) in edits {
                linked.copy(source, copied..span.start);
                // `a - constants::B` must not become `a --1`.
                match text.chars().all(|c| is_word_character(c) || c == '.') {
                    true => linked.stand_in(source, span.clone(), text),
                    false => linked.stand_in(source, span.clone(), &format!("({text})")),
                }
                if linked.text().len() > MAX_BYTES {
                    return Err(source.diagnostic(Some(span), super::too_long()));
                }
                copied = span.end;
            }
            linked.copy(source, copied..declared.span.end);
        }
        linked.end_line();
        Ok(linked)
    }
}
