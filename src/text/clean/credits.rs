//! Lines about a song: who wrote, played, typed or owns it.
//!
//! Lyrics say "written by" too, so English credits count only near the start or the end, and
//! only when a name follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::is_name;
use super::{Cleaned, before_colon, is_han};
use crate::text::english::{is_stop_word, look_up};
use crate::text::label;

const KIND: &str = "credit line";
/// So many lines of lyrics from either end, the search stops.
const EDGE_LINES: usize = 4;

/// Returns whether a credit named guests.
pub(super) fn remove(song: &mut Cleaned, has_cjk: bool) -> bool {
    let is_timed = song.is_timed();
    if song.has("Typed by:") {
        song.drop_lines(KIND, |_, line| line.starts_with("Typed by:"));
    }
    if song.has("ourtesy of") || song.has("yrics from:") {
        // Sites hide these anywhere, to mark copies.
        let mark = pattern!(
            r"(?i-u)^[(\[ ]*(?:(?:lyrics )?courtesy of \w+\.com|(?:more )?lyrics from:(?: *http[!-~]+)?)[)\] ]*$"
        );
        song.drop_lines(KIND, |_, line| mark.is_match(line));
    }
    if has_cjk || is_timed {
        remove_roles(song, is_timed);
    }
    if is_timed {
        song.drop_lines(KIND, |_, line| is_caption(line));
    }
    let is_credit = |line: &str| is_english_credit(line) || has_cjk && is_cjk_notice(line);
    let mut credits = near_edge(song.lines(), is_credit);
    let has_guests = credits.iter().any(|line| names_guests(bare(line)));
    credits.extend(near_edge(song.lines().rev(), is_credit));
    if is_timed {
        // Timed lyrics open with `title - artist`, and close with a sign that they are over.
        let mut lines = song
            .lines()
            .filter(|line| !line.is_empty() && !credits.contains(line));
        let (first, second, last) = (lines.next(), lines.next(), lines.next_back());
        let is_heading = |line: &&str| line.matches(" - ").count() == 1;
        credits.extend(first.filter(is_heading));
        credits.extend(second.filter(|line| is_heading(line) && line.contains(is_han)));
        credits.extend(last.filter(|line| is_end_mark(line)));
    }
    if !credits.is_empty() {
        // By address: the same words in the middle of the song are sung.
        let places: FxHashSet<_> = credits.iter().map(|line| line.as_ptr()).collect();
        song.drop_lines(KIND, |_, line| places.contains(&line.as_ptr()));
    }
    has_guests
}

/// Whether a line near either end of timed lyrics is a credit of any kind.
pub(super) fn is_credit(line: &str) -> bool {
    is_role(line, true)
        || is_english_credit(line)
        || !line.is_ascii() && is_cjk_notice(line)
        || is_caption(line)
}

/// What timed lyrics show during any interlude: the programme, the cast, the version, the studio.
fn is_caption(line: &str) -> bool {
    pattern!(concat!(
        "(?:TV|PC|テレビ|劇場版) ?(?:アニメ|动画|ドラマ|ゲーム) ?[「『《]|[」』》] ?(?:主題歌|挿入歌|テーマソング)$",
        "|[ 」』》](?:OP|ED)[0-9]? ?(?:テーマ)?$|[(（](?:CV[.:： ]|原曲[:：])|^-+《|^《[^》]+》 ?-",
        r"|(?i-u:\((?:tv size|(?:tv|album|single|short|full) ver(?:\.|sion))\)$|\(admin\.? by |^[( ]*music[.) ]*$",
        r"|^(?:(?:acoustic|electric|guitars?|bass|drums?|vocals?|strings|&) )*(?:(?:produced|mixed|mastered|recorded) by (?u-i:[^a-z])|recorded at (?u:.*)studio))",
        "|^(?:[A-Z][a-z]+ |& )*(?:Programming|Turntables?) ?[:：]"
    ))
    .is_match(line)
}

fn near_edge<'a>(
    lines: impl Iterator<Item = &'a str>,
    is_credit: impl Fn(&str) -> bool,
) -> Vec<&'a str> {
    const MOST_CREDITS: usize = 200;
    let (mut credits, mut others) = (Vec::new(), 0);
    for line in lines.filter(|line| !line.is_empty()).take(MOST_CREDITS) {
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
    let word = line.trim_matches(|c: char| !c.is_alphanumeric() || matches!(c, 'ー' | 'ﾟ'));
    word.eq_ignore_ascii_case("end")
        || [
            "FIN",
            "ＥＮＤ",
            "終わり",
            "终わり",
            "おわり",
            "終わる",
            "終",
            "终",
            "完",
            "お終い",
        ]
        .contains(&word)
}

