//! Shrinks a shader for as long as one runner goes wrong on it in the same way.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fp64_lab_check::{Cases, Effort, Unit, Values, check, gist};
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::{Backend, Fault, Stage, contain_panic};
use fp64_lab_results::{Check, Difference, Reduction, Target};
use fp64_lab_runners::{Compiler, FrontEnd, Runner, RunnerName};
use fp64_lab_source::{Diagnostic, Language, ShaderFile, ShaderText};
use fp64_lab_translate::{Dialect, Shader};

use super::known::Known;
use super::{Checker, Units, with_cases};

/// A shader's whole text, with nothing left to import or to preprocess.
#[derive(Clone)]
pub(super) struct Flat {
    pub text: String,
    /// The stage of GLSL. WGSL has none.
    pub glsl: Option<Stage>,
}

impl Flat {
    pub fn of(text: &ShaderText) -> Result<Self> {
        if text.language == Language::Glsl {
            let glsl = Glsl::of(text)?;
            return Ok(Self { text: glsl.text().to_owned(), glsl: Some(glsl.stage) });
        }
        let source = text.source.preprocess(&text.defines)?.with_auto_bindings();
        Ok(Self { text: source.text().to_owned(), glsl: None })
    }

    fn language(&self) -> Language {
        if self.glsl.is_some() { Language::Glsl } else { Language::Wgsl }
    }
}

