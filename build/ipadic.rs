//! Compiles IPADIC for lindera, adapted to lyrics: with our words and usual readings, with
//! other spellings, and with names made less likely than in the newspapers it was fitted to.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use liblzma::read::XzDecoder;
use lindera_dictionary::builder::DictionaryBuilder;
use lindera_dictionary::dictionary::metadata::Metadata;

use crate::entry::{Entry, katakana};
use crate::{Result, kanji, rows, spellings};

const PACKED: &str = "corpora/dictionaries/ipadic.tar.xz";
const WORDS: &str = "corpora/readings/japanese.txt";
const KANJI: &str = "corpora/readings/kanji.txt";
pub const INPUTS: &[&str] = &[
    PACKED,
    WORDS,
    KANJI,
    "build/entry.rs",
    "build/ipadic.rs",
    "build/kanji.rs",
    "build/spellings.rs",
];

// In IPADIC's units of cost, in which a common noun has about 5,500.
const NAME_PENALTY: i32 = 1500;
const ONE_KANJI_NAME_PENALTY: i32 = 6000;
const OTHER_READING_PENALTY: i32 = 3000;
const HALF_KANA_PENALTY: i32 = 7000;
const SUFFIX_PENALTY: i32 = 800;
const WORD_COST: i32 = 4800;
const ONE_KANJI_COST: i32 = 6200;
const GIVEN_NAME_COST: i32 = 7500;
const NUMERAL_WORD_COST: i32 = 2000;

pub fn build(out: &Path) -> Result<()> {
    let tables = out.join("ipadic-tables");
    tar::Archive::new(XzDecoder::new(File::open(PACKED)?)).unpack(&tables)?;
    let mut paths = Vec::new();
    for file in fs::read_dir(&tables)? {
        paths.extend(Some(file?.path()).filter(|it| it.extension().is_some_and(|it| it == "csv")));
    }
    paths.sort();
    let mut entries = Vec::new();
    for path in paths {
        for row in fs::read_to_string(&path)?.lines() {
            entries.push(Entry::parse(row).ok_or_else(|| format!("IPADIC has a bad row: {row}"))?);
        }
        fs::remove_file(path)?;
    }

    // 取 as in 取んの: a bare kanji is hardly ever that.
    entries.retain(|it| {
        !it.grammar.ends_with("体言接続特殊２") || !it.surface.ends_with(kanji::is_kanji)
    });
    for name in entries.iter_mut().filter(|entry| entry.is_name()) {
        let is_one_kanji = name.surface.len() == '山'.len_utf8();
        name.cost += if is_one_kanji {
            ONE_KANJI_NAME_PENALTY
        } else {
            NAME_PENALTY
        };
    }
    doubt_half_kana_spellings(&mut entries);
    add_words(&mut entries, &fs::read_to_string(WORDS)?)?;
    fs::write(
        out.join("kanji.txt"),
        kanji::table(&entries, &fs::read_to_string(KANJI)?),
    )?;
    spellings::add(&mut entries);

    fs::write(
        tables.join("words.csv"),
        entries.iter().map(Entry::row).collect::<String>(),
    )?;
    let metadata = Metadata {
        name: "ipadic".into(),
        flexible_csv: true,
        ..Metadata::default()
    };
    DictionaryBuilder::new(metadata).build_dictionary(&tables, &out.join("ipadic"))?;
    Ok(fs::remove_dir_all(tables)?)
}

/// Newspapers write rare kanji in kana, so IPADIC has 病が for 病臥 and 出ろ for 出廬. Elsewhere
/// those kana are nearly always a particle or an ending.
fn doubt_half_kana_spellings(entries: &mut [Entry]) {
    let is_kana = |c| ('ぁ'..='ん').contains(&c) && !"おご".contains(c);
    for entry in entries
        .iter_mut()
        .filter(|it| it.grammar.starts_with("名詞,サ変"))
    {
        let kana = 'あ'.len_utf8();
        let kanji_reading = match entry.surface.chars().collect::<Vec<_>>()[..] {
            [first, last] if kanji::is_kanji(first) && is_kana(last) => {
                &entry.reading[..entry.reading.len() - kana]
            }
            [first, last] if is_kana(first) && kanji::is_kanji(last) => &entry.reading[kana..],
            _ => continue,
        };
        entry.cost += HALF_KANA_PENALTY * i32::from(kanji::is_sino_shaped(kanji_reading));
    }
}

/// The lemma, reading and start of the grammar of a word that inflects and connects as those of
/// a section do.
fn model(section: &str, spelling: &str) -> Option<(&'static str, &'static str, &'static str)> {
    const GODAN: [(&str, &str); 8] = [
        ("笑う", "ワラウ"),
        ("書く", "カク"),
        ("泳ぐ", "オヨグ"),
        ("話す", "ハナス"),
        ("待つ", "マツ"),
        ("遊ぶ", "アソブ"),
        ("飲む", "ノム"),
        ("走る", "ハシル"),
    ];
    Some(match section {
        "noun" => ("宝石", "ホウセキ", "名詞,一般"),
        "verbal noun" => ("散歩", "サンポ", "名詞,サ変接続"),
        "adjectival noun" => ("静か", "シズカ", "名詞,形容動詞語幹"),
        "adverbial noun" => ("今夜", "コンヤ", "名詞,副詞可能"),
        "pronoun" => ("彼女", "カノジョ", "名詞,代名詞"),
        "given name" => ("花子", "ハナコ", "名詞,固有名詞,人名"),
        "adverb" => ("ずっと", "ズット", "副詞"),
        "adnominal" => ("大きな", "オオキナ", "連体詞"),
        "interjection" => ("ありがとう", "アリガトウ", "感動詞"),
        "adjective" => ("赤い", "アカイ", "形容詞,自立"),
        "ichidan verb" => ("食べる", "タベル", "動詞,自立"),
        "godan verb" => {
            let ending = spelling.chars().next_back()?;
            let (lemma, reading) = GODAN.iter().find(|verb| verb.0.ends_with(ending))?;
            (lemma, reading, "動詞,自立")
        }
        _ => return None,
    })
}

