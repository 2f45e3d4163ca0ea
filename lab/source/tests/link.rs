//! The imports and definitions of naga_oil, Vello and WESL, and the other ways to name a shader.

#![cfg(test)]

use std::path::Path;

use fp64_lab_source::{
    Diagnostic, Language, ShaderCommand, ShaderFile, ShaderText, Stage, Syntax, wgsl_tokens,
};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Reads the first file, with `lib` included if there is one.
fn read_with(files: Files, set: impl FnOnce(&mut ShaderFile)) -> Result<ShaderText, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let include = Vec::from_iter(Some(folder.path().join("lib")).filter(|lib| lib.is_dir()));
    let mut file =
        ShaderFile { path: folder.path().join(files[0].0), include, ..ShaderFile::default() };
    set(&mut file);
    file.read(drop)
}

fn read(files: Files, defines: &str) -> Result<ShaderText, Diagnostic> {
    read_with(files, |file| file.defines = defines.split_whitespace().map(Into::into).collect())
}

fn words(text: &str) -> String {
    Vec::from_iter(wgsl_tokens(text).map(|(_, token)| token)).join(" ")
}

#[track_caller]
fn links(files: Files, defines: &str, expected: &str) {
    assert_eq!(words(read(files, defines).unwrap().source.text()), words(expected));
}

#[track_caller]
fn refuses(files: Files, defines: &str, place: &str, reason: &str) {
    let error = read(files, defines).unwrap_err();
    let at = error.location.as_ref().unwrap_or_else(|| panic!("{error}"));
    assert_eq!(format!("{}:{}", name(&at.file), at.line), place, "{error}");
    assert!(error.message.contains(reason), "{error}");
}

fn name(file: &Path) -> &str {
    file.file_name().unwrap().to_str().unwrap()
}

const OIL: (&str, &str) = (
    "lib/deep/any name.wgsl",
    "#define_import_path geo::pairs\nconst K = 2.0;\nfn scale(x: f32) -> f32 { return x * K; }\nfn idle() {}",
);
const SCALED: &str = "const K = 2.0; fn scale(x: f32) -> f32 { return x * K; }";

#[test]
fn every_form_of_naga_oils_import_gives_the_same_module() {
    for (import, call) in [
        ("#import geo::pairs::scale", "scale"),
        ("#import geo::pairs::scale;", "scale"),
        ("  # import geo::pairs::scale as times // why", "times"),
        ("#import geo::pairs", "pairs::scale"),
        ("#import geo::pairs as p", "p::scale"),
        ("#import geo", "geo::pairs::scale"),
        ("#import geo::{\n  absent::thing, // }\n  pairs::{K, scale as s,},\n}", "s"),
        ("#import geo::pairs::K, geo::pairs::scale", "scale"),
        ("#import geo::pairs K, scale", "scale"),
        ("#import \"deep/any name.wgsl\"::scale", "scale"),
        ("#import \"embedded://deep/any name.wgsl\" as q", "q::scale"),
        ("", "geo::pairs::scale"),
    ] {
        let main = format!("{import}\nfn f() -> f32 {{ return {call}(1.0); }}");
        let expected = format!("fn f() -> f32 {{ return scale(1.0); }} {SCALED}");
        links(&[("app/a.wgsl", &main), OIL], "", &expected);
    }
}

#[test]
fn naga_oils_definitions_choose_and_fill_in_code() {
    let main = "#define OWN 7\n/*\n#ifdef IN_A_COMMENT\n*/\n#ifdef A\nconst a = #{A}u;\n#else ifdef B\n\
                const b = #B + #OWN;\n#else if N >= 3\nalias c = ##T##;\n#else // N\nconst d = 0;\n#endif A";
    let files = &[("a.wgsl", main)];
    links(files, "A=0", "const a = 0u;");
    links(files, "B=-4", "const b = -4 + 7;");
    links(files, "N=3 T=vec2f", "alias c = vec2f;");
    links(files, "N=2", "const d = 0;");
    refuses(files, "", "a.wgsl:9", "--define N=VALUE");
    refuses(files, "N=3", "a.wgsl:10", "--define T=VALUE");
    refuses(files, "N=many", "a.wgsl:9", "not a number");
}

#[test]
fn only_code_that_is_reached_needs_its_values() {
    let lib =
        ("l.wgsl", "#define_import_path l\nconst A = #{X};\nconst B = #{Y}u + #{Z};\nconst C = 1;");
    links(&[("a.wgsl", "const c = l::C;"), lib], "", "const c = C; const C = 1;");
    refuses(&[("a.wgsl", "const c = l::B;"), lib], "", "l.wgsl:3", "Y=VALUE --define Z=VALUE");
}

