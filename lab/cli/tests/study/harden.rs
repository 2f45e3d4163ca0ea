//! `harden`, on generated programs whose fences have been taken out.

use fp64_lab_audit::harden::{Request, harden};
use fp64_lab_runners::Task;
use fp64_lab_source::{Defines, ShaderText, Source};
use rayon::prelude::*;

use crate::case::{Case, job};
use crate::sample::{Audited, audit};

const PROGRAMS: usize = 16;

#[test]
fn hardening_a_generated_program_proves_it_and_changes_no_bit() {
    let is_proved = |case: &Case| matches!(audit(case), Audited::Proved(_));
    // `harden` has no fence for a matrix, and takes the program's own texel if it has one.
    let suits = |text: &str| text.contains("return textureLoad(fp64_") && !text.contains("mat2x2f");
    let cases =
        (0..).map(Case::new).filter(|it| !it.is_doubtful && suits(&it.template) && is_proved(it));
    let unfenced = cases.map(|it| it.without_fences()).filter(|it| !is_proved(it));
    unfenced.take(PROGRAMS).collect::<Vec<Case>>().par_iter().for_each(|case| {
        let run = |text: &str| {
            let shader =
                &ShaderText::of_wgsl(Source::from_text("", text), Defines::default()).unwrap();
            let (function, compile) = (Some("subject"), &fp64_lab_khronos::compile_lifted);
            harden(Request { function, ..Request::new(shader, compile) }).unwrap()
        };
        let hardened = run(&case.wgsl());
        let text = &hardened.text;
        assert!(hardened.remaining.is_empty(), "{}\n{text}", hardened.remaining[0].drawn);
        assert_eq!(run(text).text, *text);

        let bits = |library: &str| {
            let mut job = job(&[case]);
            job.kernel.library = library.to_owned();
            Task::new(job).run_strict().unwrap()
        };
        assert_eq!(bits(text), bits(&case.wgsl()), "{text}");
    });
}
