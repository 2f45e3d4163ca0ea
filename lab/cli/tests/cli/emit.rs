use crate::support::{Project, Ran, repository, rows};

const OPS: &str =
    r#"ops = { add = "sum_fp64", mul = "mul_fp64", div = "div_fp64", sqrt = "sqrt_fp64" }"#;
const LUMA_WORD: &str = "--fence-word 'bitcast<u32>(fp64arithmetic.ONE) ^ 0x3f800000u'";
const PROBES: &str = "--probe add --probe mul --probe div --probe sqrt";

/// A project whose flavor `pasted` is what `emit` printed.
fn pasted(arguments: &str, uniforms: &str) -> Project {
    let project = Project::empty();
    project.write("pasted.txt", &project.expect(0, &format!("emit {arguments}")).out);
    let flavor =
        format!("source = \"pasted.txt\"\n{OPS}\nuniforms = {{ {uniforms} }}\nimmune = true");
    project.write("fp64-lab.toml", &format!("[flavors.pasted]\n{flavor}"));
    project
}

#[test]
fn what_is_printed_gives_the_flavors_own_bits() {
    for (flavor, options, uniforms) in [
        ("fenced", "--binding 2,5", ""),
        ("fenced", &format!("--binding auto {LUMA_WORD}"), "fp64arithmetic.ONE = 1"),
        ("fenced", "--backend glsl", ""),
        ("fenced", "--fence-in uniform", ""),
        ("fenced", "--fence-in uniform --backend glsl", ""),
        ("fenced", &format!("--backend glsl {LUMA_WORD}"), "fp64.ONE = 1"),
        ("integer", "--backend glsl", ""),
        ("integer", "--backend wgsl", ""),
    ] {
        let project = pasted(&format!("{flavor} {options}"), uniforms);
        let runners = "--runner strict --runner gl:llvmpipe-fragment";
        let results =
            project.json(0, &format!("probe {PROBES} {runners} --flavor pasted --flavor {flavor}"));
        assert_eq!(rows(&results["cells"], &[("verdict", "pass")]).len(), 16, "{flavor} {options}");
        let digests = |name| {
            rows(&results["cells"], &[("flavor", name), ("target", "strict")])
                .into_iter()
                .map(|cell| &cell["digest"])
        };
        assert!(digests("pasted").eq(digests(flavor)), "{flavor} {options}");
    }
}

#[test]
fn hlsl_can_be_called_by_the_wgsl_names() {
    let library = Project::empty().expect(0, "emit fenced --backend hlsl --binding 1,4").out;
    assert!(
        library.contains("register(t4, space1)")
            && library.contains("Bind `fp64_fence` at register t4")
    );
    let user = "RWStructuredBuffer<float2> data : register(u0);
        [numthreads(1, 1, 1)] void main() { data[0] = sqrt_fp64(mul_fp64(data[1], twoSum(data[2].x, 1))); }";
    let (hlsl, compute) = (fp64_lab_khronos::Language::Hlsl, fp64_lab_kernel::Stage::Compute);
    fp64_lab_khronos::compile(&format!("{library}{user}"), hlsl, compute, "main").unwrap();
}

#[test]
fn msl_can_be_called_by_the_wgsl_names() {
    let project = Project::empty();
    let library = project.expect(0, "emit fenced --backend msl").out;
    assert!(library.contains("inline metal::float2 sum_fp64(\n") && !library.contains("lab_"));
    let user =
        "metal::float2 root(metal::float2 a, metal::texture2d<uint, metal::access::sample> fence) {
        return sqrt_fp64(mul_fp64(a, twoSum(a.x, 1, fence), fence), fence);
    }";
    assert_is_msl(&project, &format!("{library}{user}"));
}

#[track_caller]
fn assert_is_msl(project: &Project, text: &str) {
    project.write("user.cpp", text);
    let mut clang = std::process::Command::new("clang");
    clang.args(["--target=spir64", "-std=c++17", "-nostdinc", "-fdeclspec", "-fsyntax-only", "-w"]);
    // The stand-in for Metal's headers declares only the swizzles that it is told of.
    let swizzle = regex::Regex::new(r"\.([xyzw]{2,4})\b").unwrap();
    let declare = |found: regex::Captures| {
        let places = found[1].chars().map(|c| format!(", {}", "xyzw".find(c).unwrap()));
        format!(" LAB_SWIZZLE({}{})", &found[1], String::from_iter(places))
    };
    let declared = std::collections::BTreeSet::from_iter(swizzle.captures_iter(text).map(declare));
    clang.arg(format!("-DLAB_SWIZZLES={}", String::from_iter(declared)));
    clang.args(["runtime.h", "metal_stdlib", "textures.h"].map(|name| format!("--include={name}")));
    clang.arg("-I").arg(repository().join("lab/llvm/metal")).arg(project.path("user.cpp"));
    let compiled = Ran::from(clang.output().unwrap());
    assert_eq!(compiled.status, 0, "{}", compiled.err);
}

