use kashi::text::english::{fallback, guess, held_out, phonemes};

use super::{Workdir, analyze, analyze_in, check, check_each, each};

#[test]
fn words_keep_their_apostrophes_and_lose_their_quotes() {
    check_each(
        "tokens",
        "surface",
        &[
            ("I’m runnin’, ’cause I can't", "i'm|runnin'|'cause|i|can't"),
            ("she said 'go home' \"now\"", "she|said|go|home|now"),
            ("hip-hop--R&B...U.S.A. (yeah)", "hip-hop|r&b|u.s.a|yeah"),
            (
                "*laughs* f**k, sh*t **** A$AP",
                "laughs|f**k|sh*t|****|a$ap",
            ),
            ("$1,000, 3.5 or 24/7", "$1,000|3.5|or|24|7"),
            ("CAFE\u{301} end.Next", "café|end|next"),
        ],
    );
}

#[test]
fn syllables_are_counted() {
    check(
        "moras",
        &[
            ("beautiful", 3),
            ("runnin'", 2),
            ("flexin", 2),
            ("gangstaz", 2),
            ("tryna", 2),
            ("sooooo", 1),
            ("f***in'", 2),
            ("b-tch", 1),
            ("1999", 5),
            ("$100", 5),
            ("21st", 3),
            ("90s", 2),
            ("50%", 4),
            ("2night", 2),
            ("twenty-one", 3),
            ("café", 2),
            ("naïve", 2),
            ("blessèd", 2),
            ("heav'n", 1),
            ("pow'r", 1),
            ("wand'ring", 2),
            ("lov'd", 1),
            ("o'erflow", 2),
            ("leadeth", 2),
            ("splendour", 2),
            ("DMX", 3),
            ("U.S.A.", 3),
            ("blorptastic", 3),
        ],
    );
    check("moras", &[("you ****", None::<u8>), ("you 사랑", None)]);
}

#[test]
fn rhyme_runs_from_the_last_stressed_vowel() {
    check(
        "rhyme",
        &[
            ("all night", "AY T"),
            ("delight!", "AY T"),
            ("the nation", "EY SH AH N"),
            ("at sea", "IY"),
        ],
    );
}

#[test]
fn commas_part_phrases() {
    check_each(
        "phrases",
        "moras",
        &[
            ("Hold on, hold on , my darling,", "2|2|3"),
            ("one,two 1,000", "1|4"),
        ],
    );
}

#[test]
fn lemmas_undo_inflection() {
    check_each(
        "tokens",
        "lemma",
        &[
            (
                "hoping hopping runnin' cried cities boxes called",
                "hope|hop|run|cry|city|box|call",
            ),
            (
                "walking waited sayin' locked pleasing putting dogs wanted",
                "walk|wait|say|lock|please|put|dog|want",
            ),
            (
                "was went children mama's king morning this seed",
                "be|go|child|mama|king|morning|this|seed",
            ),
        ],
    );
}

#[test]
fn words_get_a_part_of_speech_unless_it_would_be_a_guess() {
    check_each(
        "tokens",
        "pos",
        &[
            (
                "oh she sang and the 2 children",
                "interjection|pronoun|verb|conjunction|determiner|numeral|noun",
            ),
            (
                "dreamin' softly of endless nothin'",
                "verb|adverb|preposition|adjective|pronoun",
            ),
        ],
    );
    let tokens = &analyze(&["love dreams belly blorp"])[0]["tokens"];
    assert!((0..4).all(|at| tokens[at]["pos"].is_null()), "{tokens}");
}

#[test]
fn romaji_is_not_read_as_english() {
    check(
        "script",
        &[
            ("kimi no koe ga kikoeru", "romaji"),
            ("no no no take me home", "latin"),
            ("na na na na", "latin"),
        ],
    );
    check("moras", &[("kimi no koe ga kikoeru", None::<u8>)]);
}

#[test]
fn the_plain_profile_only_drops_punctuation_and_what_is_not_alphabetic() {
    let lines = analyze_in(
        &Workdir::new(),
        &["--profile", "plain"],
        "[Chorus] Don't stop hip-hop 4 2night!",
    );
    assert_eq!(
        each(&lines[0], "tokens", "surface"),
        "chorus|dont|stop|hiphop"
    );
}

/// Prints the English figures of reports/text.md.
#[test]
fn the_fallback_finds_the_syllables_and_stress_of_held_out_words() {
    let stress = |reading: &str| reading.matches(['0', '1', '2']).position(|it| it == "1");
    let unstressed = |reading: &str| reading.replace(['0', '1', '2'], "");
    let with_rules = |word: &str| fallback(word).unwrap().0;
    for (name, read) in [
        ("fallback", &with_rules as &dyn Fn(&str) -> String),
        ("model alone", &|word| guess(word).unwrap_or_default()),
    ] {
        let (mut words, mut right) = (0, [0; 4]);
        for (word, truth) in held_out() {
            let ours = read(word);
            words += 1;
            right[0] += usize::from(phonemes::syllables(&ours) == phonemes::syllables(truth));
            right[1] += usize::from(stress(&ours) == stress(truth));
            right[2] += usize::from(phonemes::rhyme(&ours) == phonemes::rhyme(truth));
            right[3] += usize::from(unstressed(&ours) == unstressed(truth));
        }
        let [syllables, stress, rhyme, all] =
            right.map(|right| 100.0 * right as f64 / f64::from(words));
        println!("| {name} | {words} | {syllables:.1}% | {stress:.1}% | {rhyme:.1}% | {all:.1}% |");
        assert!(words > 10_000 && syllables >= 90.0 && stress >= 90.0);
    }
}
