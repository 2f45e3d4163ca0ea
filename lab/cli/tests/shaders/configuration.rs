use crate::support::{self, Project, rows};
use crate::{CONFIG, SCENE, accepted, scene};

fn names(project: &Project, status: i32, command: &str) -> Vec<String> {
    let results = project.json(status, command);
    let shaders = results["shaders"].as_array().into_iter().flatten();
    shaders.map(|shader| shader["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_table_that_would_check_less_than_it_says_is_refused() {
    let project = scene();
    project.write("types.wgsl", "struct Light { power: f32 }");
    project.write("notes.wgsl", "to be written");
    project.write("globe/a.wgsl", SCENE);
    project.write("globe/b.wgsl", "#ifdef GLOBE\nfn f() {}\n#endif");
    project.write("globe/c.vert", "#ifdef GLOBE\nvoid main() {}\n#endif");
    for (table, said) in [
        ("source = 'globe/*.wgsl'", "`scene/b.wgsl`: it has no function but under a condition"),
        ("source = 'globe/{a,c}.*'", "`scene/c.vert`: it has no function but under a condition"),
        ("", "needs a `source` or a `command`"),
        ("source = []", "needs a `source` or a `command`"),
        ("source = ''", "empty path"),
        ("source = 'shaders/*.wgsl'", "matches no file"),
        ("source = '*.wgsl'\nexclude = ['*']", "is left out"),
        ("source = 'scene.wgsl'\nexclude = ['x']", "`exclude` needs"),
        ("source = ['s*.wgsl', 't*.wgsl']", "only one glob"),
        ("source = 'gone.wgsl'", "gone.wgsl"),
        ("source = 'types.wgsl'", "has no function"),
        ("source = '*.wgsl'", "notes.wgsl:1"),
        ("source = 'scene.wgsl'\ncommand = 'git --version'", "not both"),
        ("source = 'scene.wgsl'\nprove = ['lowets']", "did you mean `lowest`"),
        ("source = 'scene.wgsl'\nproves = ['lowest']", "did you mean `prove`"),
        ("command = 'git no-such-command'", "shader `scene`"),
        ("command = 'git init --quiet'", "shader `scene`"),
    ] {
        project.write("fp64-lab.toml", &format!("[shaders.scene]\n{table}"));
        for command in ["run", "snapshot --accept"] {
            project.expect(2, command).says(said);
        }
    }
}

#[test]
fn a_glob_makes_a_shader_of_each_match() {
    let project = Project::empty();
    for file in ["a.wgsl", "deep/b.wgsl", "deep/old.wgsl", ".hidden.wgsl", "a.txt"] {
        project.write(&format!("src/{file}"), SCENE);
    }
    project.write("src/types.wgsl", "struct Light { power: f32 }");
    let table =
        "[shaders.all]\nsource = './src/**/*.wgsl'\nexclude = ['**/old.*']\nprove = ['lowest']";
    project.write("fp64-lab.toml", &format!("runners = ['strict']\n{table}"));
    let project = accepted(project);
    assert_eq!(names(&project, 0, "run"), ["all/a.wgsl", "all/deep/b.wgsl", "all/types.wgsl"]);
    assert_eq!(names(&project, 0, "run --shader all/deep/b.wgsl"), ["all/deep/b.wgsl"]);
    project.expect(2, "run --shader al").says("did you mean `all`");

    // A file that is left with no function is still matched, and is no longer checked.
    project.write("src/a.wgsl", "const EMPTY = 1;");
    project.expect(1, "run").says("has this snapshot").says("has none now");
}

#[test]
fn a_command_is_run_in_the_configurations_folder_every_time() {
    let project = Project::empty();
    project.write("web/scene.wgsl", SCENE);
    project.write("web/print.js", "console.log(require('fs').readFileSync('scene.wgsl', 'utf8'))");
    project.write("web/lab.toml", "[shaders.scene]\ncommand = 'node print.js'");
    project.expect(0, "snapshot --accept --config web/lab.toml");
    project.edit("web/scene.wgsl", "0.25", "0.75");
    project
        .expect(1, "snapshot --config web/lab.toml")
        .says("differs from its snapshot, in `shade`");
}

#[test]
fn shaders_that_are_not_checked_use_no_flavor_and_no_runner() {
    let project = accepted(scene());
    let results = project.json(0, "run");
    for list in ["flavors", "targets", "cells", "facts"] {
        assert_eq!(results[list], serde_json::json!([]), "{list}");
    }
    project.expect(2, "probe").says("only shaders");
    project.expect(2, "run --probe add").says("add --flavor");
}

#[test]
fn a_shader_and_a_flavor_may_share_a_name_and_each_can_be_selected() {
    let project = scene();
    project.write("mine.wgsl", support::LIBRARY);
    project.write(
        "fp64-lab.toml",
        &format!("{}{}", support::CONFIG, CONFIG.replace("s.scene", "s.mine")),
    );
    project.expect(0, "snapshot --accept");
    let quick = "--runner strict --probe add";
    project.expect(0, &format!("accept {quick}"));
    let results = project.json(0, &format!("run {quick}"));
    for kind in ["flavor", "shader"] {
        assert_eq!(rows(&results["code"], &[(kind, "mine"), ("status", "matches")]).len(), 4);
    }
    project.edit("scene.wgsl", "+ 0.25", "* a + 0.25");
    project.expect(0, &format!("run {quick} --flavor mine"));
    project.expect(0, "snapshot --accept --flavor mine");
    project.expect(1, &format!("run {quick}"));
    project.expect(0, "accept fp64-lab-out/results.json --flavor mine");
    project.expect(1, "run --shader mine").says("differs from its snapshot").says("grew from");
}
