//! `page`, and the raw results that it saves.

use fp64_lab_page::Driver;
use serde_json::Value;

use crate::support::{CONFIG, LIBRARY, Project, Ran, rows};
use crate::visit::{SAVED, Verdicts, Visit};

const SMALL: &str = "--flavor mine --probe add-carry --probe add-ties";

/// Sums that each break one rule of the judge, and a flavor whose range leaves cases out.
const FLAWED: &str = r#"
[flavors.unguarded]
source = "mine.wgsl"
ops = { add = "plus" }

[flavors.flawed]
source = ["mine.wgsl", "flawed.wgsl"]
defines = ["FENCED"]
ops = { add = "swapped", sub = "negative_zero", mul = "not_a_number" }
uniforms = { "knobs.one" = 1.0 }

[flavors.misrounded]
source = ["mine.wgsl", "flawed.wgsl"]
defines = ["FENCED"]
ops = { add = "nudged" }
uniforms = { "knobs.one" = 1.0 }
range = [1e-3, 1e3]

[flavors.sloppy]
source = ["mine.wgsl", "flawed.wgsl"]
defines = ["FENCED"]
ops = { add = "sloppy" }
uniforms = { "knobs.one" = 1.0 }
relative_to = "operands"
"#;

const FLAWED_LIBRARY: &str = "
fn swapped(a: Pair, b: Pair) -> Pair { let sum = plus(a, b); return Pair(sum.lo, sum.hi); }
fn not_a_number(a: Pair, b: Pair) -> Pair {
    return Pair(bitcast<f32>(bitcast<u32>(a.hi) | 0x7fc00000u), b.lo);
}
fn negative_zero(a: Pair, b: Pair) -> Pair {
    let sum = plus(a, Pair(-b.hi, -b.lo));
    let sign = select(0u, 0x80000000u, sum.hi == 0.0);
    return Pair(bitcast<f32>(bitcast<u32>(sum.hi) | sign), sum.lo);
}
fn sloppy(a: Pair, b: Pair) -> Pair {
    let high = two_sum(a.hi, b.hi);
    return two_sum(high.hi, keep(keep(high.lo + keep(a.lo)) + keep(b.lo)));
}
fn nudged(a: Pair, b: Pair) -> Pair {
    let sum = plus(a, b);
    let high = bitcast<f32>(bitcast<u32>(sum.hi) ^ select(1u, 0u, sum.hi == 0.0));
    return Pair(high, keep(sum.lo - keep(high - sum.hi)));
}
";

/// The saved results, as the host judges them.
fn merged(project: &Project) -> Value {
    let ran = Ran::from(project.command(&format!("merge {SAVED} -o all.json")).output().unwrap());
    assert!(ran.status < 2, "{}", ran.err);
    serde_json::from_str(&project.read("all.json")).unwrap()
}

/// Asserts that the host gives each cell the page's verdict, counts and bits.
fn assert_host_agrees(project: &Project, on_page: &Verdicts) -> Value {
    let results = merged(project);
    let mut unseen = on_page.clone();
    for cell in results["cells"].as_array().unwrap() {
        let text = |field: &str| cell[field].as_str().unwrap();
        let (runner, variant) = text("target").split_once(':').unwrap();
        let [api, stage] = [runner, variant].map(|name| name.rsplit('-').next().unwrap());
        let key = [text("flavor"), text("probe"), api, stage].map(str::to_owned);
        let Some([verdict, detail]) = unseen.remove(&key) else {
            assert_eq!(cell["cause"], "not-covered", "the page left out {cell}");
            continue;
        };
        assert_eq!(verdict, text("verdict"), "{detail}: {cell}");
        let bits = format!("{:.1} bits", cell["bits"].as_f64().unwrap_or_default());
        let failures = format!("{} of {} cases, keeping {bits}", cell["failed"], cell["judged"]);
        match verdict.as_str() {
            "pass" => assert_eq!(detail, bits, "{cell}"),
            "fail" => assert_eq!(detail, failures, "{cell}"),
            _ => {}
        }
    }
    assert_eq!(unseen, Verdicts::new());
    results
}

fn count(verdicts: &Verdicts, wanted: &str) -> usize {
    verdicts.values().filter(|[verdict, _]| verdict == wanted).count()
}