#[test]
fn the_header_says_what_to_bind_and_what_a_uniform_word_cannot_do() {
    let project = Project::empty();
    let limit = "a condition made only of uniforms";
    let texture = project.expect(0, "emit fenced --binding 1,3");
    texture.says("@group(1) @binding(3) var fp64_fence: texture_2d<u32>;");
    texture.says("\"rgba32uint\"").says("TextureFormat::Rgba32Uint").says("gl.RGBA32UI");
    assert!(!texture.out.contains(limit));

    let uniform = project.expect(0, "emit fenced --binding 1,3 --fence-in uniform");
    uniform.says("@group(1) @binding(3) var<uniform> fp64_fence: vec4u;");
    uniform.says("16 zero bytes").says(limit);
    assert!(!uniform.out.contains("texture_2d") && !uniform.out.contains("texel"));

    for word in [LUMA_WORD, "--fence-word app.zero"] {
        let own = project.expect(0, &format!("emit fenced {word}"));
        own.says(limit).says("bitcast<u32>(x) | word").says("bitcast<vec2u>(x) | vec2u(word)");
        assert!(!own.out.contains("fp64_fence:"));
    }
    project.expect(2, "emit fenced --fence-in storage").says("texture or uniform");
    project.expect(2, "emit integer --fence-in uniform").says("no fence word");
    project
        .expect(2, &format!("emit fenced --fence-in uniform {LUMA_WORD}"))
        .says("cannot be used");
}

#[test]
fn a_copy_with_a_uniform_moves_back_to_the_texture() {
    let project = pasted("fenced --fence-in uniform", "");
    let moved = project.expect(0, "emit pasted --fence-in texture");
    moved.says("var fp64_fence: texture_2d<u32>;").says("textureLoad(fp64_fence, vec2i(), 0).xy");
}

#[test]
fn glsl_states_its_own_precision() {
    for flavor in ["fenced", "integer", "soft-f64"] {
        let library = Project::empty().expect(0, &format!("emit {flavor} --backend glsl")).out;
        let mut code = library.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
        assert_eq!(code.next(), Some("precision highp float;"), "{flavor}");
        assert_eq!(code.next(), Some("precision highp int;"), "{flavor}");
    }
}

#[test]
fn what_cannot_be_printed_safely_is_refused() {
    let project = Project::empty();
    project.expect(0, "emit naive").says("NOT immune");
    project.expect(2, "emit fenced --backend spirv").says("cannot be pasted");
    project.expect(2, &format!("emit integer {LUMA_WORD}")).says("no fence word");
    project
        .expect(2, "emit fenced --fence-word 'bitcast<u32>(fp64arithmetic.ONE)'")
        .says("must be zero");
    project.expect(2, "emit fenced --fence-word app.zero --backend glsl").says("only as WGSL");
    project.expect(2, "emit fenced --fence-word 0u").says("would not hold");
    project
        .expect(2, "emit fenced --fence-word 'u32(fp64arithmetic.ONE) & 0u'")
        .says("would not hold");
}

#[test]
fn named_functions_come_with_what_they_need_and_no_more() {
    let project = Project::empty();
    for backend in ["wgsl", "glsl", "hlsl", "msl"] {
        let options = format!("--backend {backend} --function sub_fp64,twoProd --function split");
        let library = project.expect(0, &format!("emit fenced {options}"));
        for name in ["sub_fp64(", "sum_fp64(", "twoProd(", "split(", "fp64_fence", "sub_fp64: "] {
            library.says(name);
        }
        for name in ["mul_fp64", "twoSum", "Fp64Unpacked", "FP64_NAN"] {
            assert!(!library.out.contains(name), "{name} in {}", library.out);
        }
    }
    let unfenced = project.expect(0, "emit fenced --function neg_fp64");
    assert!(!unfenced.says("It needs no bindings.").out.contains("fp64_fence"));
    project.expect(0, "emit fenced --function fp64_pin --backend glsl").says("float fp64_pin(");
}

#[test]
fn a_prefixed_part_of_a_library_gives_the_flavors_own_bits() {
    let sum = |project: &Project, file: &str, name: &str, options: &str| {
        let call = format!("call {file} {name} 1e8,0.25 3,1e-8 --runner strict {options}");
        project.json(0, &call)["results"][0]["values"].take()
    };
    let project = Project::empty();
    project.write("whole.wgsl", &project.expect(0, "emit fenced").out);
    let due = sum(&project, "whole.wgsl", "div_fp64", "");
    for language in ["wgsl", "glsl"] {
        let options = format!("--function div_fp64 --prefix geo_ --backend {language}");
        let library = project.expect(0, &format!("emit fenced {options}"));
        library.says("`geo_fp64_fence`").says("geo_div_fp64: ");
        let file = format!("part.{language}");
        project.write(&file, &library.out);
        assert_eq!(sum(&project, &file, "geo_div_fp64", "--fill 0"), due);
    }
}

