//! LaTeX tables, to be `\input` in a paper.

use super::grid::{Cell, Grid};
use crate::report::document::Exhibit;
use crate::report::safe;

/// A table with more rows runs over pages.
const ROWS_A_PAGE: usize = 40;

pub fn table(exhibit: &Exhibit) -> String {
    let Grid { rows } = Grid::of(exhibit);
    let alignment = |index: usize| match &rows[0][index] {
        Cell { numeric: true, .. } => "r",
        _ if rows.iter().any(|row| row[index].is_long()) => r"p{0.4\linewidth}",
        _ => "l",
    };
    let columns: String = (0..rows[0].len()).map(alignment).collect();
    let line = |row: &Vec<Cell>| row.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let head = format!("\\toprule\n{}\\midrule", line(&rows[0]));
    let body: String = rows[1..].iter().map(line).collect();
    let (title, note) = (escaped(&exhibit.title), escaped(&exhibit.note));
    let caption = format!(r"\caption{{{title}. {note}}}\label{{tab:{}}}", exhibit.name);
    let table = match rows.len() > ROWS_A_PAGE {
        true => format!(
            r"{{\scriptsize\setlength{{\tabcolsep}}{{2pt}}
\begin{{longtable}}{{{columns}}}
{caption}\\
{head}
\endfirsthead
{head}
\endhead
{body}\bottomrule
\end{{longtable}}}}"
        ),
        false => format!(
            r"\begin{{table}}
\centering
{caption}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{columns}}}
{head}
{body}\bottomrule
\end{{tabular}}}}
\end{{table}}"
        ),
    };
    format!("% Needs the packages booktabs, graphicx and longtable.\n{table}\n")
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