#[test]
fn a_name_changes_only_where_it_would_mean_two_things() {
    let one =
        ("one.wesl", "fn step2() {} fn saturate() {} var<private> view: f32; fn go() { step2(); }");
    let two = ("two.wesl", "fn go() { let a = saturate(1.0); }");
    let main = |body: &str| format!("import package::{{one, two}}; fn step2() {{ {body} }}");
    links(
        &[("a.wesl", &main("one::go(); two::go(); one::saturate();")), one, two],
        "",
        "fn step2() { go(); two_go(); one_saturate(); } fn one_step2() {} fn one_saturate() {}
         fn go() { one_step2(); } fn two_go() { let a = saturate(1.0); }",
    );
    for (body, expected) in [
        ("let view = one::view;", "let view = view; } var<private> view"),
        ("{ let view = 1; } _ = one::view;", "{ let view = 1; } _ = view; } var<private> view"),
        ("let view = 1; _ = one::view;", "let view = 1; _ = one_view; } var<private> one_view"),
        (
            "for (var view = 0;;) { _ = one::view; }",
            "for (var view = 0;;) { _ = one_view; } } var<private> one_view",
        ),
    ] {
        links(&[("a.wesl", &main(body)), one], "", &format!("fn step2() {{ {expected}: f32;"));
    }
}

#[test]
fn members_parameters_locals_and_attributes_are_not_imports() {
    let code = "struct S { n: u32 } fn f(@builtin(position) p: vec4f, s: S) { let m = s.n; \
                switch m + p.x { case one: {} default: {} } }";
    let main = format!("import package::l::{{n, position, p, m, s, f2 as one}}; {code}");
    let expected = code.replace("one", "f2") + "const f2 = 1u;";
    links(&[("a.wesl", &main), ("l.wesl", "const f2 = 1u;")], "", &expected);
}

#[test]
fn an_imported_entry_point_is_a_function_and_directives_come_first() {
    let lib = "enable f16;\n#define_import_path l\nconst_assert true;\n\
               @fragment fn shade(@location(0) c: vec4f) -> @location(0) vec4f { return c; }";
    links(
        &[("a.wgsl", "#import l::shade\nenable f16;\nfn f() { shade(vec4f()); }"), ("l.wgsl", lib)],
        "",
        "enable f16; fn f() { shade(vec4f()); } const_assert true; fn shade(c: vec4f) -> vec4f { return c; }",
    );
}

#[test]
fn what_older_nagas_took_as_understood_is_spelt_out() {
    let code = "struct V { @location(0) n: vec2<u32>, @location(1) x: f32, @interpolate(flat) @location(2) i: i32 }
        var<push_constant> push_constant: u32; var all: binding_array<sampler>;";
    let expected = (code.replace("@location(0)", "@interpolate(flat) @location(0)"))
        .replace("<push_constant>", "<immediate>");
    let main = format!("#define_import_path a\n{code}");
    links(&[("a.wgsl", &main)], "", &format!("enable wgpu_binding_array; {expected}"));
    links(&[("a.wesl", code)], "", code);
}

#[test]
fn vellos_imports_share_one_namespace() {
    let files = &[
        (
            "a.wgsl",
            "#import tile\n#import config\n#enable f16;\nvar<private> scene: Tile;\nfn f() { read(); }",
        ),
        (
            "shared/tile.wgsl",
            "#import config\nstruct Tile { c: Config }\nfn read() { _ = scene; }\nfn idle() {}",
        ),
        (
            "shared/config.wgsl",
            "#ifdef small\nalias Config = u32;\n#else\nalias Config = vec4u;\n#endif",
        ),
        ("config.wgsl", "not this one"),
    ];
    let expected =
        "enable f16; alias Config = u32; struct Tile { c: Config } fn read() { _ = scene; }
                    var<private> scene: Tile; fn f() { read(); }";
    links(files, "small", expected);
    assert_eq!(read(files, "").unwrap().modules[0].syntax, Syntax::Vello);
    refuses(&[("a.wgsl", "\n#import tiles"), files[1]], "", "a.wgsl:2", "did you mean `tile`?");
}

#[test]
fn wesls_conditions_take_any_node() {
    let main =
        "struct S { @if(A) m: array<f32, 2>, @location(0) @elif(B && !C) n: f32, @else o: f32 }
        @if(A) fn f(@if(B) p: array<f32, 2>, q: f32) {
            @if(B) if q > 0.0 { } else if q < 0.0 { } else { }
            @else { let x = 1; @if(C) x2(); }
            switch 1 { @if(C) case 1, 2 { } default { } }
        }
        @else { const g = 1; const h = constants::N - constants::M; }";
    let files = &[("a.wesl", main)];
    let with_a =
        "struct S { m: array<f32, 2>, } fn f(q: f32) { let x = 1; switch 1 { default { } } }";
    links(files, "A=0 C=false", with_a);
    links(
        files,
        "B N=4 M=-1",
        "struct S { @location(0) n: f32, } const g = 1; const h = 4 - (-1);",
    );
    links(
        files,
        "A B C",
        "struct S { m: array<f32, 2>, } fn f(p: array<f32, 2>, q: f32) {
            if q > 0.0 { } else if q < 0.0 { } else { } switch 1 { case 1, 2 { } default { } } }",
    );
    refuses(&[("a.wesl", "const a = 1;\n@else const b = 1;")], "", "a.wesl:2", "has no `@if`");
}