#[test]
fn libraries_with_different_prefixes_share_a_shader() {
    let project = Project::empty();
    let both = |options: &str| {
        let one = |(prefix, binding)| {
            let own = format!("--prefix {prefix} --binding 0,{binding} --fence-in uniform");
            project.expect(0, &format!("emit fenced {own} {options}")).out
        };
        [("a_", 1), ("B", 2)].map(one).concat()
    };
    let sum = "a_sum_fp64(Bsin_fp64(x), a_sin_fp64(x))";
    let wgsl = format!("{}fn user(x: vec2f) -> vec2f {{ return {sum}; }}", both(""));
    fp64_lab_translate::Shader::parse(&wgsl).unwrap();

    let (hlsl, glsl) = (fp64_lab_khronos::Language::Hlsl, fp64_lab_khronos::Language::Glsl);
    let compile = |text: String, language| {
        fp64_lab_khronos::compile(&text, language, fp64_lab_kernel::Stage::Vertex, "main").unwrap()
    };
    let user = format!("in vec2 x; void main() {{ gl_Position = {sum}.xyxy; }}");
    compile(format!("#version 310 es\n{}{user}", both("--backend glsl")), glsl);
    let user = format!("float4 main(float2 x : X) : SV_Position {{ return {sum}.xyxy; }}");
    compile(both("--backend hlsl --function sum_fp64,sin_fp64") + &user, hlsl);
    assert_is_msl(&project, &both("--backend msl"));
}

#[test]
fn a_glsl_library_is_cut_down_and_prefixed_with_its_macros() {
    let project = Project::empty();
    let library = "#define HALVE halve
        layout(std140) uniform Knobs { float one; } knobs;
        struct Pair { float plus; };
        const float ONE = 1.0, TWO = 2.0; // Two.
        float halve(float x) { return x / TWO; }
        float spare(float x) { return x; }
        vec2 plus(vec2 a, vec2 b) { float spare = Pair(a.x).plus; return HALVE(spare) * knobs.one + b; }";
    project.write("mine.glsl", library);
    let flavor = "source = 'mine.glsl'\nops = { add = 'plus' }\nuniforms = { knobs.one = 1 }";
    project.write("fp64-lab.toml", &format!("[flavors.mine]\n{flavor}"));
    let part = project.expect(0, "emit mine --function plus --prefix my_");
    part.says("uniform my_Knobs { float one; } my_knobs;").says("my_ONE = 1.0, my_TWO = 2.0");
    assert!(!part.says("float spare = my_Pair(a.x).plus;").out.contains("spare("));
    project.write("part.glsl", &part.out);
    let answer = project.json(0, "call part.glsl my_plus 4,0 1,1 --fill 1 --runner strict");
    assert_eq!(answer["results"][0]["values"], serde_json::json!([3.0, 3.0]));
}

#[test]
fn unknown_names_and_bad_prefixes_are_refused() {
    let project = Project::with_library();
    let luma = "--for luma.gl@10 --module";
    for (arguments, message) in [
        ("fenced --function sum_fp46", "did you mean `sum_fp64`?"),
        ("fenced --function add", "that operation is `sum_fp64`"),
        ("fenced --function FP64_SIGN", "has no function `FP64_SIGN`"),
        ("fenced --prefix ''", "write a letter"),
        ("fenced --prefix 9lives", "write a letter"),
        ("fenced --prefix 'a; b'", "write a letter"),
        ("fenced --prefix a__", "two underscores"),
        ("fenced --prefix gl_", "GLSL reserves"),
        ("fenced --for luma.gl@8 --module fp64", "no such library"),
        ("fenced --for luma.gl@10", "--module"),
        ("fenced --module fp64", "--for"),
        (&format!("fenced {luma} fp32"), "no such module"),
        (&format!("fenced {luma} fp64 --prefix a"), "cannot be used"),
        (&format!("fenced {luma} fp64 --backend hlsl"), "wgsl and glsl only"),
        (&format!("fused {luma} fp64 --backend glsl"), "fma"),
        (&format!("naive {luma} fp64"), "flavor `naive` cannot be luma.gl's `fp64`"),
        (&format!("soft-f64 {luma} fp64"), "pairs of f32"),
        (&format!("mine {luma} fp64arithmetic"), "luma.gl does not bind its `knobs`"),
    ] {
        project.expect(2, &format!("emit {arguments}")).says(message);
    }
    project.edit("mine.wgsl", "fn plus", "fn bs(x: f32) -> f32 { return abs(x); }\nfn plus");
    project.expect(2, "emit mine --prefix a").says("would turn `bs` into `abs`");
}

#[test]
fn a_library_whose_word_is_a_uniform_is_proved() {
    let project = pasted("fenced --fence-in uniform", "");
    assert_eq!(project.json(0, "audit --flavor pasted")["verdict"], "proved");
}