/// A line without the signs that set it off.
fn bare(line: &str) -> &str {
    line.trim_matches([
        '(', ')', '[', ']', '{', '}', '*', '-', '~', '♪', ' ', '（', '）',
    ])
}

fn after<'a>(line: &'a str, opening: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(opening.len())?;
    start.eq_ignore_ascii_case(opening).then_some(rest)
}

fn names_guests(line: &str) -> bool {
    let signs = ["feat.", "feat ", "feat:", "ft.", "f/", "featuring:"];
    signs.iter().any(|sign| after(line, sign).is_some())
        || after(line, "featuring ")
            .is_some_and(|guests| is_name(guests) || guests.split(' ').count() <= 2)
}

/// One word in lower case that is no English word.
fn is_user_name(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        && !is_stop_word(text)
        && (text.len() == 1 || look_up(text).is_none())
}

fn is_english_credit(line: &str) -> bool {
    const LONGEST: usize = 300;
    let line = bare(line);
    let opens = |opening: &str| after(line, opening).is_some();
    if line.starts_with(['©', '℗'])
        || names_guests(line)
        || after(line, "thanks to ").is_some_and(is_user_name)
        || opens("lyrics to ") && line.ends_with(':')
        || opens("song meaning:")
        || opens("note:") && line.contains("lyric")
        || (opens("http") || opens("www.")) && line.contains('.') && !line.contains(' ')
    {
        return true;
    }
    // Few lines get as far as a pattern.
    let has_sign = line.contains([':', '：', '@', '–'])
        || [" by", " By", " - ", ".com"]
            .iter()
            .any(|sign| line.contains(sign))
        || [
            "copyright",
            "thanks to",
            "all rights",
            "send corr",
            "isrc",
            "nico",
            "av",
        ]
        .into_iter()
        .any(opens);
    if line.len() > LONGEST || !has_sign {
        return false;
    }
    let certain = pattern!(concat!(
        r"(?i-u)^(?:copyright (?:\(c\)|(?u:©)|[12][0-9]{3})|all rights reserved\.?$|lyrics for (?:song|album):",
        r"|(?:props: )?(?:lyrics )?(?:submitted|transcribed|typed|synced|timed|corrected) by|send corrections to",
        r"|lyrics (?:powered|provided|licensed) by|lrc by|thanks to (?u:.)+ for (?:correcting |adding )?(?:these )?lyrics",
        r"|(?:artist|album|author) ?: ?(?-i:[A-Z0-9])",
        r"|(?:time|length): ?[0-9]+:[0-9]{2}$|isrc[ :]|(?:nico(?:video)? )?(?:sm|av)[0-9]{6,}$|admin\.? by)",
        r"|\w@[\w.]+\.(?:com|net|org|edu)\b|lyrics\w*\.com"
    ));
    certain.is_match(line) || after_english_role(line).is_some_and(is_name)
}

/// What follows `Produced by`, `Guitars:` or `Mix Engineer -`.
fn after_english_role(line: &str) -> Option<&str> {
    let role = pattern!(concat!(
        r"(?i-u)^(?:(?:written|produced|composed|arranged|mixed|mastered|recorded|performed|published|translated",
        r"|engineered|assisted|conducted|programmed|words|music|lyrics?|lyricist|composers?|arrangers?|arrangement",
        r"|(?:song)?writers?|writer\(s\)|authors?|producers?|production|coordination|publisher|artist|album|title|song",
        r"|tune|mix|mixer|mixing|remix|mastering|recording|engineers?|studios?|personnel|planner|vocals?|guitars?|bass",
        r"|drums?|percussion|piano|keyboards?|synths?|pads|horns|strings|flute|violin|instruments|instrumental|program",
        r"|programming|executive|acoustic|electric|backing|background|gang|live|original|op|sp|cover|translate",
        r"|translation|translator|all other|and|co)(?u:[ ,/&·-]*))+(?:by(?: ?:| ?(?u:：)| )|:|(?u:[：–])|- ) *"
    ));
    role.find(line).map(|role| &line[role.end()..])
}