#[test]
fn wesls_paths_find_their_packages() {
    let library = [
        ("app/Cargo.toml", ""),
        ("app/src/util.wesl", "const a = 1;"),
        ("app/src/package.wesl", "const top = 0; public import package::util::a as again;"),
        ("app/src/draw/util.wesl", "const b = 2;"),
        ("app/src/draw/only.wgsl", "const c = 3;"),
        ("lib/noise_kit-1.2.0/src/perlin.wesl", "const d = package::seed::e;"),
        ("lib/noise_kit-1.2.0/src/seed.wesl", "const e = 5;"),
    ];
    for (import, used, expected) in [
        ("import package::draw::only::c;", "package::util::a", "a; const a = 1;"),
        ("import super::util::b;", "b", "b; const b = 2;"),
        ("import super::super::util as u;", "u::a", "a; const a = 1;"),
        ("import {package::draw::only::*};", "c", "c; const c = 3;"),
        ("import package::{top, again};", "top + again", "top + a; const top = 0; const a = 1;"),
        ("import noise_kit::perlin;", "perlin::d", "d; const d = e; const e = 5;"),
    ] {
        let main = format!("{import} const x = {used};");
        let files = [&[("app/src/draw/main.wesl", main.as_str())], &library[..]].concat();
        links(&files, "", &format!("const x = {expected}"));
    }
    let doubtful =
        [&[("app/src/draw/main.wesl", "const x = package::util::a;")], &library[..]].concat();
    refuses(&doubtful, "", "main.wesl:1", "could be");
    let told = [&doubtful[..], &[("app/wesl.toml", "[package]\nroot = 'src'")]].concat();
    links(&told, "", "const x = a; const a = 1;");
}

#[test]
fn the_map_leads_back_to_what_was_written() {
    let main = "\u{feff}#import geo::pairs\r\nfn f() -> f32 { return 1.0 + pairs::K; }\r\n";
    let text = read(&[("a.wgsl", main), OIL], "IDLE").unwrap();
    let at = |needle: &str| text.source.text().find(needle).unwrap();
    let (file, written) = text.source.written(at("1.0")..at("; }")).unwrap();
    assert_eq!((name(file), &main[written]), ("a.wgsl", "1.0 + pairs::K"));
    assert_eq!(text.source.locate(at("2.0")).unwrap().line, 2);
    assert!(text.source.is_imported(at("2.0")) && !text.source.is_imported(at("1.0")));
    let modules = text.modules.iter().map(|module| (module.syntax, module.path.as_deref()));
    assert_eq!(
        Vec::from_iter(modules),
        [(Syntax::NagaOil, None), (Syntax::NagaOil, Some("geo::pairs"))]
    );
    assert_eq!(text.idle_defines, ["IDLE"]);
}

#[test]
fn mistakes_name_their_line() {
    let twin = ("lib/twin.wgsl", "#define_import_path geo::pairs\nconst K = 3.0;");
    let guarded = ("g.wesl", "\n@if(A) const k = 1;");
    for (main, place, reason) in [
        ("\n#import geo::pears::K\nconst a = K;", "a.wgsl:2", "did you mean `geo::pairs`?"),
        ("#import geo::pairs\nconst a = pairs::scales;", "a.wgsl:2", "did you mean `scale`?"),
        ("#import geo::{pairs\nconst a = 1;", "a.wgsl:2", "in this import"),
        ("#import geo::pairs\n#endfi", "a.wgsl:2", "did you mean `endif`?"),
        ("#import geo::pairs\n#ifdef A", "a.wgsl:2", "has no `#endif`"),
        ("#import geo::pairs\nfn f() {", "a.wgsl:2", "is not closed"),
        ("#import geo::pairs\noverride fn pairs::idle() {}", "a.wgsl:2", "`override fn`"),
        ("#import geo::pairs::{K, idle as K}\nconst a = K;", "a.wgsl:1", "imported twice"),
        ("import package::g::k;\nconst a = k;", "a.wgsl:1", "g.wesl:2:14 declares one"),
    ] {
        refuses(&[("a.wgsl", main), OIL, guarded], "", place, reason);
    }
    refuses(&[("a.wgsl", "const a = geo::pairs::K;"), OIL, twin], "", "a.wgsl:1", "could be");
}

