//! The ARPA text format, as KenLM and SRILM read it.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use super::Ngram;
use super::links::Node;
use crate::model::WordId;

/// The format's stand-in for the logarithm of zero.
const LOG10_ZERO: f32 = -99.0;

pub fn write(model: &Ngram, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let ids = 0..model.vocabulary.size() as WordId;
    let labels: Vec<String> = ids.map(|id| model.vocabulary.label(id)).collect();
    writeln!(out, "\\data\\")?;
    for (order, level) in (1..).zip(&model.levels) {
        writeln!(out, "ngram {order}={}", level.size())?;
    }
    for order in 1..=model.levels.len() {
        writeln!(out, "\n\\{order}-grams:")?;
        write_below(
            model,
            &labels,
            order,
            0..labels.len() as Node,
            &mut Vec::new(),
            &mut out,
        )?;
    }
    writeln!(out, "\n\\end\\")?;
    out.flush()
}

/// Writes the n-grams of `order` that begin with `words` and go on to one of these nodes.
fn write_below<'a>(
    model: &Ngram,
    labels: &'a [String],
    order: usize,
    nodes: Range<Node>,
    words: &mut Vec<&'a str>,
    out: &mut impl Write,
) -> io::Result<()> {
    let level = model.levels[words.len()].nodes();
    for node in nodes {
        words.push(&labels[level.word(node) as usize]);
        if words.len() < order {
            write_below(model, labels, order, level.children(node), words, out)?;
        } else {
            write!(out, "{}\t{}", log10(level.ln_prob(node)), words.join(" "))?;
            if order < model.levels.len() {
                write!(out, "\t{}", log10(level.ln_backoff(node)))?;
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
