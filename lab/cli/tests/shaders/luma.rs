//! luma.gl 10's library, as its maintainer would gate it. It has no entry point.

use crate::support::{Project, repository};
use crate::{CLEAN, JOB, accepted, change, commit, heading};

const CONFIG: &str = r#"
runners = ["strict"]
pull_request.runners = ["strict"]

[shaders.fp64]
source = [
  { file = "fp64-arithmetic-wgsl.ts", export = "fp64arithmeticWGSL" },
  { file = "fp64-functions-wgsl.ts", export = "fp64functionsWGSL" },
]
defines = ["LUMA_FP64_CODE_ELIMINATION_WORKAROUND"]
"#;
const FUNCTIONS: &str = "fp64-functions-wgsl.ts";
const RETURN: &str = "return fp64_scale_fp64(result, i32(exponent));";
const REVIEW: &str = "ci run pull-request --base HEAD";

/// A temporary copy of the installed library, accepted and committed.
fn luma() -> Project {
    let installed = repository().join("matrix/peers/node_modules/@luma.gl/shaders");
    let files = installed.join("src/modules/math/fp64").read_dir();
    let project = Project::empty();
    for file in files.expect("run `npm ci --prefix matrix/peers` first").map(Result::unwrap) {
        std::fs::copy(file.path(), project.path("").join(file.file_name())).unwrap();
    }
    project.write("fp64-lab.toml", CONFIG);
    let project = accepted(project);
    commit(&project);
    project
}

/// Runs the job, which must fail with an annotation on `exp_fp64` that says each of some things.
fn fails_at_exp(project: &Project, said: &[&str]) {
    let source = project.read(FUNCTIONS);
    let line = 1 + source.lines().position(|line| line.starts_with("fn exp_fp64(")).unwrap();
    let out = project.expect(1, REVIEW).out;
    let place = format!("file={FUNCTIONS},line={line}::");
    let errors: Vec<&str> =
        out.lines().filter(|it| it.starts_with("::error") && it.contains(&place)).collect();
    for words in said {
        assert!(errors.iter().any(|error| error.contains(words)), "no `{words}` in {out}");
    }
}

#[test]
fn exp_may_neither_drop_its_low_word_nor_inline_sixty_more_calls() {
    let project = luma();
    project.expect(0, REVIEW);
    assert_eq!(heading(&project, JOB), CLEAN);

    // Accepting the new code, as any edit needs, excuses neither fault.
    let dropped = "return vec2f(fp64_scale_fp64(result, i32(exponent)).x, 0.0);";
    project.edit(FUNCTIONS, RETURN, dropped);
    fails_at_exp(&project, &["differs from its snapshot, in `exp_fp64`"]);
    project.expect(0, "snapshot --accept");
    fails_at_exp(&project, &["results-exp_fp64 agrees with its", "low word is now always zero"]);

    let calls = "result = mul_fp64(result, vec2f(1.0, 0.0));\n".repeat(60);
    change(&project, FUNCTIONS, dropped, &format!("{calls}{RETURN}"));
    fails_at_exp(
        &project,
        &["cost-exp_fp64/", "over budget", "`exp_fp64` calls `mul_fp64` 62 times"],
    );
}
