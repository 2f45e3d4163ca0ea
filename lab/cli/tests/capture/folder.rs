//! What `capture` does to its folder.

use std::collections::BTreeMap;

use crate::support::Project;
use crate::{POINT, serving};

fn files(project: &Project, folder: &str) -> BTreeMap<String, String> {
    let names = project.path(folder).read_dir().unwrap().map(|file| file.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap());
    names.map(|name| (name.clone(), project.read(&format!("{folder}/{name}")))).collect()
}

#[test]
fn a_page_gives_the_same_files_each_time_with_no_secrets_and_no_names_of_its_choosing() {
    let labels = "['../../escape', 'C:/Users/me/sky.glsl?key=hunter2', 'nul', 'twin', 'Twin']";
    let script = format!(
        "for (const label of {labels}.sort(() => Math.random() - 0.5)) (await import('/common.js')).point(label)"
    );
    let (project, server) = (Project::empty(), serving(&script));
    let page = format!("'http://me:swordfish@{}/?token=swordfish#swordfish'", server.host);
    let answer = project.json(0, &format!("capture {page} -o first"));
    project.expect(0, &format!("capture {page} -o second")).says("10 shaders, and 5 draws");
    let first = files(&project, "first");
    assert_eq!(first, files(&project, "second"));
    assert_eq!(answer["page"], server.url(""));
    assert!(
        !first["capture.json"].contains("swordfish") && !first["capture.json"].contains("hunter2")
    );
    let vertex = first.keys().filter(|name| name.ends_with(".vert"));
    let stems = Vec::from_iter(vertex.map(|name| name.split(['_', '.']).next().unwrap()));
    assert_eq!(stems, ["escape", "shader", "sky-glsl", "twin", "twin"]);
}

#[test]
fn only_a_capture_is_replaced_and_only_by_one_that_succeeds() {
    let (project, page) = (Project::empty(), serving(POINT).url(""));
    project.write("src/main.js", "mine");
    project.expect(2, &format!("capture {page} -o src")).says("is not a capture");
    assert_eq!(files(&project, "src").len(), 1);

    project.expect(0, &format!("capture {page} -o out"));
    let before = files(&project, "out");
    project.expect(2, &format!("capture {} -o out", serving("throw 1").url("")));
    assert_eq!(files(&project, "out"), before);
}
