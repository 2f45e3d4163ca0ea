//! The shaders that the configuration and `--shader` select.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use fp64_lab_check::Range;
use fp64_lab_flavors::Flavor;
use fp64_lab_results::join::some_of;
use fp64_lab_source::did_you_mean;
use rayon::prelude::*;

use super::Lab;
use crate::notes::note;
use crate::selection::Selection;
use crate::shader::Shader;
use crate::shader_spec::{Declared, ShaderSpec};

/// The most shaders of one table whose errors are drawn. The rest are only named.
const ERRORS_DRAWN: usize = 5;

/// A `[shaders.NAME]` table, with its glob expanded.
struct Table<'a> {
    name: &'a str,
    spec: &'a ShaderSpec,
    shaders: Vec<Declared>,
}

impl Lab {
    /// Whether a command that checks both kinds of subject has flavors to check.
    pub fn checks_flavors(&self, selection: &Selection) -> bool {
        !selection.flavors.is_empty()
            || !(selection.names_subjects() || self.config.has_only_shaders())
    }

    /// The flavors and the shaders that were named, or else all that are under test.
    pub fn flavors_and_shaders(&self, selection: &Selection) -> Result<(Vec<Flavor>, Vec<Shader>)> {
        let flavors =
            self.checks_flavors(selection).then(|| self.flavors(selection)).transpose()?;
        Ok((flavors.unwrap_or_default(), self.shaders(selection)?))
    }

    /// The shaders that were named, or else all, unless only other subjects were named.
    pub fn shaders(&self, selection: &Selection) -> Result<Vec<Shader>> {
        if selection.shaders.is_empty() && selection.names_subjects() {
            return Ok(Vec::new());
        }
        let chosen = self.shader_names(selection)?;
        let tables = self.tables()?;
        let read: Vec<_> = tables.par_iter().map(|table| table.read(self, &chosen)).collect();
        Ok(read.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The names of the shaders that `--shader` selects, or else of all. A table's name selects its own.
    pub(crate) fn shader_names(&self, selection: &Selection) -> Result<BTreeSet<String>> {
        let tables = self.tables()?;
        let all =
            || tables.iter().flat_map(|it| it.shaders.iter().map(|one| (it.name, &*one.name)));
        let answers_to = |(table, name): (&str, &str), typed: &String| {
            [table, name].iter().any(|own| own.to_lowercase() == typed.to_lowercase())
        };
        let named = &selection.shaders;
        if let Some(typed) = named.iter().find(|typed| !all().any(|it| answers_to(it, typed))) {
            let known: BTreeSet<&str> = all().flat_map(<[&str; 2]>::from).collect();
            ensure!(!known.is_empty(), "there is no shader `{typed}`; add a [shaders.NAME] table");
            bail!("there is no shader `{typed}`{}", did_you_mean(typed, known));
        }
        let is_chosen =
            |it: &_| named.is_empty() || named.iter().any(|typed| answers_to(*it, typed));
        Ok(all().filter(is_chosen).map(|(_, name)| name.to_owned()).collect())
    }

    /// The names of the shaders that no runner runs.
    pub(super) fn unchecked_shaders(&self) -> Result<BTreeSet<String>> {
        let tables = self.tables()?.into_iter().filter(|table| table.spec.check == Some(false));
        Ok(tables.flat_map(|table| table.shaders).map(|shader| shader.name).collect())
    }

    fn tables(&self) -> Result<Vec<Table<'_>>> {
        let (mut tables, mut names) = (Vec::new(), BTreeSet::new());
        for (name, spec) in &self.config.shaders {
            let shaders = spec.declared(name, self.config.folder());
            let shaders = shaders.with_context(|| format!("shader `{name}`"))?;
            if let Some(twice) = shaders.iter().find(|one| !names.insert(one.name.clone())) {
                bail!("two shaders are named `{}`; rename one", twice.name);
            }
            tables.push(Table { name, spec, shaders });
        }
        Ok(tables)
    }
}

impl Table<'_> {
    /// Reads those of its shaders that are `chosen`.
    fn read(&self, lab: &Lab, chosen: &BTreeSet<String>) -> Result<Vec<Shader>> {
        let ranges = self.spec.bounds().with_context(|| format!("shader `{}`", self.name))?;
        let read = |one: &Declared| Shader::read(&one.name, &one.input, self.spec, &ranges);
        let wanted = Vec::from_iter(self.shaders.iter().filter(|one| chosen.contains(&one.name)));
        let outcomes: Vec<_> = wanted.par_iter().copied().map(read).collect();
        let (mut shaders, mut errors) = (Vec::new(), Vec::new());
        for (one, outcome) in wanted.into_iter().zip(outcomes) {
            match outcome {
                Ok(shader) => shaders.push(shader),
                Err(mut error) => {
                    error.message = format!("shader `{}`: {}", one.name, error.message);
                    errors.push((one.name.clone(), error));
                }
            }
        }
        if errors.len() > 1 {
            for (_, error) in errors.iter().take(ERRORS_DRAWN) {
                error.to_string().lines().for_each(note);
            }
            let names: Vec<&str> = errors.iter().map(|(name, _)| name.as_str()).collect();
            bail!(
                "{} shaders cannot be read; repair them, or list their files under `exclude`: {}",
                names.len(),
                names.join(", ")
            );
        }
        if let Some((_, error)) = errors.pop() {
            return Err(error.into());
        }
        ensure!(
            shaders.is_empty() || shaders.iter().any(|shader| shader.file.is_some()),
            "shader `{}` has no function, so there is nothing to check; does it need `defines`?",
            if let [only] = &shaders[..] { &only.info.name } else { self.name }
        );
        if shaders.len() == self.shaders.len() {
            self.check_names(&shaders)?;
            self.check_ranges(lab, &shaders, ranges)?;
        }
        Ok(shaders)
    }

    /// Refuses a name in `ranges` that is no input of any of the table's shaders.
    fn check_ranges(&self, lab: &Lab, shaders: &[Shader], mut idle: Vec<Range>) -> Result<()> {
        let table = self.name;
        for shader in shaders.iter().filter(|shader| shader.file.is_some()) {
            if !idle.is_empty() {
                let units = shader.units(lab).with_context(|| format!("shader `{table}`"))?;
                idle.retain(|range| !units.take(range));
            }
        }
        match idle.first() {
            Some(Range { name, .. }) => bail!(
                "shader `{table}`: `ranges` names `{name}`, and no parameter, attribute or uniform \
                 that is checked is called that"
            ),
            None => Ok(()),
        }
    }

    /// Refuses a name in `prove` that none of the table's shaders has, and notes idle defines.
    fn check_names(&self, shaders: &[Shader]) -> Result<()> {
        let table = self.name;
        let is_unknown = |name: &&String| !shaders.iter().any(|shader| shader.has(name));
        if let Some(name) = self.spec.prove.iter().find(is_unknown) {
            let functions = shaders.iter().flat_map(|shader| &shader.info.functions);
            let known: BTreeSet<&String> = functions.map(|function| &function.name).collect();
            let hint = did_you_mean(name, known);
            bail!("shader `{table}`: `prove` names `{name}`, and there is no such function{hint}");
        }
        let is_idle =
            |define: &&String| shaders.iter().all(|it| it.text.idle_defines.contains(define));
        let idle =
            shaders.iter().take(1).flat_map(|first| &first.text.idle_defines).filter(is_idle);
        let idle: Vec<String> = idle.map(|define| format!("`{define}`")).collect();
        if !idle.is_empty() {
            note(format!("note: no condition in shader `{table}` tests {}", some_of(&idle)));
        }
        Ok(())
    }
}
