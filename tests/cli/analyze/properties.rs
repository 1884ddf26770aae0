use kashi::text::{self, Analyser, Language, Profile, Settings, Word, Worker};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const FRAGMENTS: &str = "君 空 運命 抱 一 十 万 何 人 日 回 々 〇 𠮷 鬱 櫻 の は き っ ゃ ぇ ん カ ッ ァ ヶ ｶ ﾞ ゛ ー 〜 ~ ゝ ゞ ヽ 〳〵 /\\ \
    ( ) 《 》 ｜ 「 [ ] 【 <ruby> <rt> </rt> </ruby> (さだめ) 《そら》 (ヽ) ・ 、 , . ! ' ’ * - & $ % ° : 0 1 24 99999999999 ① ½ a I x X in' ing s \
    love f Chorus repeat é İ ß ǅ \u{301} \u{200b} \u{0} \t \r \u{2028} \u{3000} 사 Ж ٣ 😀";

fn random_text(rng: &mut Xoshiro256PlusPlus, breaks: &[&'static str]) -> String {
    let fragments: Vec<_> = FRAGMENTS.split(' ').chain(breaks.iter().copied()).collect();
    let length = rng.random_range(0..14);
    (0..length)
        .map(|_| *fragments.choose(rng).unwrap())
        .collect()
}

fn words(worker: &mut Worker, raw: &str, language: &Language) -> Vec<(Word, bool, bool)> {
    let lyrics = worker.song(raw, Some(language));
    let tokens = lyrics.lines.iter().flat_map(|line| &line.tokens);
    tokens
        .map(|&it| {
            (
                worker.lexicon()[it].clone(),
                it.ends_phrase(),
                it.ends_bunsetsu(),
            )
        })
        .collect()
}

#[test]
fn any_text_is_analysed_alike_whatever_came_before() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for profile in [Profile::Default, Profile::Plain] {
        let overrides = vec![("抱".into(), "いだ".into()), ("love".into(), "ラブ".into())];
        let analyser = Analyser::new(Settings {
            profile,
            overrides,
            dictionary: None,
        })
        .unwrap();
        let mut worker = analyser.worker();
        for _ in 0..1500 {
            let raw = random_text(&mut rng, &[" ", " ", " ", " ", "\n"]);
            worker.song(&raw, None);
            for language in [Language::Japanese, Language::English] {
                let fresh = words(&mut analyser.worker(), &raw, &language);
                assert_eq!(words(&mut worker, &raw, &language), fresh, "{raw:?}");
            }
        }
    }
}

#[test]
fn tokens_rebuild_the_line_and_their_lengths_add_up() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let analyser = Analyser::new(Settings::default()).unwrap();
    let mut worker = analyser.worker();
    // Marks that repeat or draw out nothing are not sung.
    let letters = |text: &str| {
        text.to_lowercase().replace(
            |c: char| !c.is_alphanumeric() || "ーゝゞヽヾ〳〵".contains(c),
            "",
        )
    };
    for _ in 0..20_000 {
        let raw = random_text(&mut rng, &[" "; 5]);
        for language in [Language::Japanese, Language::English] {
            let line = worker.line(&raw, &language);
            let words: Vec<_> = line
                .tokens
                .iter()
                .map(|&it| &worker.lexicon()[it])
                .collect();
            let surfaces: String = words.iter().map(|word| &*word.surface).collect();
            assert_eq!(letters(&surfaces), letters(&line.text), "{raw:?}");
            assert!(
                line.tokens.last().is_none_or(|last| last.ends_phrase()),
                "{raw:?}"
            );
            for word in words {
                assert!(
                    !word.surface.is_empty() && word.moras != Some(0),
                    "{raw:?}: {word:?}"
                );
                assert_eq!(
                    word.vowels.as_ref().map(String::len),
                    word.moras.map(usize::from),
                    "{raw:?}"
                );
            }
        }
    }
}

#[test]
fn a_spelt_line_is_analysed_to_the_same_phrases() {
    let analyser = Analyser::new(Settings::default()).unwrap();
    let mut worker = analyser.worker();
    let japanese = include_str!("lyric_lines.tsv")
        .lines()
        .filter(|row| !row.starts_with('#'));
    let japanese = japanese.map(|row| (row.split('\t').next().unwrap(), Language::Japanese));
    let others = [
        ("Hey! Hey! 君", Language::Japanese),
        ("Oh, 'tis 1,000 o'clock, darlin'!", Language::English),
    ];
    for (raw, language) in japanese.chain(others) {
        let line = worker.line(raw, &language);
        let spelt = text::spell(&language, worker.lexicon(), &line.tokens);
        let again = worker.line(&spelt, &language);
        let pattern = |tokens| worker.lexicon().pattern(tokens);
        assert_eq!(
            pattern(&again.tokens),
            pattern(&line.tokens),
            "{raw} as {spelt}"
        );
    }
}