#[test]
fn the_page_and_the_host_give_the_same_verdicts() {
    let project = Project::with_library();
    project.write("fp64-lab.toml", &[CONFIG, FLAWED].concat());
    project.write("flawed.wgsl", FLAWED_LIBRARY);
    let flavors =
        ["mine", "unguarded", "flawed", "misrounded", "sloppy", "f32", "fenced", "soft-f64"];
    let probes = [
        "add",
        "add-ties",
        "add-underflow",
        "sub-to-zero",
        "mul-carry",
        "mul-ties",
        "div",
        "tree-1",
    ];
    let arguments = [
        flavors.map(|name| format!("--flavor {name}")).join(" "),
        probes.map(|name| format!("--probe {name}")).join(" "),
    ];
    let mut visit = Visit::new(&project, Driver::System, &arguments.join(" "));
    let verdicts = visit.run();
    visit.save(&project);

    let results = assert_host_agrees(&project, &verdicts);
    assert_eq!(results["targets"].as_array().unwrap().len(), 5);
    let sloppy = rows(&results["cells"], &[("flavor", "sloppy"), ("probe", "add")]);
    assert!(sloppy.iter().all(|cell| cell["verdict"] == "pass"), "{sloppy:?}");
    let results = results.to_string();
    for reason in ["within tol", "beyond tol", "not finite", "overlaps", "rounded", "wrong sign"] {
        assert!(results.contains(reason), "no case is `{reason}`");
    }
    assert!(visit.text("verdict").contains("Failed: "));
}

#[test]
fn a_lost_device_costs_at_most_one_shader() {
    let project = Project::with_library();
    let mut visit = Visit::new(&project, Driver::SwiftShader, SMALL);
    // Each API's second draw loses its device once, and its fourth does on both tries.
    visit.evaluate(
        "for (const [type, method, lose] of [
            [GPUDevice, 'createBindGroup', device => device.destroy()],
            [WebGL2RenderingContext, 'drawArrays', gl => gl.getExtension('WEBGL_lose_context').loseContext()],
        ]) {
            const real = type.prototype[method];
            let calls = 0;
            type.prototype[method] = function (...given) {
                if ([2, 4, 5].includes(++calls)) lose(this);
                return real.apply(this, given);
            };
        }",
    );
    let verdicts = visit.run();
    assert_eq!((count(&verdicts, "pass"), count(&verdicts, "error")), (8, 2), "{verdicts:#?}");
    assert!(visit.text("verdict").contains("Some shaders gave no answer: mine"));
    visit.save(&project);
    assert!(assert_host_agrees(&project, &verdicts).to_string().contains("lost twice"));

    // A lane that never ran must not read as an answer.
    visit.evaluate(
        "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};
        GPURenderPassEncoder.prototype.draw = WebGL2RenderingContext.prototype.drawArrays = () => {};
        null",
    );
    assert_eq!(count(&visit.run(), "fail"), 10);
}

#[test]
fn no_viewport_leaves_its_target_which_webkit_refuses() {
    let project = Project::with_library();
    let arguments = format!("{SMALL} --probe add --runner chromium-webgpu");
    let mut visit = Visit::new(&project, Driver::SwiftShader, &arguments);
    // WebKit invalidates the pass. So does Chromium, for a negative width.
    visit.evaluate(
        "const wrap = ({ prototype }, name, around) => {
            const real = prototype[name];
            prototype[name] = function (...given) { return around(real.bind(this), this, ...given); };
        };
        wrap(GPUTexture, 'createView', (real, texture, ...rest) => Object.assign(real(...rest), { texture }));
        wrap(GPUCommandEncoder, 'beginRenderPass', (real, _, pass) =>
            Object.assign(real(pass), { target: pass.colorAttachments[0].view.texture }));
        wrap(GPURenderPassEncoder, 'setViewport', (real, { target }, x, y, width, height, ...depths) => {
            const fits = x >= 0 && y >= 0 && x + width <= target.width && y + height <= target.height;
            real(x, y, fits ? width : -1, height, ...depths);
        }); null",
    );
    let verdicts = visit.run();
    assert_eq!((verdicts.len(), count(&verdicts, "pass")), (9, 9), "{verdicts:#?}");
}

#[test]
fn the_browser_gets_the_page_without_a_file_which_a_snap_could_not_see() {
    let mut visit = Visit::new(&Project::with_library(), Driver::SwiftShader, SMALL);
    assert_eq!(visit.evaluate("location.protocol !== 'file:' && isSecureContext"), true);
}

