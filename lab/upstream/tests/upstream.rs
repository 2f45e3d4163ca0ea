//! Translators that are commands. Builds of a checkout need the binary, and are tested with it.

#![cfg(test)]
#![cfg(unix)]

use std::path::Path;
use std::time::Duration;

use fp64_lab_kernel::{Code, Fault, Stage};
use fp64_lab_translate::Dialect;
use fp64_lab_upstream::{Error, External, Unusable};

const AMPLE: Duration = Duration::from_secs(120);

fn translate(line: &str, wgsl: &str, dialect: Dialect) -> Result<Code, Fault> {
    let external = External::command(line, AMPLE).unwrap();
    Ok(external.translate(wgsl, "entry", Stage::Compute, dialect)?.code)
}

fn why(opened: Result<External, Error>) -> Unusable {
    let Err(Error::Command { why, .. }) = opened else { panic!("{opened:?}") };
    why
}

#[test]
fn code_comes_from_the_output_file_or_else_from_standard_output() {
    let text = |text: &str| Ok(Code::Text(text.to_owned()));
    assert_eq!(translate("cp {input} {output}", "copied", Dialect::Msl), text("copied"));
    let line = "sh -c 'cat $0; printf \" $1 $2\"' {input} {backend} {entry_point}";
    assert_eq!(translate(line, "printed", Dialect::Hlsl), text("printed hlsl entry"));
}

#[test]
fn spirv_must_be_whole_words() {
    let words = |bytes| translate("cat {input}", bytes, Dialect::Spirv);
    assert_eq!(words("abcd"), Ok(Code::Words(vec![0x6463_6261])));
    assert_eq!(words("abcde"), Err(Fault::failed("the command wrote no binary SPIR-V")));
}

#[test]
fn a_command_that_fails_or_writes_nothing_gives_no_code() {
    let outcome = |line| translate(line, "text", Dialect::Msl);
    assert!(matches!(outcome("false {input}"), Err(Fault::Exited { .. })));
    assert_eq!(outcome("true {input} {output}"), Err(Fault::failed("the command wrote no code")));
}

#[test]
fn a_bad_command_line_is_refused_before_anything_is_translated() {
    let command = |line| why(External::command(line, AMPLE));
    assert!(matches!(command("cat '{input}"), Unusable::OpenQuote));
    assert!(matches!(command("cat {output}"), Unusable::NoInput));
    assert!(matches!(command("no-such-program {input}"), Unusable::NoProgram));
    assert!(matches!(why(External::naga_cli(Path::new("echo"), AMPLE)), Unusable::NotNagaCli));
}
