//! Results that a page saved, which stand here for any runner's.

use serde_json::{Value, json};

use crate::stored::format_1;
use crate::support::{Project, rows};
use crate::{forge, read};

const MERGE: &str = "merge phone.json -o merged.json";

/// Copies the stored recording, with another end to the one job that gave no words: the facts.
fn end_facts_with(project: &Project, fault: Value) {
    forge(project, "page.json", "phone.json", |saved| {
        let mut answers = saved["targets"][0]["answers"].as_object_mut().unwrap().values_mut();
        answers.find_map(|answer| answer.get_mut("Err")).unwrap().clone_from(&fault);
    });
}

#[test]
fn a_fault_in_the_facts_fails_the_run_until_it_is_recorded() {
    let project = format_1();
    end_facts_with(&project, json!({ "Unsupported": "it is too large" }));
    assert_eq!(project.json(0, MERGE)["findings"], json!([]));

    end_facts_with(&project, json!({ "TimedOut": 30 }));
    project.expect(1, MERGE).says("facts/reassociates/browser-webgl2").says("no answer: timed out");
    project.expect(0, "accept merged.json");
    rows(&project.json(0, MERGE)["findings"], &[("severity", "known")]);

    end_facts_with(&project, json!({ "Failed": "the context was lost" }));
    project.expect(1, MERGE).says("no answer: the context was lost");

    // Once the facts are answered again, the old fault excuses nothing.
    forge(&project, "merged.json", "answered.json", |results| {
        for fact in results["facts"].as_array_mut().unwrap() {
            (fact["holds"], fact["cause"]) = (json!(true), json!(null));
        }
    });
    project.expect(0, "accept answered.json");
    end_facts_with(&project, json!({ "TimedOut": 30 }));
    project.expect(1, MERGE).says("facts/reassociates/browser-webgl2");
}

#[test]
fn the_command_for_a_browsers_cell_writes_a_page_of_that_cell() {
    let project = format_1();
    end_facts_with(&project, json!({ "Unsupported": "it is too large" }));
    let lost = json!({ "Err": { "Failed": "the context was lost" } });
    let saved = read(&project, "phone.json").to_string().replace("{\"Ok\":0}", &lost.to_string());
    project.write("phone.json", &saved);
    let command = "page --probe=one --flavor=pair";
    let runner = "'--runner=chromium-webgl2:fragment'";
    project.expect(1, MERGE).says(&format!("fp64-lab {command} {runner}\n"));
    assert_eq!(project.json(0, &format!("{command} {runner}"))["kernels"], 1);

    project.expect(0, "report merged.json");
    let page = project.read("report.html");
    assert!(page.contains(&format!("\"command\":\"fp64-lab {command}\"")));
    assert!(page.contains(&format!("\"argument\":\"{runner}\"")));
}

#[test]
fn phones_named_in_any_script_stay_apart() {
    let project = format_1();
    let long = "机".repeat(59);
    let names = ["Телефон", "Планшет", "小米 14", "红米 14", "📱", "🍎", "S24", "S24+"];
    let names =
        names.map(str::to_owned).into_iter().chain([format!("{long}甲"), format!("{long}乙")]);
    let mut files = Vec::new();
    for (number, name) in names.enumerate() {
        files.push(format!("phone-{number}.json"));
        forge(&project, "page.json", &files[number], |saved| saved["device_name"] = json!(name));
    }
    let merged = project.json(0, &format!("merge {} -o merged.json", files.join(" ")));
    assert_eq!(merged["targets"].as_array().unwrap().len(), files.len());
    rows(&merged["targets"], &[("variant", "小米-14-chrome-swiftshader-fragment")]);
    let accepted = project.json(0, "accept merged.json");
    let written = accepted["written"].as_array().unwrap().iter();
    let of_phones = written.filter(|file| file.as_str().unwrap().contains("browser-"));
    assert_eq!(of_phones.count(), files.len());
}
