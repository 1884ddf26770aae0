//! GitHub-flavoured Markdown. It links to no figure, so that each file can be read alone.

use super::{Grid, count};
use crate::report::document::{Block, Document, Exhibit, Layout};
use crate::report::safe;

pub fn document(document: &Document) -> String {
    let total = |(number, what): &(i64, &str)| format!("{} {what}", count(*number));
    let totals: Vec<String> = document.totals.iter().map(total).collect();
    let mut parts = vec![format!("# {}\n", escaped(&document.title))];
    parts.push(format!("{}\n", totals.join(" · ")));
    let caveat = |text: &String| format!("> {}\n", escaped(text));
    parts.extend(document.caveats.iter().map(caveat));
    for section in &document.sections {
        parts.push(format!("## {}\n", section.title));
        parts.extend(section.blocks.iter().filter_map(block));
    }
    parts.join("\n")
}

fn block(block: &Block) -> Option<String> {
    Some(match block {
        Block::Heading(text) => format!("### {}\n", escaped(text)),
        Block::Paragraph(text) => format!("{}\n", escaped(text)),
        Block::Definition(term, text) => format!("**{}.** {}\n", escaped(term), escaped(text)),
        Block::Table(exhibit) if exhibit.layout == Layout::Download => return None,
        Block::Table(exhibit) => table(exhibit),
        Block::Figures(_) => return None,
        Block::Verses(verses) => {
            let verse = |(writer, lines): &(String, Vec<String>)| {
                let lines = lines.iter().map(|line| format!("<br>{}", escaped(line)));
                format!("> **{}**{}\n", escaped(writer), lines.collect::<String>())
            };
            verses.iter().map(verse).collect::<Vec<_>>().join("\n")
        }
    })
}

pub fn table(exhibit: &Exhibit) -> String {
    let Grid { rows } = Grid::of(exhibit);
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut lines: Vec<String> = rows
        .iter()
        .map(|row| line(row.iter().map(|cell| escaped(&cell.inline())).collect()))
        .collect();
    let rules = rows[0].iter().map(|cell| match cell.numeric {
        true => "--:".into(),
        false => "---".into(),
    });
    lines.insert(1, line(rules.collect()));
    let (title, note) = (escaped(&exhibit.title), escaped(&exhibit.note));
    format!("**{}**\n\n{}\n{note}\n", title.trim(), lines.concat())
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in safe::text(text).chars() {
        if r"\`*_[]<>|&~$#@".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    // Bare addresses would become links.
    escaped.replace("://", r"\://").replace("www.", r"www\.")
}
