//! Entry points with their resources, for tests that know the right answer.

use fp64_lab_kernel::{
    Answer, Binding, BindingKind, Case, EntryJob, Fault, Number, Place, Port, Stage,
};
use fp64_lab_llvm::{Launch, Variant};
use fp64_lab_translate::{Dialect, Shader, Translation};
use strum::VariantArray;

use crate::harness::{AMPLE, compiler};

pub const WRITABLE: BindingKind = BindingKind::Storage { writable: true };

/// The entry point `run` with one case, and its MSL, which a test may spoil.
pub struct Entry {
    pub job: EntryJob,
    msl: String,
    translation: Translation,
}

fn port(place: Place, components: usize) -> Port {
    Port { name: String::new(), place, number: Number::F32, components, interpolate: None }
}

pub fn floats<const N: usize>(values: [f32; N]) -> Vec<u32> {
    values.map(f32::to_bits).to_vec()
}

impl Entry {
    pub fn new(wgsl: &str) -> Self {
        let shader = Shader::parse(wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
        let translation = shader.translate("run", Dialect::Msl).unwrap();
        let job = EntryJob {
            source: wgsl.to_owned(),
            entry_point: "run".to_owned(),
            stage: shader.entry_points()[0].stage.unwrap_or(Stage::Compute),
            workgroup_size: shader.whole_module().entry_points[0].workgroup_size,
            bindings: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            cases: vec![Case { contents: Vec::new(), inputs: Vec::new(), workgroups: [1; 3] }],
        };
        Self { job, msl: translation.text().unwrap().to_owned(), translation }
    }

    pub fn bind(mut self, binding: u32, kind: BindingKind, words: Vec<u32>) -> Self {
        self.job.bindings.push(Binding { name: String::new(), binding, kind });
        self.job.cases[0].contents.push(words);
        self
    }

    pub fn input(mut self, location: u32, words: Vec<u32>) -> Self {
        self.job.inputs.push(port(Place::Location(location), words.len() / 4));
        self.job.cases[0].inputs.push(words);
        self
    }

    pub fn output(mut self, place: Place, components: usize) -> Self {
        self.job.outputs.push(port(place, components));
        self
    }

    pub fn edited(mut self, old: &str, new: &str) -> Self {
        assert!(self.msl.contains(old), "no `{old}` in:\n{}", self.msl);
        self.msl = self.msl.replace(old, new);
        self
    }

    /// The answer to its first case, on which every variant must agree.
    pub fn run(&self) -> Result<Answer, Fault> {
        let Translation { entry_point, bindings, .. } = &self.translation;
        let launch = Launch::of_entry(&self.msl, entry_point, bindings, &self.job)?;
        let compiler = compiler(AMPLE);
        let run = |variant| compiler.run_entries(variant, &[&launch]).remove(0);
        let exact = run(Variant::SafeUnfused);
        for &variant in &Variant::VARIANTS[1..] {
            assert_eq!(run(variant), exact, "{variant}");
        }
        Ok(exact?.remove(0))
    }
}
