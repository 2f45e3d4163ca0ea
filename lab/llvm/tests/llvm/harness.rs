//! Kernels from one WGSL expression, run by LLVM and by the evaluator.

use std::time::Duration;

use fp64_lab_evaluator::{Program, Semantics};
use fp64_lab_kernel::{Fault, Job, Kernel, Stage};
use fp64_lab_llvm::{Compiler, Launch, Toolchain, Variant};
use fp64_lab_translate::{Dialect, Shader, Translation};

pub type Outcome = Result<Vec<u32>, Fault>;

pub const AMPLE: Duration = Duration::from_secs(300);

/// A job and its MSL, which a test may spoil.
pub struct Case {
    pub job: Job,
    pub msl: String,
    translation: Translation,
    shader: Shader,
}

/// A kernel whose lanes give the four 32-bit scalars of `expression`.
///
/// It may use the floats `a`, `b` and `c`, their bits `u`, `v` and `w`, and `i` and `j`, the signed
/// forms of `u` and `v`. Each has four components.
pub fn kernel(library: &str, expression: &str) -> Kernel {
    let mut kernel = Kernel::over(library);
    let p = kernel.prefix.clone();
    (kernel.input_words, kernel.output_words) = (12, 4);
    kernel.body = format!(
        "let u = {p}in0; let v = {p}in1; let w = {p}in2;
         let i = bitcast<vec4i>(u); let j = bitcast<vec4i>(v);
         let a = bitcast<vec4f>(u); let b = bitcast<vec4f>(v); let c = bitcast<vec4f>(w);
         {p}out0 = bitcast<vec4u>({expression});\n"
    );
    kernel
}

impl Case {
    pub fn new(kernel: Kernel, lanes: &[[u32; 12]]) -> Self {
        let wgsl = kernel.wgsl(Stage::Compute);
        let shader = Shader::parse(&wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
        let translation = shader.translate(&kernel.entry_point(Stage::Compute), Dialect::Msl);
        let translation = translation.unwrap();
        let msl = translation.text().unwrap().to_owned();
        Self { job: Job::new(kernel, lanes), msl, translation, shader }
    }

    /// One lane, with every component of `a`, `b` and `c` set.
    pub fn of(library: &str, expression: &str, values: [f32; 3]) -> Self {
        Self::new(kernel(library, expression), &[std::array::from_fn(|i| values[i / 4].to_bits())])
    }

    pub fn edited(mut self, old: &str, new: &str) -> Self {
        assert!(self.msl.contains(old), "no `{old}` in:\n{}", self.msl);
        self.msl = self.msl.replace(old, new);
        self
    }

    pub fn launch(&self) -> Result<Launch<'_>, Fault> {
        let Translation { entry_point, bindings, .. } = &self.translation;
        Launch::new(&self.msl, entry_point, bindings, &self.job)
    }

    pub fn strict(&self) -> Vec<u32> {
        let entry_point = self.job.kernel.entry_point(Stage::Compute);
        let spirv = self.shader.translate(&entry_point, Dialect::Spirv).unwrap();
        let program = Program::lower(spirv.words().unwrap()).unwrap();
        fp64_lab_evaluator::run(&program, &self.job, Semantics::default()).unwrap()
    }
}

pub fn compiler(time_limit: Duration) -> Compiler {
    Compiler::new(Toolchain::find().unwrap(), time_limit)
}

pub fn run(compiler: &Compiler, variant: Variant, cases: &[Case]) -> Vec<Outcome> {
    let launches: Vec<Launch> = cases.iter().map(|case| case.launch().unwrap()).collect();
    compiler.run(variant, &launches.iter().collect::<Vec<_>>())
}
