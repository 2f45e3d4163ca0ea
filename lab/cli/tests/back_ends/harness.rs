//! Runs small kernels on the runners themselves.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fp64_lab_kernel::{Job, Kernel};
use fp64_lab_runners::{Allowance, Outcome, Runner, Selector, Task, Tools};

pub const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The binary's tools, with FXC where `FP64_LAB_FXC` names it.
pub fn tools() -> Tools {
    let tools =
        Tools::built_in(Path::new(env!("CARGO_BIN_EXE_fp64-lab")), Allowance::new(TIME_LIMIT));
    Tools { fxc: std::env::var_os("FP64_LAB_FXC").map(PathBuf::from), ..tools }
}

/// The runners that `--runner` would select.
pub fn runners(tools: &Tools, selector: &str) -> Vec<Box<dyn Runner>> {
    let selector: Selector = selector.parse().unwrap();
    let mut found = selector.name.discover(tools).unwrap();
    found.retain(|runner| selector.matches(runner.target()));
    assert!(!found.is_empty(), "no runner is {selector}");
    found
}

/// A kernel with an output for each `u32` expression.
///
/// Its input words are `a`, `b` and `c`; as signed, `i`, `j` and `k`; as floats, `x`, `y` and `z`.
pub fn kernel(library: &str, outputs: &[&str]) -> Kernel {
    let mut kernel =
        Kernel { input_words: 3, output_words: outputs.len(), ..Kernel::over(library) };
    for (word, [plain, signed, float]) in
        [["a", "i", "x"], ["b", "j", "y"], ["c", "k", "z"]].iter().enumerate()
    {
        let input = kernel.input(word);
        kernel.body += &format!(
            "let {plain} = {input}; let {signed} = bitcast<i32>({input}); \
             let {float} = bitcast<f32>({input});\n"
        );
    }
    for (word, output) in outputs.iter().enumerate() {
        kernel.body += &format!("{} = {output};\n", kernel.output(word));
    }
    kernel
}

/// What a runner makes of one lane.
pub fn answer(runner: &dyn Runner, kernel: &Kernel, lane: [u32; 3]) -> Outcome {
    let words = runner.run(&Task::new(Job::new(kernel.clone(), [lane])))?;
    Ok(words[..kernel.output_words].to_vec())
}