impl Checker<'_> {
    /// The units of a text. If naga refuses it, that is its one unit's difference and no error.
    pub(super) fn units_of(&self, flat: &Flat, function: Option<&str>) -> Result<Units> {
        let path = PathBuf::from(if flat.glsl.is_some() { "reduced.glsl" } else { "reduced.wgsl" });
        let text = Some(flat.text.clone());
        let file = ShaderFile { path, text, stage: flat.glsl, ..ShaderFile::default() };
        // Most of a reduction's texts are invalid, and Tint is slow to say so.
        match (Checker { runners: &[], ..*self }).units(&file.path, &file.read(drop)?, function) {
            Err(error) if flat.glsl.is_none() => {
                let why = Fault::Untranslated(error.downcast::<Diagnostic>()?.message);
                let unit = Unit::unparsed(file.path, function.unwrap_or_default().into(), why);
                Ok(Units { units: vec![unit], values: Values::new("", self.seed, &[]) })
            }
            units => units,
        }
    }

    /// The smallest shader on which the difference's runner still goes wrong in that way.
    pub(super) fn shrink(&self, flat: &Flat, difference: &Difference, effort: Effort) -> Flat {
        let is_refused = |text: &str| flat.glsl.is_none() && self.tint_accepts(text) == Some(false);
        let shrunk = self.shrink_while(flat, difference, effort, |_| true);
        // naga accepts some invalid WGSL, such as an index into a structure. That is rare, and Tint is
        // slow, so it is asked about every step only when it refuses the last one.
        if is_refused(&shrunk.text) && !is_refused(&flat.text) {
            return self.shrink_while(flat, difference, effort, |text| !is_refused(text));
        }
        shrunk
    }

    fn shrink_while(
        &self,
        flat: &Flat,
        difference: &Difference,
        effort: Effort,
        is_valid: impl Fn(&str) -> bool,
    ) -> Flat {
        let own = self.runners.iter().filter(|runner| runner.target().id() == difference.runner);
        let own = Vec::from_iter(own.copied());
        let function = Some(&*difference.function).filter(|name| !name.is_empty());
        // The lab renumbers bindings before naga sees them, and so would not mind losing the numbers.
        let refusal = |text: &str| {
            contain_panic(|| {
                Ok(Shader::parse(text)
                    .err()
                    .map(|error| error.message.replace(char::is_numeric, "")))
            })
        };
        // Any broken text has the gist of a parser's message, so the whole of that is held.
        let first_refusal = flat.glsl.is_none().then(|| refusal(&flat.text));
        let is_entry_point = |shader: &Units| shader.units.iter().any(|unit| unit.is_entry_point);
        let was_entry_point =
            self.units_of(flat, function).is_ok_and(|whole| is_entry_point(&whole));
        let shows = |text: &str, pinned: Option<&Values>| {
            if first_refusal.as_ref().is_some_and(|first| *first != refusal(text)) {
                return false;
            }
            let candidate = Flat { text: text.to_owned(), glsl: flat.glsl };
            let Ok(shader) = self.units_of(&candidate, function) else { return false };
            if was_entry_point && !is_entry_point(&shader) {
                return false;
            }
            let (values, only) = (pinned.unwrap_or(&shader.values), pinned.and(difference.case));
            let units = shader.units.iter().map(|unit| (unit, Cases { values, effort, only }));
            let mut found =
                check(&Vec::from_iter(units), &own).into_iter().flat_map(|x| x.differences);
            found.any(|found| {
                (&found.runner, found.symptom) == (&difference.runner, difference.symptom)
                    && found.message.as_deref().map(gist) == difference.message.as_deref().map(gist)
            }) && is_valid(text)
        };
        let keep = difference.function.split('(').next().unwrap_or_default();
        let shrink = |text: &str, pinned: Option<&Values>| {
            fp64_lab_reduce::reduce(text, flat.language(), keep, |text| shows(text, pinned))
        };
        // Holding the input first keeps a large shader from drifting to some other fault in it. Any
        // input will do after that, as it must for `check` to show the fault on the result.
        let values = Values::new(&flat.text, self.seed, self.ranges);
        let held = difference.case.map(|_| shrink(&flat.text, Some(&values)));
        let start = held.as_deref().filter(|held| shows(held, None)).unwrap_or(&flat.text);
        Flat { text: shrink(start, None), glsl: flat.glsl }
    }

    /// Checks one function of a text on some of the runners.
    pub(super) fn check_flat(
        &self,
        flat: &Flat,
        function: Option<&str>,
        effort: Effort,
    ) -> Result<Check> {
        let (shader, mut whole) = ([self.units_of(flat, function)?], Check::default());
        check(&with_cases(&shader, effort), self.runners).into_iter().for_each(|x| whole.extend(x));
        Ok(whole)
    }

    /// Reduces the first difference that one of `suspects` shows. The other runners say who is at fault.
    pub fn reduce(
        &self,
        text: &ShaderText,
        function: Option<&str>,
        suspects: &[&dyn Runner],
        out: &Path,
    ) -> Result<Reduction> {
        let whole = Flat::of(text)?;
        if self.units_of(&whole, None)?.units.iter().all(Unit::is_parsed) {
            // This gives the usual error for a name that the shader lacks.
            self.units(out, text, function)?;
        } else if self.tint_accepts(&whole.text) == Some(false) {
            self.units(out, text, None)
                .context("Tint refuses this shader too, so it is no fault")?;
        }
        let found = Checker { runners: suspects, ..*self }.check_flat(
            &whole,
            function,
            Effort::THOROUGH,
        )?;
        let Some(first) = found.differences.iter().min_by_key(|found| found.symptom) else {
            let ran = found.checked.iter().filter(|row| row.inputs > 0).count();
            let why =
                found.checked.iter().find_map(|row| row.message.as_ref()).filter(|_| ran == 0);
            let why = why.map(|why| format!(", since nothing ran: {why}")).unwrap_or_default();
            bail!("there is nothing to reduce: `check` shows no difference on that runner{why}");
        };
        let reduced = self.shrink(&whole, first, Effort::THOROUGH);
        let function = Some(&*first.function).filter(|name| !name.is_empty());
        let mut check = self.check_flat(&reduced, function, Effort::THOROUGH)?;
        check.checked.iter_mut().for_each(|row| row.file = out.into());
        check.differences.iter_mut().for_each(|found| found.file = out.into());
        let difference = check.differences.iter().find(|found| found.runner == first.runner);
        let difference = difference.cloned().context("the difference does not show every time")?;
        let target = self.runners.iter().map(|x| x.target()).find(|x| x.id() == first.runner);
        let known = Known::new(*self)?;
        let known = known.of_reduced(&difference, &reduced.text).filter(|_| reduced.glsl.is_none());
        Ok(Reduction {
            tokens: [&whole, &reduced].map(|flat| fp64_lab_reduce::tokens(&flat.text)),
            code: target.and_then(|target| self.generated_code(&reduced, function, target)),
            target: target.cloned(),
            known: known.map(|fault| fault.name.clone()),
            workaround: known.and_then(|fault| fault.header.workaround.clone()),
            language: reduced.language(),
            shader: reduced.text,
            difference,
            checked: check.checked,
        })
    }

    /// What a target's compiler is given for a text, if it is the lab that gives it.
    fn generated_code(
        &self,
        flat: &Flat,
        function: Option<&str>,
        target: &Target,
    ) -> Option<(Backend, String)> {
        let row =
            RunnerName::of(target).filter(|name| name.row().translator != FrontEnd::Browser)?.row();
        let is_es = row.compiler == Compiler::Browser
            || RunnerName::of(target) == Some(RunnerName::AngleFxc)
            || target.variant.as_deref() == Some("es300");
        let backend = if is_es { Backend::Glsl } else { row.backend().unwrap_or(Backend::Spirv) };
        let dialect = if is_es { Dialect::GlslEs300 } else { backend.into() };
        let shader = self.units_of(flat, function).ok()?;
        let translation =
            shader.units.first()?.translate(&self.lab.tools.translator, dialect).ok()?;
        match translation.text() {
            Some(text) => Some((backend, text.to_owned())),
            None => Some((backend, fp64_lab_snapshot::render(backend, &translation.code).ok()?)),
        }
    }
}
