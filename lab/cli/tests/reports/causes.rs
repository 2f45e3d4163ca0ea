//! The cost report's page.

use crate::page::in_chromium;
use crate::support::Project;

const PHONE: [&str; 1] = ["--window-size=500,800"];

#[test]
fn a_figure_opens_its_causes_and_a_name_stays_text() {
    let project = Project::empty();
    let shader = format!(
        "fn ripple(x: f32) -> f32 {{ return {}; }}\n\
         @fragment fn water(@location(0) x: f32) -> @location(0) f32 {{ return {}; }}",
        ["sin(x)"; 60].join(" * "),
        ["ripple(x)"; 4].join(" + "),
    );
    let name = if cfg!(unix) { "<img src=x>`<b>.wgsl" } else { "a.wgsl" };
    project.write(name, &shader);
    project.expect(0, &format!("cost '{name}' --predict --out out"));
    let seen = in_chromium(
        &project,
        "out/report.html",
        &PHONE,
        r##"const opened = [...document.querySelectorAll("#cost > .scroll")[0].querySelectorAll("td")]
          .map((cell) => {
            cell.querySelector("button").click();
            const text = $(":popover-open").innerText;
            $(":popover-open button").click();
            return text;
          });
        return {
          opened,
          stillOpen: !!$(":popover-open"),
          markup: !!$("#cost img, #cost b"),
          header: $("header").innerText,
        };"##,
    );
    let opened = seen["opened"].as_array().unwrap();
    assert_eq!(opened.len(), 6, "{seen}");
    for text in opened.iter().map(|text| text.as_str().unwrap()) {
        assert!(text.contains("ripple") && text.contains("476 operations in 4 copies"), "{text}");
    }
    assert_eq!([&seen["stillOpen"], &seen["markup"]], [false, false]);
    let header = seen["header"].as_str().unwrap();
    assert!(header.contains("1 entry point in 1 file") && !header.contains("probe"), "{header}");
}

#[test]
fn a_narrow_screen_keeps_the_labels_of_charts_and_of_scrolled_tables() {
    let project = Project::empty();
    let flavors = "--flavor f32 --flavor naive --flavor classic --flavor fma";
    project.expect(0, &format!("cost {flavors} --backend hlsl --predict --out out"));
    let seen = in_chromium(
        &project,
        "out/report.html",
        &PHONE,
        r##"document.body.style.width = "390px";
        const heights = [...document.querySelectorAll(".chart text")]
          .map((label) => label.getBoundingClientRect().height);
        const wide = [...document.querySelectorAll("#cost > .scroll")]
          .filter((table) => table.scrollWidth > table.clientWidth);
        const shifts = wide.map((table) => {
          table.scrollLeft = table.scrollWidth;
          return table.getBoundingClientRect().x - table.querySelector("tbody th").getBoundingClientRect().x;
        });
        return { smallest: Math.min(...heights), wide: wide.length, shift: Math.max(...shifts) };"##,
    );
    assert!(seen["smallest"].as_f64() >= Some(12.0), "{seen}");
    assert!(seen["wide"].as_u64() > Some(0) && seen["shift"].as_f64() <= Some(0.0), "{seen}");
}