#[test]
fn cycles_end_and_growth_is_refused() {
    let files = &[
        ("a.wesl", "import package::b::g; fn f() { g(); } const k = 1;"),
        ("b.wesl", "fn g() { _ = package::a::k; } public import package::b::lost;"),
    ];
    links(files, "", "fn f() { g(); } const k = 1; fn g() { _ = k; }");
    refuses(
        &[("a.wesl", "const a = package::b::lost;"), files[1]],
        "",
        "b.wesl:1",
        "has no `lost`",
    );
    let long = format!("#define X {}\nconst a = {}1;", "9".repeat(10_000), "#X + ".repeat(1000));
    refuses(&[("a.wgsl", &long)], "", "a.wgsl:2", "8 MiB");
    refuses(
        &[("a.wgsl", &format!("const a = {}b;", "a::".repeat(40)))],
        "",
        "a.wgsl:1",
        "32 names",
    );
    refuses(&[("a.wesl", &"import a::*;".repeat(65))], "", "a.wesl:1", "64 imports");
    let chain =
        Vec::from_iter((0..70).map(|n| (format!("m{n}.wgsl"), format!("#import m{}", n + 1))));
    let chain = Vec::from_iter(chain.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    refuses(&chain, "", "m64.wgsl:1", "limit of 64");
}

#[test]
fn a_rust_string_keeps_its_lines() {
    let code = "// const DS: &str = \"decoy\";\nconst Q: char = '\"';\nmod m { pub static HEAD: &'static str =\n\
                \"fn a() {}\\n\\\n    fn b() {} // \\u{e9}\\\"\\n\"; }\n\
                pub const DS: &str = const_format::concatcp!(HEAD, r#\"fn c() {} // \"\n\"#, include_str!(\"d.wgsl\"));\n\
                const MADE: &str = HEAD.trim();";
    let export = |name: &str| {
        read_with(&[("a.rs", code), ("d.wgsl", "\nfn d() {}")], |file| {
            file.export = Some(name.into())
        })
    };
    let source = export("DS").unwrap().source;
    assert_eq!(source.text(), "fn a() {}\nfn b() {} // é\"\nfn c() {} // \"\n\nfn d() {}");
    let line = |needle| source.locate(source.text().find(needle).unwrap()).unwrap().line;
    assert_eq!(["fn a", "fn b", "fn c", "fn d"].map(line), [4, 5, 6, 2]);
    assert_eq!(export("MADE").unwrap_err().location.unwrap().line, 8);
    assert!(export("HEADS").unwrap_err().message.contains("did you mean `HEAD`?"));
}

#[test]
fn a_language_is_told_by_name_or_else_by_text() {
    let told = |name, text| read(&[(name, text)], "").map(|text| (text.language, text.stage));
    assert_eq!(told("a.vert", ""), Ok((Language::Glsl, Some(Stage::Vertex))));
    assert_eq!(told("a.fragment.glsl", ""), Ok((Language::Glsl, Some(Stage::Fragment))));
    assert_eq!(
        told("a.txt", "// fn f(\nvec2 add(vec2 a) { return a; }"),
        Ok((Language::Glsl, None))
    );
    assert_eq!(told("a.txt", "// void main() {\nfn f() {}"), Ok((Language::Wgsl, None)));
    for (name, text, language) in [
        ("a.hlsl", "", "HLSL"),
        ("a.txt", "float4 main() : SV_Target { return 0; }", "HLSL"),
        ("a.txt", "#include <metal_stdlib>\nfloat4 f() {}", "MSL"),
        ("a.slang", "", "Slang"),
        ("a.spv", "", "SPIR-V"),
    ] {
        assert!(told(name, text).unwrap_err().message.contains(&format!("is {language}, and")));
    }
}

#[cfg(unix)]
#[test]
fn a_command_runs_in_its_folder_within_limits() {
    let run = |line: &str| {
        read_with(&[("it's.txt", "#import l\nconst a = b;"), ("l.wgsl", "const b = 1;")], |file| {
            let folder = file.path.parent().unwrap().to_owned();
            file.command = Some(ShaderCommand { line: line.into(), folder });
            file.path = "printed".into();
        })
    };
    assert_eq!(
        words(run("cat \"it's.txt\"").unwrap().source.text()),
        "const b = 1 ; const a = b ;"
    );
    for (line, reason) in [
        ("cat absent", "absent"),
        ("true", "printed nothing"),
        ("yes", "limit of 8388608 bytes"),
        ("cat 'open", "quote"),
    ] {
        assert!(run(line).unwrap_err().message.contains(reason), "{line}");
    }
}
