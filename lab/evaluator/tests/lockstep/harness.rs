//! Makes a job of one case, and runs it on the reference and by each route.

use fp64_lab_evaluator::{Error, Expected, Program, Semantics, Undefined, expect_case, run_entry};
use fp64_lab_kernel::{
    Answer, Binding, BindingKind, Case, EntryJob, Language, Number, Place, Port, Stage,
};
use fp64_lab_khronos::{self as khronos, Passes, glsl_for_running, hlsl_for_running};
use fp64_lab_translate::{Dialect, Shader};

pub const ROUTES: [Dialect; 3] = [Dialect::Spirv, Dialect::Hlsl, Dialect::Glsl];

/// The entry point `main` with one case.
pub struct Trial(pub EntryJob);

pub fn floats<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(f32::to_bits)
}

fn port(place: Place, components: usize) -> Port {
    Port { name: String::new(), place, number: Number::F32, components, interpolate: None }
}

impl Trial {
    pub fn new(stage: Stage, source: &str) -> Self {
        Self(EntryJob {
            source: source.to_owned(),
            entry_point: "main".to_owned(),
            stage,
            workgroup_size: [1; 3],
            bindings: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            cases: vec![Case { contents: Vec::new(), inputs: Vec::new(), workgroups: [1; 3] }],
        })
    }

    /// Four invocations with the index `i`, over `data`, an array of words at binding 0.
    pub fn compute(declarations: &str, body: &str, data: &[u32]) -> Self {
        let source = format!(
            "{declarations}
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;
            @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {{
                let i = id.x;
                {body}
            }}"
        );
        Self::new(Stage::Compute, &source).bind(BindingKind::Storage { writable: true }, data)
    }

    pub fn workgroups(mut self, count: u32) -> Self {
        self.0.cases[0].workgroups[0] = count;
        self
    }

    /// Supplies the next binding.
    pub fn bind(mut self, kind: BindingKind, words: &[u32]) -> Self {
        let binding = self.0.bindings.len() as u32;
        self.0.bindings.push(Binding { name: format!("binding {binding}"), binding, kind });
        self.0.cases[0].contents.push(words.to_vec());
        self
    }

    /// Supplies a float at a location.
    pub fn input(mut self, location: u32, values: [f32; 4]) -> Self {
        self.0.inputs.push(port(Place::Location(location), 1));
        self.0.cases[0].inputs.push(floats(values).to_vec());
        self
    }

    pub fn output(mut self, place: Place, components: usize) -> Self {
        self.0.outputs.push(port(place, components));
        self
    }

    pub fn expect(&self) -> Result<Answer<Expected>, Undefined> {
        let spirv = Shader::parse(&self.0.source).unwrap().spirv_for_reference("main").unwrap();
        let program = Program::lower_entry_point(&spirv).unwrap();
        expect_case(&program, &self.0, &self.0.cases[0], Language::Wgsl).unwrap()
    }

    /// Runs a route's code, after `edit` has had its text.
    pub fn run_edited(
        &self,
        dialect: Dialect,
        edit: impl Fn(&str) -> String,
    ) -> Result<Answer, Error> {
        let code = Shader::parse(&self.0.source).unwrap().translate("main", dialect).unwrap();
        let (text, stage) = (edit(code.text().unwrap_or_default()), self.0.stage);
        let spirv = match dialect {
            Dialect::Spirv => khronos::optimize(code.words().unwrap(), Passes::Performance),
            Dialect::Hlsl => {
                let text = hlsl_for_running(&text, Program::DEMOTION);
                khronos::compile_for_counting(
                    &text,
                    khronos::Language::Hlsl,
                    stage,
                    &code.entry_point,
                )
            }
            _ => khronos::compile_glsl_with_lines(&glsl_for_running(&text), stage, &code.bindings),
        };
        let spirv = spirv.unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut program = Program::lower_entry_point(&spirv)?;
        if matches!(dialect, Dialect::Glsl | Dialect::GlslEs300) {
            program = program.without_gl_clip_space();
        }
        Ok(run_entry(&program, &self.0, Semantics::default())?.remove(0))
    }

    /// Checks that each route gives these words, which are all that are written, and that the
    /// reference allows them and not every other.
    pub fn gives(&self, routes: &[Dialect], words: &[u32]) {
        let expected = written(self.expect().unwrap());
        assert_eq!(expected.len(), words.len());
        for (place, (expected, &word)) in expected.iter().zip(words).enumerate() {
            let is_tight = expected.admits(word) && !expected.admits(word ^ 0x4040_0000);
            assert!(is_tight, "word {place} is {word:#x}, and the reference has {expected:?}");
        }
        for &route in routes {
            assert_eq!(written(self.run_edited(route, str::to_owned).unwrap()), words, "{route:?}");
        }
    }
}

/// The writable bindings' contents, and then the outputs.
pub fn written<Word>(answer: Answer<Word>) -> Vec<Word> {
    answer.contents.into_iter().chain(answer.outputs.into_iter().flatten()).flatten().collect()
}