/// Roles as Japanese and Chinese credits name them, which no line of a song begins with.
fn is_cjk_role(label: &str) -> bool {
    let roles = pattern!(concat!(
        "作[詞词曲]|[編编]曲|[訳譯译][詞词]|[詞词]曲|歌[詞词手曲名]|曲名|原[曲唱作]|翻[唱译譯訳]|演[唱奏]|[制製]作|[監监][制製修]",
        "|朗読|楽曲|漫画|和音|歌唱|曲絵|後期|时间轴|協力|混音|缩混|母[带帶]|[录錄録]音|和[声聲音]|合声|伴[唱奏]|配唱|人声|吉他|[贝貝]斯|[键鍵][盘盤]|[弦器声音][乐樂]|[钢鋼]琴",
        "|提琴|打击乐|合成器|鼓手|[长小圆]号|长笛|萨克斯|古筝|二胡|琵琶|出品|[发發]行|[企策][划劃]|[统統][筹籌]|封面|后期|鸣谢",
        "|[编編][辑程写]|改编|总监|音[频响]|宣[发传]|推广|营销|联系|文案|设计|指导|顾问|工程|版权|专辑|调教|曲绘|视频|字幕|収録|発売",
        "|アルバム|アーティスト|ボーカル|ギター|ベース|ドラム|イラスト|動画|^[^一-鿿ぁ-ヿ]?(?:[詞词曲歌唄呗唱作鼓編编]|[詞词][・/／&]?曲|[詞词曲] ?[A-Z][a-z]+|OP|SP)$"
    ));
    label.chars().count() <= 40 && roles.is_match(label)
}

fn label(line: &str) -> Option<&str> {
    Some(before_colon(line.trim_start_matches(['(', '（', '[', '【']))?.0)
}

/// A role and who had it, which is a credit anywhere in a song.
fn is_role(line: &str, is_timed: bool) -> bool {
    match label(line) {
        Some(label) if !label.is_ascii() && is_cjk_role(label) => true,
        Some(label) => {
            matches!(label, "OP" | "SP" | "OT" | "PGM" | "OP/SP")
                || is_timed && (is_english_credit(line) || after_english_role(bare(line)).is_some_and(|name| !name.contains(' ')))
        }
        None if line.contains('\t') => line.split('\t').next().is_some_and(is_cjk_role),
        None => {
            line.contains(['作', '曲', '編', '编', '唱', '唄', '歌'])
                && pattern!(concat!(
                    "^[ 　(（【]*(?:(?:(?:作[詞词曲]|[編编]曲|作編曲|[詞词]/曲)(?:者名?)?[・/／&、]?)+[ 　/／】.]",
                    "|(?:原唱|演唱|歌手)[ 　][^ 　]+$)"
                ))
                .is_match(line)
        }
    }
}

fn remove_roles(song: &mut Cleaned, is_timed: bool) {
    const LONGEST_LABEL: usize = 40;
    let lines = song
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.is_empty());
    let lines: Vec<_> = lines
        .map(|(number, line)| {
            let label = label(line).filter(|_| !label::read(line).sung.is_empty());
            (number, label, is_role(line, is_timed))
        })
        .collect();
    // In a block of credits, any label that the song uses once is a role; a singer's comes again.
    let mut uses = FxHashMap::<&str, usize>::default();
    for label in lines.iter().filter_map(|&(_, label, _)| label) {
        *uses.entry(label).or_default() += 1;
    }
    let is_lone = |label: &str| uses[label] == 1 && label.chars().count() <= LONGEST_LABEL;
    let blocks = lines
        .split(|&(_, label, is_role)| !is_role && !label.is_some_and(is_lone))
        .filter(|block| block.iter().any(|&(.., is_role)| is_role));
    let credits: Vec<usize> = blocks.flatten().map(|&(number, ..)| number).collect();
    if !credits.is_empty() {
        song.drop_lines(KIND, |number, _| credits.binary_search(&number).is_ok());
    }
}

/// A title in its brackets, or a notice of rights, of the uploader, or of the programme that the
/// song belongs to.
fn is_cjk_notice(line: &str) -> bool {
    pattern!(concat!(
        "授权|著作权|版权|[滚滾][动動]歌[词詞]|歌[词詞]制作|^.{1,12}制作$|(?i-u:lrc)制作|^本歌曲来自|^By +[^ ]+$|^[(（][12][0-9]{3}年作品|^[(（]原唱",
        "|^(?:专辑|[♪ ]*)《[^》]+》$|^-+《.+-$|[一-鿿]@[^ ]{2}|(?:sm|av)[0-9]{7}",
        "|(?:主[題题][歌曲]|挿入歌|插曲|片[头尾]曲|(?:イメージ|キャラクター)ソング(?: Vol.[0-9]+)?",
        "|(?:オープニング|エンディング|OP|ED)[0-9]? ?テーマ|[」』》] ?(?:OP|ED)[0-9]*| (?:OP|ED)[0-9]?」)[)）】]?$"
    ))
    .is_match(line)
}
