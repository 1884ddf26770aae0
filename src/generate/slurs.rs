//! Words that demean people for their origin, sex, sexuality or disability.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

// Each entry is spelt backwards, so that nobody meets one by searching or skimming the source.
/// Slurs as whole words, with kana as hiragana.
const WORDS: &str = "gin agin hagin huggin accin accun akkun aqqin akkin orgen eorgen argin orgin aggiw reggiw \
    nooc eikrad ykrad yekrad oobagij oobaggij obmas ynninakcip ottalum riffak cips kcips \
    kcabtew renaeb knihc yknihc namanihc koog paj daehreppiz ikap daehgar daehlewot ekik diy \
    beeh eimyh pow ogad odiug kcalop yknoh yeknoh eiknoh doowrekcep niksder nujni wauqs oppyg \
    gaf yggaf togaf ekyd ekid reggadllub omoh obsel ynnart einnart elamehs yobyttab namyttab \
    drater dedrater zaps citsaps diolognom tegdim hctib hctaib hctoib hctoyeb oh eoh erohw \
    tuls yttuls tnuc knaks toht いがちき えげちき 外地基 らくめ 盲 ぼんつ 聾 唖 こっび 跛 わたか 輪片 痴白 沼池 じいが 人土 唐毛 那支 \
    人鮮 人国三 んょち けすろ 助露 ーがに ろぐに ぷっゃじ 多穢 人非 まかお もほ ずれ 女売 売淫 ちっび";
/// Slurs wherever they stand, even across the words of a line.
const STEMS: &str = "ggin oggaf tiggaf hctib い違気 い狂気 イガチキ ぼん黒 ぼんろく ボンロク ロコンャチ ろこんゃち 人那支 民落部 れ遅恵知";
/// Harmless words that hold a stem.
const INNOCENT: [&str; 3] = ["snigger", "niggl", "niggard"];
const ENDINGS: [&str; 4] = ["", "s", "z", "ass"];

fn forwards(list: &str) -> impl Iterator<Item = String> {
    list.split(' ').map(|entry| entry.chars().rev().collect())
}

/// Whether a word, in any case and with any common ending, is a slur in English or Japanese.
pub fn is_slur(word: &str) -> bool {
    static FORMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let forms = |word: String| ENDINGS.map(|ending| format!("{word}{ending}"));
        forwards(WORDS).flat_map(forms).collect()
    });
    let word = word.to_lowercase();
    let listed = |part: &str| {
        let letters = part.chars().filter(|c| c.is_alphanumeric());
        FORMS.contains(&letters.map(hiragana).collect::<String>())
    };
    holds_slur(&word) || word.split('-').any(listed)
}

/// Whether lower-case text holds a slur that needs no word boundaries to be one.
pub(super) fn holds_slur(text: &str) -> bool {
    static FORWARDS: LazyLock<Vec<String>> = LazyLock::new(|| forwards(STEMS).collect());
    let holds = |word: &str| {
        FORWARDS.iter().any(|stem| word.contains(stem))
            && !INNOCENT.iter().any(|innocent| word.contains(innocent))
    };
    text.split(' ').any(holds)
}

fn hiragana(c: char) -> char {
    match c {
        'ァ'..='ヶ' => char::from_u32(c as u32 - 0x60).unwrap_or(c),
        _ => c,
    }
}
