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
    project.write("user.cpp", &format!("{library}{user}"));
    let mut clang = std::process::Command::new("clang");
    clang.args(["--target=spir64", "-std=c++17", "-nostdinc", "-fdeclspec", "-fsyntax-only", "-w"]);
    // The stand-in for Metal's headers declares only the swizzles that it is told of.
    clang.arg("-DLAB_SWIZZLES=LAB_SWIZZLE(xy, 0, 1)");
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
