//! Lines about a song: who wrote, played, typed or owns it.
//!
//! Lyrics say "written by" too, so English credits count only near the start or the end, and
//! only when a name follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cleaned;

const KIND: &str = "credit line";
/// So many lines of lyrics from either end, the search stops.
const EDGE_LINES: usize = 4;
const COLONS: [char; 4] = [':', '：', '∶', '︰'];

pub(super) fn remove(song: &mut Cleaned, has_cjk: bool) {
    let is_timed = song.removed.iter().any(|(kind, _)| *kind == "timestamp");
    if song.has("Typed by:") {
        song.drop_lines(KIND, |_, line| line.starts_with("Typed by:"));
    }
    if has_cjk {
        remove_cjk_roles(song);
    }
    if is_timed {
        song.drop_lines(KIND, |_, line| {
            line.contains(COLONS) && is_english_credit(line)
        });
        remove_singers(song);
    }
    let is_credit = |line: &str| is_english_credit(line) || has_cjk && is_cjk_notice(line);
    let mut credits = near_edge(song.text.lines(), is_credit);
    credits.extend(near_edge(song.text.lines().rev(), is_credit));
    let mut lines = song
        .text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !credits.contains(line));
    let (first, last) = (lines.next(), lines.next_back());
    // Timed lyrics open with `title - artist`, and close with a sign that they are over.
    let heading = first.filter(|line| is_timed && line.matches(" - ").count() == 1);
    let ending = last.filter(|line| is_timed && is_end_mark(line));
    credits.extend(heading.into_iter().chain(ending));
    if !credits.is_empty() {
        // By address: the same words in the middle of the song are sung.
        let places: FxHashSet<_> = credits.iter().map(|line| line.as_ptr()).collect();
        song.drop_lines(KIND, |_, line| places.contains(&line.as_ptr()));
    }
}

fn near_edge<'a>(
    lines: impl Iterator<Item = &'a str>,
    is_credit: impl Fn(&str) -> bool,
) -> Vec<&'a str> {
    const MOST_CREDITS: usize = 200;
    let (mut credits, mut others) = (Vec::new(), 0);
    for line in lines
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .take(MOST_CREDITS)
    {
        if is_credit(line) {
            credits.push(line);
            others = 0;
        } else if others + 1 == EDGE_LINES {
            break;
        } else {
            others += 1;
        }
    }
    credits
}

fn is_end_mark(line: &str) -> bool {
    let word = line.trim_matches(|c: char| !c.is_alphanumeric());
    word.eq_ignore_ascii_case("end")
        || matches!(
            word,
            "終わり" | "终わり" | "おわり" | "終" | "终" | "完" | "お終い"
        )
}

/// Whether each word is capitalised, or joins names.
pub(super) fn is_name(text: &str) -> bool {
    let joins = |word| {
        matches!(
            word,
            "and" | "the" | "of" | "for" | "at" | "de" | "van" | "von" | "feat." | "ft." | "aka"
        )
    };
    let mut words = text.split_whitespace();
    !text.trim().is_empty()
        && !text.starts_with("the ")
        && words
            .all(|word| joins(word) || word.contains('@') || !word.starts_with(char::is_lowercase))
}

fn is_english_credit(line: &str) -> bool {
    let line = line.trim_matches(['(', ')', '[', ']', '*', '-', '~', '♪', ' ', '（', '）']);
    let opens = |start: &str| {
        line.get(..start.len())
            .is_some_and(|text| text.eq_ignore_ascii_case(start))
    };
    if line.starts_with(['©', '℗'])
        || (opens("http") || opens("www.")) && line.contains('.') && !line.contains(' ')
    {
        return true;
    }
    let has_sign = line.contains([':', '：']) || line.contains(" by") || line.contains(" By");
    if line.len() > 300
        || !(has_sign || opens("copyright") || opens("thanks to") || opens("all rights"))
    {
        return false;
    }
    let certain = pattern!(concat!(
        r"(?i-u)^(?:copyright (?:\(c\)|(?u:©)|[12][0-9]{3})|all rights reserved\.?$|lyrics for (?:song|album):",
        r"|(?:props: )?(?:lyrics )?(?:submitted|transcribed|typed|synced|timed|corrected) by",
        r"|lyrics (?:powered|provided|licensed) by|lrc by|thanks to (?u:.)+ for (?:correcting |adding )?these lyrics)"
    ));
    if certain.is_match(line) {
        return true;
    }
    let role = pattern!(concat!(
        r"(?i-u)^(?:(?:written|produced|composed|arranged|mixed|mastered|recorded|performed|published|translated",
        r"|engineered|assisted|words|music|lyrics?|lyricist|composers?|arrangers?|arrangement|(?:song)?writers?|writer\(s\)",
        r"|producers?|publisher|artist|album|title|song|tune|mix|mixing|mastering|recording|engineer|studio|vocals?|guitars?",
        r"|bass|drums?|piano|keyboards?|strings|program|programming|executive|acoustic|electric|backing|original|op|sp|isrc",
        r"|cover|translate|translation|translator|flute|violin|instruments|all other|and|co)(?u:[ ,/&·-]*))+(?:by[ :]|:|(?u:：)) *"
    ));
    role.find(line)
        .is_some_and(|role| is_name(&line[role.end()..]))
}

