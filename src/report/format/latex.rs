//! LaTeX tables, to be `\input` in a paper.

use unicode_width::UnicodeWidthStr;

use super::grid::{Cell, Grid};
use crate::report::document::Exhibit;
use crate::report::safe;

/// A table of more lines goes on in another float. Unlike `longtable`, each can be scaled to fit.
const LINES_A_PAGE: usize = 32;
/// About so many letters fill the line of an article.
const LETTERS_A_LINE: f64 = 66.0;

pub fn table(exhibit: &Exhibit) -> String {
    let Grid { rows } = Grid::of(exhibit);
    let (headings, rows) = (&rows[0], &rows[1..]);
    let wrapped_share = if headings.len() > 2 { 0.4 } else { 0.7 };
    let has_long_text = |index: usize| rows.iter().any(|row| row[index].is_long());
    let wraps: Vec<bool> = (0..headings.len()).map(has_long_text).collect();
    let alignment = |index: usize| match headings[index].numeric {
        true => "r".into(),
        _ if wraps[index] => format!(r"p{{{wrapped_share}\linewidth}}"),
        _ => "l".into(),
    };
    let columns: String = (0..headings.len()).map(alignment).collect();
    let line = |row: &[Cell], cell: fn(&Cell) -> String| {
        row.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
    };
    let head = line(headings, heading);
    let (title, note) = (escaped(&exhibit.title), escaped(&exhibit.note));
    let float = |(number, body): (usize, &[Vec<Cell>])| {
        let caption = match number {
            0 => format!(
                r"\caption[{title}]{{{title}. {note}}}\label{{tab:{}}}",
                exhibit.name
            ),
            _ => r"\centerline{\tablename~\thetable, continued}".into(),
        };
        let body: String = body.iter().map(|row| line(row, cell)).collect();
        format!(
            r"\begin{{table}}
\centering
{caption}
\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{columns}}}
\toprule
{head}\midrule
{body}\bottomrule
\end{{tabular}}}}
\end{{table}}
"
        )
    };
    let letters = (wrapped_share * LETTERS_A_LINE) as usize;
    let height = |row: &[Cell]| {
        let wrapped = row.iter().zip(&wraps).filter(|(_, wraps)| **wraps);
        let lines = wrapped.map(|(cell, _)| cell.text.width().div_ceil(letters));
        lines.fold(1, usize::max)
    };
    let pages = pages(rows, height);
    let floats: String = pages.into_iter().enumerate().map(float).collect();
    format!("% Needs the packages booktabs and graphicx.\n{floats}")
}

/// The rows that fit on each page, given the lines that a row takes.
fn pages(mut rows: &[Vec<Cell>], height: impl Fn(&[Cell]) -> usize) -> Vec<&[Vec<Cell>]> {
    let mut pages = Vec::new();
    while !rows.is_empty() {
        let mut lines = 0;
        let fitting = rows.iter().take_while(|row| {
            lines += height(row);
            lines <= LINES_A_PAGE
        });
        let (page, rest) = rows.split_at(fitting.count().max(1));
        pages.push(page);
        rows = rest;
    }
    pages
}

/// Over numbers, a heading's words are stacked, so that the numbers set the column's width.
fn heading(heading: &Cell) -> String {
    let words: Vec<String> = heading.text.split(' ').map(escaped).collect();
    match heading.numeric && words.len() > 1 {
        true => format!(
            r"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{}\end{{tabular}}",
            words.join(r"\\")
        ),
        false => escaped(&heading.text),
    }
}

fn cell(cell: &Cell) -> String {
    let text = escaped(&cell.inline());
    let is_number = text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    match cell.numeric && is_number {
        true => text.replace('-', "$-$"),
        false => text,
    }
}

fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '{' | '}' | '$' | '&' | '#' | '_' | '%' => format!(r"\{letter}"),
        // At the start of a row, these would be arguments of the line break before.
        '[' | ']' | '*' => format!("{{{letter}}}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '`' => r"\textasciigrave{}".into(),
        _ => letter.into(),
    };
    let escaped: String = safe::text(text).chars().map(letter).collect();
    escaped.replace("--", "-{}-")
}