#[test]
fn shaders_over_budget_are_skipped_and_names_stay_text() {
    let project = Project::with_library();
    let markup = "</script><img src=x onerror=alert(1)>@script@";
    let config = format!("[budget]\nslow_size = 4\nmax_size = 5\n{CONFIG}description = '{markup}'");
    project.write("fp64-lab.toml", &config);
    project.write("mine.wgsl", &format!("// {markup}\n{LIBRARY}"));
    let arguments = format!("{SMALL} --runner chromium-webgl2:fragment");
    let mut visit = Visit::new(&project, Driver::SwiftShader, &arguments);
    assert!(visit.text("flavors").contains(markup));
    assert_eq!(visit.evaluate("document.images.length"), 0);

    let verdicts = visit.run();
    assert_eq!((verdicts.len(), count(&verdicts, "skipped")), (2, 2));
    assert!(visit.text("verdict").contains("Did not run: mine"));
    visit.save(&project);
    project.expect(2, &format!("merge {SAVED} -o all.json")).says("the budget is 5");

    visit.click("ignore-budget");
    assert_eq!(count(&visit.run(), "pass"), 2);
    assert!(visit.text("verdict").contains("Passed every probe: mine"));
}

#[test]
fn results_outlive_an_edit_of_their_flavor_and_their_probe() {
    let project = Project::with_library();
    let probe = "[probes.own]\nexpr = 'a + b'\ninputs = { a = 1.5, b = 1e-9 }\n";
    project.write("fp64-lab.toml", &[CONFIG, probe].concat());
    let arguments = "--flavor mine --probe own --runner chromium-webgpu:compute";
    let mut visit = Visit::new(&project, Driver::SwiftShader, arguments);
    visit.run();
    visit.evaluate("document.getElementById('device-name').value = 'Test Rig'");
    visit.save(&project);
    let accept = format!("accept {SAVED}");
    project.expect(0, &accept).says("browser-webgpu-test-rig-chrome-swiftshader-compute");

    let before = merged(&project);
    assert_eq!(before["flavors"][0].get("older"), None);

    project.edit("mine.wgsl", "keep(a + b)", "(a + b)");
    let edited = merged(&project);
    assert_eq!(
        (&edited["cells"], &edited["flavors"][0]["older"]),
        (&before["cells"], &true.into())
    );

    // With neither the probe nor the flavor, what is left is the page's own verdict.
    for config in [[CONFIG, &probe.replace("a + b", "a + b + a")].concat(), String::new()] {
        project.write("fp64-lab.toml", &config);
        let cells = &merged(&project)["cells"];
        assert!(cells[0]["probe"].as_str().unwrap().starts_with("own@"), "{cells}");
        for field in ["flavor", "verdict", "bits", "judged", "failed"] {
            assert_eq!(cells[0][field], before["cells"][0][field], "{field}");
        }
    }
    project.write(SAVED, &project.read(SAVED)[..200]);
    project.expect(2, &accept).says("truncated");
}

#[test]
fn device_facts_come_from_a_warm_shader() {
    let project = Project::with_library();
    let arguments = "--flavor mine --probe facts --runner chromium-webgl2:fragment";
    let mut visit = Visit::new(&project, Driver::SwiftShader, arguments);
    visit.evaluate(
        "var draws = 0;
        const { prototype } = WebGL2RenderingContext, real = prototype.drawArrays;
        prototype.drawArrays = function (...given) { draws++; real.apply(this, given); }; null",
    );
    visit.run();
    assert!(visit.evaluate("draws").as_u64() > Some(1));
    visit.save(&project);
    assert_eq!(rows(&merged(&project)["facts"], &[("fact", "fence-holds")])[0]["holds"], true);
}

#[test]
fn one_configuration_gives_one_page() {
    let project = Project::with_library();
    project.expect(0, "page --probe directed -o one.html");
    project.expect(0, "page --probe directed -o two.html");
    assert!(project.read("one.html") == project.read("two.html"));
    project.expect(2, "page --runner vulkan").says("a page cannot run `vulkan`");
    project.expect(2, "page --flavor mine --probe mul").says("would run nothing");
    project.expect(2, "page --shard 1/2").says("no shards");
}
