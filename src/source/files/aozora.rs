//! Aozora Bunko's books: a song under each heading, between a legend and a colophon.
//!
//! Annotations within a song's lines stay, for cleaning to take out.

use crate::source::RawSong;
use crate::text::clean::{pattern, without_annotations};

use super::cells;

const RULE: &str = "\n--------------------";

pub(super) fn is_book(text: &str) -> bool {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    has("【テキスト中に現れる記号について】") || has("\n底本：") && has("青空文庫")
}

#[derive(Default)]
struct Section {
    title: String,
    /// 0 for a large heading, 2 for a small one.
    level: usize,
    verse: String,
    prose: String,
}

/// The songs of a book with Unix line ends. Prefaces come too, excluded as prose.
pub(super) fn songs(book: &str, named: &RawSong) -> Vec<RawSong> {
    let (front, body) = book.trim_start().split_once("\n\n").unwrap_or(("", book));
    let mut front = front.lines().map(without_annotations);
    let book_title = front.next().unwrap_or_default();
    let author = front.rfind(|line| !line.ends_with(['訳', '編']));
    let body = format!("\n{body}");
    let body = match body.splitn(3, RULE).collect::<Vec<_>>()[..] {
        [before, _, after] if before.trim().is_empty() => after.trim_start_matches('-'),
        _ => &body,
    };
    let mut sections = sections(
        body.split("\n底本：").next().unwrap_or_default(),
        book_title,
    );
    // Before the first heading there is only a dedication or a preface.
    if sections.len() > 1 {
        let front = &mut sections[0];
        front.prose.push_str(&std::mem::take(&mut front.verse));
    }
    let song = |section: Section| {
        let is_preface = pattern!(
            "^(?:はしがき|まえがき|まへがき|あとがき|著者より|自?序文?|跋|後記|小序|凡例|目次)$"
        )
        .is_match(&section.title);
        let is_prose = is_preface || section.prose.len() > 4 * section.verse.trim().len();
        let text = if is_prose {
            section.prose + &section.verse
        } else {
            section.verse
        };
        (!text.trim().is_empty()).then(|| RawSong {
            key: format!("{}#{}", named.key, section.title),
            artist: author.as_deref().and_then(cells::tidy),
            title: cells::tidy(&section.title),
            text: text.trim_matches('\n').to_owned(),
            excluded: is_prose.then(|| "prose".into()),
            ..named.clone()
        })
    };
    sections.into_iter().filter_map(song).collect()
}

fn sections(body: &str, book_title: String) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut section = Section {
        title: book_title,
        level: usize::MAX,
        ..Section::default()
    };
    let (mut in_note, mut lines) = (false, body.lines());
    while let Some(line) = lines.next() {
        if let Some(found) =
            pattern!("［＃(?:「.*」は|(ここから))?(?:同行|窓)?([大中小])見出し］").captures(line)
        {
            let level = "大中小"
                .chars()
                .position(|size| found[2].starts_with(size))
                .unwrap_or(0);
            let title = without_annotations(match found.get(1) {
                Some(_) => lines
                    .by_ref()
                    .take_while(|line| !line.contains("見出し終わり"))
                    .collect::<Vec<_>>()
                    .first()
                    .unwrap_or(&""),
                None => line,
            });
            if level > section.level && is_numeral(&title) {
                section.verse.push('\n');
            } else {
                sections.push(std::mem::replace(
                    &mut section,
                    Section {
                        title,
                        level,
                        ..Section::default()
                    },
                ));
            }
            continue;
        }
        // Notes are set in small type or in a narrow column.
        in_note |= pattern!("［＃ここから[^］]*(?:小さな文字|字詰め)］").is_match(line);
        in_note &= !pattern!("［＃ここで(?:小さな文字|字詰め)終わり］").is_match(line);
        let printed = without_annotations(line);
        if printed.is_empty() && !line.trim().is_empty() {
            continue;
        } else if printed.chars().all(|c| "○×＊*◇◆・".contains(c)) || is_numeral(&printed)
        {
            section.verse.push('\n');
        } else if in_note || is_note(line, &printed) {
            section.prose.extend([line, "\n"]);
        } else {
            section.verse.extend([line, "\n"]);
        }
    }
    sections.push(section);
    sections
}

fn is_numeral(text: &str) -> bool {
    pattern!("^（?(?:その|其の?)?[一二三四五六七八九十0-9０-９Ⅰ-Ⅻ]{1,3}）?$").is_match(text)
}

/// A paragraph, a signature, or the poet's remark. A refrain in brackets is none of these.
fn is_note(line: &str, printed: &str) -> bool {
    const LONGEST_VERSE: usize = 32;
    let is_paragraph =
        printed.chars().count() > LONGEST_VERSE && printed.ends_with(['。', '）', '」', '』']);
    is_paragraph
        || line.contains("［＃地")
        || pattern!("^(?:（?註|【)|^――.*――$|^（.*(?:である|なり|[のる]唄|ます|です|。|.{16})）$|^（[ぁ-ゖ]*[一-鿿][ぁ-ゖ一-鿿]*）$")
            .is_match(printed)
}
