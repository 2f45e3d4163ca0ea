//! The pieces of the report, and their three forms. Every string in them is plain text.

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use super::chart::Chart;
use crate::{markdown, terminal};

/// A titled part of the report. One with no blocks is left out.
#[derive(Serialize)]
pub(super) struct Section {
    title: String,
    blocks: Vec<Block>,
    /// Whether Markdown hides it until it is clicked.
    folded: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Block {
    Paragraph(String),
    List(Vec<String>),
    Table { header: Vec<String>, rows: Vec<Vec<String>> },
    Chart(Chart),
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new(), folded: false }
    }

    /// A section that Markdown hides at first. Its title is never a user's text.
    pub fn folded(title: &'static str) -> Self {
        Self { folded: true, ..Self::new(title) }
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        self.blocks.extend((!items.is_empty()).then_some(Block::List(items)));
    }

    pub fn table<Row: IntoIterator<Item = String>>(
        &mut self,
        header: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Row>,
    ) {
        let header = header.into_iter().map(|title| title.to_string()).collect();
        let rows: Vec<Vec<String>> = rows.into_iter().map(Vec::from_iter).collect();
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table { header, rows }));
    }

    pub fn chart(&mut self, chart: Option<Chart>) {
        self.blocks.extend(chart.map(Block::Chart));
    }
}

fn shown(sections: &[Section]) -> impl Iterator<Item = &Section> {
    sections.iter().filter(|section| !section.blocks.is_empty())
}

pub(super) fn terminal(sections: &[Section]) -> String {
    let draw = |block: &Block| match block {
        Block::Paragraph(text) => terminal::plain(text) + "\n",
        Block::List(items) => items.iter().map(|i| format!("- {}\n", terminal::plain(i))).collect(),
        Block::Table { header, rows } => terminal::table(header, rows.clone()),
        Block::Chart(chart) => chart.text(),
    };
    let section = |section: &Section| {
        let blocks: Vec<String> = section.blocks.iter().map(draw).collect();
        format!("== {}\n{}", terminal::plain(&section.title), blocks.join("\n"))
    };
    shown(sections).map(section).collect::<Vec<_>>().join("\n")
}

pub(super) fn markdown(sections: &[Section]) -> String {
    let escaped = |cells: &Vec<String>| cells.iter().map(|c| markdown::text(c)).collect::<Vec<_>>();
    let draw = |block: &Block| match block {
        Block::Paragraph(text) => markdown::text(text) + "\n",
        Block::List(items) => escaped(items).iter().map(|item| format!("- {item}\n")).collect(),
        Block::Table { header, rows } => markdown::table(escaped(header), rows.iter().map(escaped)),
        Block::Chart(chart) => markdown::fenced("text", &chart.text()),
    };
    let section = |section: &Section| {
        let blocks = section.blocks.iter().map(draw).collect::<Vec<_>>().join("\n");
        match section.folded {
            true => markdown::folded(&section.title, &blocks),
            false => format!("#### {}\n\n{blocks}", markdown::text(&section.title)),
        }
    };
    shown(sections).map(section).collect::<Vec<_>>().join("\n")
}

pub(super) fn html(sections: &[Section]) -> Result<String, minijinja::Error> {
    let sections: Vec<&Section> = shown(sections).collect();
    let context = context! { sections => Serde(&sections) };
    // The name's extension turns escaping on.
    Environment::new().render_named_str("cost.html", include_str!("cost.html"), context)
}
