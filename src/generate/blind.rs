//! A sheet of human and generated lines, for judges who do not know which is which.

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;

use super::form::Shape;
use super::meter::{Meter, Pattern};
use super::repertoire::is_odd;
use super::slurs::{holds_slur, is_slur};
use super::{Composer, Lyricist, Options, Random};

use crate::model::{Line, Song};
use crate::text::{Lexicon, Token};

/// A line to be judged, with who wrote it.
pub struct Item {
    pub text: String,
    /// The index of its lyricist; `None` for a human line.
    pub writer: Option<usize>,
    /// The song and line number of the human line, or of the one whose meter it takes.
    pub source: (i64, u32),
}

/// So many pairs of a human line and a generated one of its meter, shuffled. Lyricists take turns.
///
/// Neither length nor spelling gives a line away: human lines are printed as generated ones are,
/// and hold no word that a lyricist would leave out.
pub fn sheet(
    lyricists: &[Lyricist],
    lexicon: &Lexicon,
    songs: &[Song],
    pairs: usize,
    random: &mut Random,
) -> Result<Vec<Item>> {
    let options = Options::default();
    let composers = lyricists
        .iter()
        .map(|&lyricist| Composer::new(lyricist, &options));
    let mut composers = composers.collect::<Result<Vec<_>>>()?;
    let lines = songs
        .iter()
        .flat_map(|song| song.lines().map(|line| (song.id, line)));
    let mut lines: Vec<(i64, Line)> = lines.filter(|(_, line)| !line.repeated).collect();
    lines.shuffle(random);

    let mut items: Vec<Item> = Vec::new();
    for (song, line) in lines {
        let writer = items.len() / 2 % lyricists.len();
        let (lyricist, source) = (lyricists[writer], (song, line.line_no));
        let writable = |&token: &Token| {
            let surface = &lexicon[token].surface;
            !is_slur(surface) && !is_odd(lyricist.language(), surface)
        };
        let text = lyricist.print(lexicon, line.tokens);
        if !line.tokens.iter().all(writable)
            || holds_slur(&text)
            || items.iter().any(|item| item.text == text)
        {
            continue;
        }
        let phrases = lexicon.pattern(line.tokens).into_iter().flatten();
        let Ok(pattern) = Pattern::new(phrases.map(|moras| moras as usize).collect()) else {
            continue;
        };
        let shape = Shape {
            moras: Some(Meter {
                stanzas: vec![vec![pattern]],
            }),
            ..Shape::default()
        };
        // A meter that the model cannot meet drops the human line too, so the two stay alike.
        if let Some(written) = composers[writer]
            .song(&shape, random)
            .into_iter()
            .flatten()
            .find_map(|slot| slot.line)
        {
            items.push(Item {
                text,
                writer: None,
                source,
            });
            items.push(Item {
                text: written.text,
                writer: Some(writer),
                source,
            });
        }
        if items.len() == 2 * pairs {
            break;
        }
    }
    ensure!(
        items.len() == 2 * pairs,
        "the test songs give only {} usable lines; ask for fewer with --pairs",
        items.len() / 2
    );
    items.shuffle(random);
    Ok(items)
}
