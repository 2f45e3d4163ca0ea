//! The pieces of the report, and their three forms. Every string in them is plain text.

use comfy_table::{ContentArrangement, Table, presets};
use fp64_lab_audit::text::{COLUMNS, wrapped};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use super::chart::Chart;
use crate::markdown;
use crate::terminal::plain;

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
    Table { header: Vec<String>, rows: Vec<Vec<Figure>> },
    Chart(Chart),
}

/// One cell of a table.
#[derive(Clone, Serialize)]
pub(super) struct Figure {
    text: String,
    /// The number of the sheet of causes that it opens in HTML.
    opens: Option<usize>,
}

impl Figure {
    pub fn new(text: impl Into<String>, opens: Option<usize>) -> Self {
        Self { text: text.into(), opens }
    }
}

impl From<String> for Figure {
    fn from(text: String) -> Self {
        Self::new(text, None)
    }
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

    /// Adds a table, unless it has no rows. The first cell of a row is its label.
    pub fn table<Row: IntoIterator<Item: Into<Figure>>>(
        &mut self,
        header: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Row>,
    ) {
        let header = header.into_iter().map(|title| title.to_string()).collect();
        let figures = |row: Row| row.into_iter().map(Into::into).collect();
        let rows: Vec<Vec<Figure>> = rows.into_iter().map(figures).collect();
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table { header, rows }));
    }

    pub fn chart(&mut self, chart: Option<Chart>) {
        self.blocks.extend(chart.map(Block::Chart));
    }
}

fn shown(sections: &[Section]) -> impl Iterator<Item = &Section> {
    sections.iter().filter(|section| !section.blocks.is_empty())
}

/// A text in lines that fit a terminal, the first of which starts with `lead`.
pub(super) fn lines(lead: &str, text: &str) -> String {
    wrapped(lead, lead.len(), text).into_iter().map(|line| line + "\n").collect()
}

/// A table whose long cells take several lines, so that it fits a terminal.
fn fitted(header: &[String], rows: &[Vec<Figure>]) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN);
    table.set_content_arrangement(ContentArrangement::Dynamic).set_width(COLUMNS as u16);
    table.set_header(header.iter().map(|title| plain(title)));
    table.add_rows(rows.iter().map(|row| row.iter().map(|figure| plain(&figure.text))));
    format!("{table}\n")
}

pub(super) fn terminal(sections: &[Section]) -> String {
    let draw = |block: &Block| match block {
        Block::Paragraph(text) => lines("", text),
        Block::List(items) => items.iter().map(|item| lines("- ", item)).collect(),
        Block::Table { header, rows } => fitted(header, rows),
        Block::Chart(chart) => chart.text(),
    };
    let section = |section: &Section| {
        let blocks: Vec<String> = section.blocks.iter().map(draw).collect();
        lines("== ", &section.title) + &blocks.join("\n")
    };
    shown(sections).map(section).collect::<Vec<_>>().join("\n")
}

pub(super) fn markdown(sections: &[Section]) -> String {
    let escaped = |cells: &Vec<String>| cells.iter().map(|c| markdown::text(c)).collect::<Vec<_>>();
    let row = |row: &Vec<Figure>| Vec::from_iter(row.iter().map(|it| markdown::text(&it.text)));
    let draw = |block: &Block| match block {
        Block::Paragraph(text) => markdown::text(text) + "\n",
        Block::List(items) => escaped(items).iter().map(|item| format!("- {item}\n")).collect(),
        Block::Table { header, rows } => markdown::table(escaped(header), rows.iter().map(row)),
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

/// The sections, and the `sheets` that their figures open by number.
pub(super) fn html(sections: &[Section], sheets: &[Section]) -> Result<String, minijinja::Error> {
    let sections: Vec<&Section> = shown(sections).collect();
    let context = context! { sections => Serde(&sections), sheets => Serde(sheets) };
    // The name's extension turns escaping on.
    Environment::new().render_named_str("cost.html", include_str!("cost.html"), context)
}
