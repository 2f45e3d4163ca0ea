//! Sources as people keep them: templates, conditions, several files, Windows line ends.

#![cfg(test)]

use std::path::Path;

use fp64_lab_source::{Defines, Diagnostic, Part, Root, Source, read_text};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn defines(entries: &[&str]) -> Defines {
    Defines::try_from(entries.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap()
}

fn export(files: &[(&str, &str)], name: &str) -> Result<Source, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in files {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let part = Part::Export { file: files[0].0.into(), export: name.to_owned() };
    Root::Folder(folder.path().to_owned()).load(&[part])
}

fn place_of(source: &Source, needle: &str) -> (String, usize, usize) {
    let at = source.locate(source.text().find(needle).unwrap()).unwrap();
    (at.file.file_name().unwrap().to_str().unwrap().to_owned(), at.line, at.column)
}

const MAIN: &str = "// export const code = `decoy`;
import {leaves as inner} from './leaves.js';
const pattern = /[`/]/;
const SPLIT = 4097.0;
function f() { const code = `local`; }
export const code: string = /* wgsl */ `\\
#ifdef FAST
fast
#else
  ${inner}
#endif
split ${SPLIT} \\` $ é tail`;
";
const LEAVES: &str = "export const leaves = `\nfirst` + \"\\tsecond\\n\";";

#[test]
fn a_template_is_spliced_and_keeps_its_files_lines() {
    for (bom, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| format!("{bom}{}", text.replace('\n', newline));
        let source = export(&[("main.ts", &saved(MAIN)), ("leaves.ts", &saved(LEAVES))], "code");
        let source = source.unwrap().preprocess(&defines(&[])).unwrap();
        assert_eq!(source.text(), "  \nfirst\tsecond\n\nsplit 4097 ` $ é tail");
        assert_eq!(place_of(&source, "second"), ("leaves.ts".into(), 2, 13));
        assert_eq!(place_of(&source, "tail"), ("main.ts".into(), 12, 23));
    }
}

#[test]
fn a_variable_is_read_unless_something_may_change_it() {
    let read = |statement| {
        let script = format!("let n = 2; {statement}; export const code = `${{n}}`;");
        export(&[("a.ts", &script)], "code").map(|source| source.text().to_owned())
    };
    for change in [
        "n--",
        "++n",
        "n **= 3",
        "n ||= 5",
        "n >>>= 1",
        "switch (1) { case 1: n = 5 }",
        "[n, m] = pair",
        "({ n } = other)",
        "for (n of list) {}",
    ] {
        assert!(read(change).unwrap_err().to_string().contains("`n` changes here"), "{change}");
    }
    for reading in ["f(n == 1, n <= 2, n >= 3, n !== 4)", "a.n = 1", "const o = { n }", "f(n => 1)"]
    {
        assert_eq!(read(reading).unwrap(), "2", "{reading}");
    }
}

#[test]
fn what_cannot_be_read_without_running_the_script_is_refused() {
    for (script, complaint) in [
        ("export const code = `a`.replace('a', 'b');", "computed"),
        ("export const code = make();", "computed"),
        ("const n = 1 + 2; export const code = `${n}`;", "computed"),
        ("const a = 4096; const n = a + 1; export const code = `${n}`;", "computed"),
        ("const n = 6 ^ 3; export const code = `${n}`;", "computed"),
        ("export let code = `a`; code += `b`;", "`code` changes here"),
        ("var n = 1; if (fast) { n = 2 } export const code = `${n}`;", "`n` changes here"),
        ("export const code = `${a ? b : c}`;", "only `${name}`"),
        ("export const code = `${code}`;", "into itself"),
        ("export const code = `open", "not closed"),
        ("import {a} from 'pkg'; export const code = a;", "relative imports"),
        ("export const coda = ``;", "did you mean `coda`"),
    ] {
        let message = export(&[("a.ts", script)], "code").unwrap_err().to_string();
        assert!(message.contains(complaint), "{script}: {message}");
    }
}

#[test]
fn a_sum_with_a_string_joins_its_terms() {
    let script =
        "let n = 1; const inf = 'x'; other.n = n == 2; export const code = n + inf + n + 2;";
    assert_eq!(export(&[("a.js", script)], "code").unwrap().text(), "1x12");
}

#[test]
fn a_doubling_template_is_refused() {
    let levels = (1..40).map(|n| format!("const a{n} = `${{a{0}}}${{a{0}}}`;\n", n - 1));
    let script = format!("const a0 = ``;\n{}", levels.collect::<String>());
    assert!(export(&[("a.js", &script)], "a39").unwrap_err().message.contains("splices"));
}

#[test]
fn conditions_choose_branches() {
    let text = "#if defined(A) && !(B >= 2) // why\na\n#elif B\nb\n# ifndef C\nc\n#endif\n#else\nd\n#endif\n";
    for (set, kept) in [
        (&["A"][..], "a\n"),
        (&["A", "B=2"], "b\nc\n"),
        (&["B", "C"], "b\n"),
        (&["B", "C=false"], "b\nc\n"),
        (&[], "d\n"),
    ] {
        assert_eq!(Source::from_text("a", text).preprocess(&defines(set)).unwrap().text(), kept);
    }
}

#[test]
fn unbalanced_conditions_name_their_line() {
    for (text, line) in [("\n#ifdef A\n", 2), ("#endif", 1), ("#if 1\n#else\n#else\n#endif", 3)] {
        let error = Source::from_text("a.wgsl", text).preprocess(&defines(&[])).unwrap_err();
        assert!(error.to_string().contains(&format!("a.wgsl:{line}:1")), "{error}");
    }
}

#[test]
fn bindings_are_numbered_outside_comments() {
    let text = "// @binding(9)\n@group(1) @binding(auto) a @binding( 3u ) @group(G + (1)) b";
    let source = Source::from_text("a", text);
    assert!(
        source
            .with_auto_bindings()
            .text()
            .ends_with("@binding(4) a @binding( 3u ) @group(G + (1)) b")
    );
    let moved = source.with_bindings_from(2);
    assert_eq!(moved.text(), "// @binding(9)\n@group(0) @binding(2) a @binding(3) @group(0) b");
    assert_eq!(moved.origin(moved.text().len() - 1), Some((Path::new("a"), text.len() - 1)));
}

#[test]
fn comments_nest_and_hide_attributes() {
    let text = "/* /* // */ @binding(9) */ @ /**/ binding(/* ) */ 0x2) a // \u{2028}@binding(4,) b";
    let source = Source::from_text("a", text);
    assert_eq!(source.first_free_binding(), 5);
    assert!(source.with_bindings_from(0).text().contains("(9) */ @ /**/ binding(0) a"));
}

#[test]
fn tokens_keep_a_number_whole() {
    let tokens = fp64_lab_source::wgsl_tokens("é1.x-1e-3f+0x1e+.5-0x1p-2/*/ */>=");
    let words: Vec<&str> = tokens.map(|(_, token)| token).collect();
    assert_eq!(words.join(" "), "é1 . x - 1e-3f + 0x1e + .5 - 0x1p-2 > =");
}

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(64), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_script_gives_text_or_a_drawable_error(tail in soup(&[
        "`", "${", "}", "{", "\\", "'", "\"", "/", "*", "\n", "\r", "é", "code", "u", "x", " ", "+",
        ";", "const ", "=", "import ", "from", "1.5", "[",
    ])) {
        match export(&[("a.ts", &format!("export const code = {tail}"))], "code") {
            Ok(source) => prop_assert!(!source.text().contains('\r')),
            Err(error) => prop_assert!(error.to_string().contains("a.ts")),
        }
    }

    #[test]
    fn every_kept_byte_maps_to_itself(text in soup(&[
        "#if A\n", "#ifdef B\r\n", "#else\n", "#endif\n", "#elif ", "(", "!", "é", "x", "\n", "\r\n",
    ])) {
        match Source::from_text("a", &text).preprocess(&defines(&["A"])) {
            Ok(source) => for (at, byte) in source.text().bytes().enumerate() {
                prop_assert_eq!(text.as_bytes()[source.origin(at).unwrap().1], byte);
            },
            Err(error) => prop_assert!(error.location.is_some()),
        }
    }
}

#[test]
fn a_missing_file_gets_the_name_of_its_nearest_neighbour() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pair.wgsl"), "").unwrap();
    let message = |name| read_text(&folder.path().join(name)).unwrap_err().message;
    assert!(message("pari.wgsl").ends_with("did you mean `pair.wgsl`?"));
    assert!(!message("elsewhere.wgsl").contains("did you mean"));
}

#[test]
fn every_kind_of_line_end_gives_the_same_text_and_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let script = ["// A comment.", "export const code = `first", "second`;"].join(end);
        let source = export(&[("a.ts", &script)], "code").unwrap();
        assert_eq!(source.text(), "first\nsecond");
        assert_eq!(place_of(&source, "second"), ("a.ts".into(), 3, 1));
    }
}

#[test]
fn only_directives_enable_extensions() {
    let wgsl =
        "// enable a;\ndiagnostic(off, b); enable c,\n d; requires e; enable f; const g = 1;";
    assert_eq!(fp64_lab_source::enabled_extensions(wgsl), ["c", "d", "f"]);
}
