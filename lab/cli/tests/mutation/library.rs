//! A shipped flavor, taken apart into declarations that can be edited one at a time.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use toml::{Table, Value};

use crate::edits::edits;
use crate::support::repository;

/// A flavor must have an operation, so every copy keeps this one.
const ALWAYS_KEPT: &str = "neg_fp64";

/// A built-in flavor's table and code.
pub struct Library {
    table: Table,
    declarations: Vec<Declaration>,
}

/// A function, constant, structure or variable.
struct Declaration {
    name: String,
    file: String,
    code: String,
    /// Its own index, and that of every declaration that it depends on.
    needs: BTreeSet<usize>,
}

/// One declaration, edited in one place.
#[derive(Clone)]
pub struct Mutant {
    /// The declaration, the text before and after the edit, and a count if those are not unique.
    pub name: String,
    /// The edited line.
    pub line: String,
    index: usize,
    code: String,
}

/// A flavor as a user would declare it: a source, and a table that lacks only the file's name.
#[derive(Clone, PartialEq)]
pub struct Declared {
    pub source: String,
    pub table: Table,
}

fn read(file: &str) -> String {
    std::fs::read_to_string(repository().join("lab/flavors/library").join(file)).unwrap()
}

fn on_one_line(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Library {
    pub fn built_in(flavor: &str) -> Self {
        let lists =
            ["flavors.toml", "binary64/flavors.toml"].map(|list| read(list).parse::<Table>());
        let table = lists.iter().flatten().find_map(|list| list["flavors"].get(flavor)).unwrap();
        let comment = Regex::new("//.*").unwrap();
        let declaration =
            Regex::new(r"(?ms)^(?:(?:fn|struct) (\w+).*?^\}|(?:const|[^\n]*var\S*) (\w+).*?;)")
                .unwrap();
        let mut declarations = Vec::new();
        for file in table["source"].as_array().unwrap().iter().filter_map(Value::as_str) {
            for found in declaration.captures_iter(&comment.replace_all(&read(file), "")) {
                let (code, [name]) = found.extract();
                let [name, file, code] = [name, file, code].map(str::to_owned);
                declarations.push(Declaration { name, file, code, needs: BTreeSet::new() });
            }
        }
        let mut library = Self { table: table.as_table().unwrap().clone(), declarations };
        for index in 0..library.declarations.len() {
            let mut needs = BTreeSet::new();
            library.gather(index, &mut needs);
            library.declarations[index].needs = needs;
        }
        library
    }

    fn gather(&self, index: usize, needs: &mut BTreeSet<usize>) {
        if needs.insert(index) {
            let code = &self.declarations[index].code;
            for word in code.split(|c: char| !c.is_alphanumeric() && c != '_') {
                if let Some(used) = self.declarations.iter().position(|other| other.name == word) {
                    self.gather(used, needs);
                }
            }
        }
    }

    /// Every one-place edit of the wanted files.
    pub fn mutants(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Mutant> {
        let (mut mutants, mut counts) = (Vec::new(), BTreeMap::new());
        for (index, Declaration { name, file, code, .. }) in self.declarations.iter().enumerate() {
            let body =
                code.find(['{', '=']).filter(|_| is_wanted(file) && !code.starts_with("struct"));
            for edit in body.map(|start| edits(code, start)).unwrap_or_default() {
                let [old, new] = [&code[edit.place.clone()], &edit.text].map(on_one_line);
                let name = format!("{name}: `{old}` to `{new}`");
                let count = counts.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1);
                let name = if *count == 1 { name } else { format!("{name} ({count})") };
                let code =
                    [&code[..edit.place.start], &edit.text, &code[edit.place.end..]].concat();
                let line =
                    code.lines().nth(code[..edit.place.start].matches('\n').count()).unwrap();
                mutants.push(Mutant { name, line: line.trim().to_owned(), index, code });
            }
        }
        mutants
    }

    /// The mutant with its edit undone.
    pub fn undone(&self, mutant: &Mutant) -> Mutant {
        Mutant { code: self.declarations[mutant.index].code.clone(), ..mutant.clone() }
    }

    /// The whole library, unedited.
    pub fn whole(&self) -> Declared {
        let code = self.declarations.iter().map(|declaration| declaration.code.as_str());
        Declared { source: code.collect::<Vec<_>>().join("\n"), table: self.table.clone() }
    }

    /// A library of the wanted public functions that reach the edit, if there are any. Probes of
    /// the others would be wasted.
    pub fn reaching(&self, mutant: &Mutant, is_wanted: impl Fn(&str) -> bool) -> Option<Declared> {
        let is_root = |one: &&Declaration| {
            let is_public = !one.name.to_lowercase().starts_with("fp64");
            is_public && is_wanted(&one.name) && one.needs.contains(&mutant.index)
        };
        self.declarations.iter().find(is_root)?;
        let roots = self.declarations.iter().filter(|one| is_root(one) || one.name == ALWAYS_KEPT);
        let needs: BTreeSet<usize> = roots.clone().flat_map(|root| root.needs.clone()).collect();
        let code = needs.into_iter().map(|index| match index == mutant.index {
            true => mutant.code.as_str(),
            false => &self.declarations[index].code,
        });

        let mut table = self.table.clone();
        let mut ops = table["ops"].as_table().unwrap().clone();
        ops.retain(|_, function| roots.clone().any(|root| function.as_str() == Some(&root.name)));
        for key in ["bits", "absolute", "domain"] {
            if let Some(claims) = table.get_mut(key).and_then(Value::as_table_mut) {
                claims.retain(|op, _| ops.contains_key(op));
            }
        }
        table["ops"] = ops.into();
        Some(Declared { source: code.collect::<Vec<_>>().join("\n"), table })
    }
}