/// Roles as Japanese and Chinese credits name them, which no line of a song begins with.
fn is_cjk_role(label: &str) -> bool {
    let roles = pattern!(concat!(
        "作[詞词曲]|[編编]曲|[訳譯译][詞词]|[詞词]曲|歌[詞词手曲名]|曲名|原[曲唱作]|翻[唱译譯訳]|演[唱奏]|[制製]作|[監监][制製修]",
        "|歌唱|曲絵|後期|时间轴|協力|混音|缩混|母[带帶]|[录錄録]音|和[声聲音]|合声|伴[唱奏]|配唱|人声|吉他|[贝貝]斯|[键鍵][盘盤]|[弦器声音][乐樂]|[钢鋼]琴",
        "|提琴|打击乐|合成器|鼓手|[长小圆]号|长笛|萨克斯|古筝|二胡|琵琶|出品|[发發]行|[企策][划劃]|[统統][筹籌]|封面|后期|鸣谢",
        "|[编編][辑程写]|改编|总监|音[频响]|宣[发传]|推广|营销|联系|文案|设计|指导|顾问|工程|版权|专辑|调教|曲绘|视频|字幕|収録|発売",
        "|アルバム|アーティスト|ボーカル|ギター|ベース|ドラム|イラスト|動画|^[^一-鿿ぁ-ヿ]?(?:[詞词曲歌唄呗唱作鼓編编]|[詞词][・/／&]?曲|OP|SP|OT|PGM|OP/SP)$"
    ));
    label.chars().count() <= 40 && roles.is_match(label)
}

/// The words before a colon, unless the colon is that of a time of day.
fn label(line: &str) -> Option<&str> {
    let (label, _) = line
        .trim()
        .trim_start_matches(['(', '（', '[', '【'])
        .split_once(COLONS)?;
    Some(label.trim()).filter(|label| !label.ends_with(char::is_numeric))
}

fn label_counts(text: &str) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for label in text.lines().filter_map(label) {
        *counts.entry(label.to_owned()).or_default() += 1;
    }
    counts
}

fn remove_cjk_roles(song: &mut Cleaned) {
    let is_role =
        |line: &str| match label(line) {
            Some(label) => is_cjk_role(label),
            None => line.contains(['作', '編', '编'])
                && pattern!(
                    "^[ 　(（【]*(?:(?:作[詞词曲]|[編编]曲|作編曲)(?:者名?)?[・/／&、]?)+[ 　/／】]"
                )
                .is_match(line),
        };
    if !song.text.lines().any(is_role) {
        return;
    }
    // In a block of credits, any label that the song uses once is a role; a singer's comes again.
    let counts = label_counts(&song.text);
    let is_in_block = |line: &str| {
        is_role(line)
            || label(line).is_some_and(|label| counts[label] == 1 && label.chars().count() <= 40)
    };
    let lines: Vec<_> = song
        .text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
        .collect();
    let blocks = lines
        .split(|(_, line)| !is_in_block(line))
        .filter(|block| block.iter().any(|(_, line)| is_role(line)));
    let credits: Vec<usize> = blocks.flatten().map(|&(number, _)| number).collect();
    song.drop_lines(KIND, |number, _| credits.binary_search(&number).is_ok());
}

/// In a duet, timed lines begin with the names of those who take turns.
fn remove_singers(song: &mut Cleaned) {
    let mut singers = label_counts(&song.text);
    singers.retain(|name, _| name.chars().count() <= 12 && !name.contains(' '));
    let takes_turns = singers.values().filter(|&&turns| turns > 1).count() > 1;
    let has_lead = singers
        .iter()
        .any(|(name, &turns)| turns >= 4 && name.chars().count() <= 4);
    if takes_turns || has_lead {
        song.replace(
            "singer's name",
            pattern!(r"(?m)^([^:：\n(（\[【][^:：\n]*)[:：] *"),
            |found| singers.contains_key(found[1].trim()).then(String::new),
        );
    }
}

/// A notice of rights, of the uploader, or of the programme that the song belongs to.
fn is_cjk_notice(line: &str) -> bool {
    pattern!(concat!(
        "授权|著作权|版权|[滚滾][动動]歌[词詞]|歌[词詞]制作|^.{1,12}制作$|(?i-u:lrc)制作",
        "|(?:主[題题][歌曲]|挿入歌|插曲|片[头尾]曲|(?:オープニング|エンディング|OP|ED) ?テーマ|[」』》] ?(?:OP|ED)[0-9]*)[)）】]?$"
    ))
    .is_match(line)
}
