use fp64_lab_kernel::Backend;

use crate::counting::cost;

#[test]
fn each_element_of_an_array_takes_a_temporary() {
    let local = |length| {
        format!(
            "fn top(x: f32) -> f32 {{
                var list: array<f32, {length}>;
                list[u32(x)] = x;
                return list[u32(x * x)];
            }}"
        )
    };
    let private = |length| {
        let declaration = format!("var list: array<f32, {length}>;");
        local(length).replace(&declaration, "") + &declaration.replace("var", "var<private>")
    };
    for backend in [Backend::Hlsl, Backend::Spirv] {
        for (small, large) in [(local(4000), local(4100)), (private(4000), private(4100))] {
            let [small, large] = [small, large].map(|it| cost(&it, backend).temporaries);
            assert!(matches!((small, large), (Some(4000..4010), Some(4100..4110))), "{backend}");
        }
    }
}

#[test]
fn temporaries_follow_what_is_live_and_not_the_length() {
    let lets = |value: fn(u32) -> String| -> String {
        (1..=100).map(|n| format!("let v{n} = {} * v0;\n", value(n))).collect()
    };
    let all: Vec<_> = (1..=100).map(|n| format!("v{n}")).collect();
    let top = |body, result| {
        format!("fn top(x: f32) -> f32 {{ let v0 = vec4f(x); {body} return ({result}).x; }}")
    };
    let chain = top(lets(|n| format!("v{}", n - 1)), "v100".to_owned());
    let fan = top(lets(|n| format!("{n}.5")), all.join(" + "));
    for backend in [Backend::Hlsl, Backend::Spirv, Backend::Glsl] {
        let [chain, fan] = [&chain, &fan].map(|code| cost(code, backend).temporaries.unwrap());
        assert!(chain <= 3 && (100..=103).contains(&fan), "{backend}: {chain}, {fan}");
    }
}