fn add_words(entries: &mut Vec<Entry>, table: &str) -> Result<()> {
    let mut by_lemma: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        by_lemma.entry(entry.lemma.clone()).or_default().push(index);
    }
    let mut section = "";
    for row in rows(table) {
        if row.starts_with('[') {
            section = row.trim_matches(['[', ']']);
            continue;
        }
        for word in row.split(' ') {
            let (spelling, reading) = word.split_once('=').unwrap_or((word, word));
            if section == "historical" {
                let modern = by_lemma.get(reading.split('/').next_back().unwrap_or(reading));
                let modern = modern.into_iter().flatten().map(|&index| &entries[index]);
                let modern =
                    modern.filter(|entry| reading.split('/').next() == Some(&entry.surface));
                let old: Vec<_> = modern.map(|entry| entry.respelt(spelling.into())).collect();
                if old.is_empty() {
                    return Err(format!("{WORDS}: {word} names no entry").into());
                }
                entries.extend(old);
            } else if section == "rare" {
                let stem = katakana(&reading[..reading.len() - 'る'.len_utf8()]);
                for &index in by_lemma.get(spelling).into_iter().flatten() {
                    entries[index].cost += OTHER_READING_PENALTY
                        * i32::from(entries[index].reading.starts_with(&stem));
                }
            } else {
                let model = model(section, spelling)
                    .ok_or_else(|| format!("{WORDS}: {word} is no {section}"))?;
                make_usual(entries, &by_lemma, (spelling, &katakana(reading)), model);
            }
        }
    }
    Ok(())
}

/// Makes a reading the likeliest for a spelling, adding it in all its forms if it is missing.
fn make_usual(
    entries: &mut Vec<Entry>,
    by_lemma: &HashMap<String, Vec<usize>>,
    word: (&str, &str),
    (model, model_reading, grammar): (&str, &str, &str),
) {
    let inflects = grammar.ends_with("自立");
    // Every inflecting word here changes in its last kana alone.
    let stem = |text: &str| text[..text.len() - usize::from(inflects) * 'る'.len_utf8()].to_owned();
    let (spelling_stem, reading_stem) = (stem(word.0), stem(word.1));
    let form_of =
        |entry: &Entry| katakana(entry.surface.strip_prefix(&spelling_stem).unwrap_or(""));
    let usual_cost = match word.0.chars().count() {
        1 => ONE_KANJI_COST,
        _ if grammar.ends_with("人名") => GIVEN_NAME_COST,
        // Numerals are so cheap that 百合 would be read as a hundred of something.
        _ if word
            .0
            .starts_with(|c| "一二三四五六七八九十百千万".contains(c)) =>
        {
            NUMERAL_WORD_COST
        }
        _ => WORD_COST,
    };
    let mut is_listed = false;
    for &index in by_lemma.get(word.0).into_iter().flatten() {
        let entry = &mut entries[index];
        if entry.reading == reading_stem.clone() + &form_of(entry) {
            let is_alike = entry.grammar.starts_with(grammar);
            is_listed |= is_alike;
            if is_alike && !inflects {
                entry.cost = entry.cost.min(usual_cost);
            }
        } else if entry.grammar.starts_with("名詞,接尾") && grammar != "名詞,代名詞" {
            entry.cost += SUFFIX_PENALTY;
        } else {
            // A twin takes the noun's place, so that sentences still split where they did.
            let is_noun = entry.grammar.starts_with("名詞") && !entry.grammar.contains("接尾");
            let twin = (is_noun && !inflects && !entry.grammar.contains("人名")).then(|| Entry {
                reading: word.1.into(),
                sound: "*".into(),
                ..entry.clone()
            });
            entry.cost += OTHER_READING_PENALTY;
            entries.extend(twin);
        }
    }
    for &index in by_lemma[model].iter().filter(|_| !is_listed) {
        let form = &entries[index];
        let ending = form.surface.strip_prefix(&stem(model)).unwrap_or("");
        // A bare kanji would be taken for the verb too often.
        let is_bare = inflects && ending.is_empty() && spelling_stem.chars().count() == 1;
        if form.grammar.starts_with(grammar)
            && form.reading.starts_with(&stem(model_reading))
            && !is_bare
        {
            let reading = reading_stem.clone() + &katakana(ending);
            entries.push(Entry {
                surface: spelling_stem.clone() + ending,
                cost: if inflects { form.cost } else { usual_cost },
                lemma: word.0.into(),
                // Without a pronunciation, the analyser finds the long vowels by rule.
                sound: if inflects {
                    reading.clone()
                } else {
                    "*".into()
                },
                reading,
                ..form.clone()
            });
        }
    }
}
