//! The ARPA text format, as KenLM and SRILM read it.

use std::io::{self, BufWriter, Write};

use super::Ngram;
use super::trie::{Node, children};
use crate::model::WordId;

/// The format's stand-in for the logarithm of zero.
const LOG10_ZERO: f32 = -99.0;

pub fn write(model: &Ngram, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let ids = 0..model.vocabulary.size() as WordId;
    let labels: Vec<String> = ids.map(|id| model.vocabulary.label(id)).collect();
    writeln!(out, "\\data\\")?;
    for (order, level) in (1..).zip(&model.levels) {
        writeln!(out, "ngram {order}={}", level.words.len())?;
    }
    for order in 1..=model.levels.len() {
        writeln!(out, "\n\\{order}-grams:")?;
        write_below(model, &labels, order, 0, &mut Vec::new(), &mut out)?;
    }
    writeln!(out, "\n\\end\\")?;
    out.flush()
}

/// Writes the n-grams of `order` that begin with `words`, whose node is `parent`.
fn write_below<'a>(
    model: &Ngram,
    labels: &'a [String],
    order: usize,
    parent: Node,
    words: &mut Vec<&'a str>,
    out: &mut impl Write,
) -> io::Result<()> {
    let level = &model.levels[words.len()];
    for node in children(&level.starts, parent) {
        words.push(&labels[level.words[node] as usize]);
        if words.len() < order {
            write_below(model, labels, order, node as Node, words, out)?;
        } else {
            write!(out, "{}\t{}", log10(level.ln_probs[node]), words.join(" "))?;
            if let Some(longer) = model.levels.get(order) {
                write!(out, "\t{}", log10(longer.ln_backoffs[node]))?;
            }
            writeln!(out)?;
        }
        words.pop();
    }
    Ok(())
}

fn log10(ln: f32) -> f32 {
    (ln / std::f32::consts::LN_10).max(LOG10_ZERO)
}
