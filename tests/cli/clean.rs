//! What cleaning takes out of a text, and what it must leave.

use kashi::text::clean::clean;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use crate::workdir::Workdir;

const VERSE: &str = "The kettle sings at dawn\nThe cat has crossed the lawn";

#[track_caller]
fn becomes(raw: &str, expected: &str, removed: &[(&str, u32)]) {
    let cleaned = clean(raw);
    assert_eq!(
        (cleaned.text.trim(), &cleaned.removed[..]),
        (expected, removed),
        "{raw:?}"
    );
    assert_eq!(cleaned.excluded, None, "{raw:?}");
}

#[track_caller]
fn stays(raw: &str) {
    becomes(raw, raw, &[]);
}

fn numbered_lines(count: usize) -> String {
    (0..count)
        .map(|number| format!("I count the fence post {number}"))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn entities_are_decoded_however_often_they_were_escaped() {
    becomes(
        "salt &amp; sea, &#28023;&#x3078;",
        "salt & sea, 海へ",
        &[("entity", 3)],
    );
    becomes(
        "don&amp;#39;t, won&#146;t",
        "don't, won’t",
        &[("entity", 3)],
    );
    stays("R&B; A&R & me&notes");
}

#[test]
fn tags_go_but_asides_and_ruby_stay() {
    becomes(
        "<i>slow</i> boat<br />\nlow tide<BR>home",
        "slow boat\nlow tide\nhome",
        &[("tag", 4)],
    );
    becomes(
        "<p>one oar</p><p>two oars</p>",
        "one oar\n\ntwo oars",
        &[("tag", 4)],
    );
    becomes(
        "an oar<sup><a href=\"#Notes\">1</a></sup><!-- ad -->",
        "an oar",
        &[("tag", 2)],
    );
    stays("<I hear you> row <a little faster> <Big> I <3 boats");
    stays("<ruby>海<rt>うみ</rt></ruby>へ ｜運命《さだめ》\n[Chorus: All]");
}

#[test]
fn damage_from_earlier_programs_is_mended() {
    becomes(
        "donâ€™t leave the cafÃ©",
        "don’t leave the café",
        &[("garbled character", 2)],
    );
    becomes(
        "one\\ntwo\\nthree",
        "one\ntwo\nthree",
        &[("escaped line break", 2)],
    );
    becomes("\u{1b}[32mrow on\u{1b}[0m", "row on", &[("tag", 2)]);
    stays("SÃO PAULO, âme et château");
}

#[test]
fn timed_lines_come_in_the_order_sung() {
    let lrc = "[ti:Tide]\r\n[offset:0]\r\n[00:01.00][00:09.00]Row <00:01.50>on\r\n[00:05.10]Far from shore\r\n[00:07]\r\n";
    becomes(
        lrc,
        "Row on\nFar from shore\n\nRow on",
        &[("credit line", 2), ("timestamp", 6)],
    );
    stays("[3:16] was on the wall\nAt 10:30 we left");
}

#[test]
fn timed_lyrics_lose_credits_heading_filler_and_ending() {
    let lrc = "[00:00.00] 作词 : 甲\n[00:01.00]Flute：乙\n[00:02.00]朝の舟 - 歌手A\n[00:03.00]朝の舟が出る\n[00:04.00]..music..\n[00:05.00]8:00の鐘が鳴る\n[00:06.00]-END-";
    becomes(
        lrc,
        "朝の舟が出る\n8:00の鐘が鳴る",
        &[("timestamp", 7), ("credit line", 4), ("page junk", 1)],
    );
    stays("作曲家になりたかった\n合図：手を振る\n終わり");
}

#[test]
fn duets_lose_the_singers_names() {
    let lrc = "[00:01.00]甲：舟を出そう\n[00:02.00]乙（丙）：帆を張ろう\n[00:03.00]甲：風が吹く\n[00:04.00]乙（丙）：波が立つ";
    becomes(
        lrc,
        "舟を出そう\n帆を張ろう\n風が吹く\n波が立つ",
        &[("timestamp", 4), ("singer's name", 4)],
    );
}

#[test]
fn timed_lyrics_lose_a_title_but_not_a_sung_opening() {
    let song = "[00:20.00]朝の舟が出る\n[00:25.00]鐘が鳴る";
    for opening in [
        "[00:01.00]朝の舟\n[00:02.00]作曲：甲",
        "[00:01.00]「朝の舟」",
        "[00:01.00]朝の舟-歌手A",
        "[00:15.00]《朝の舟》",
        "[00:01.00]--《朝の舟》より--",
        "[00:-2.00]Morning boat",
        "[00:06.00]00:-2.00]Morning boat",
        "[00:01.00]Written by：Artist A/Artist B",
        "[00:01.00]Author: Artist of the year",
        "[00:01.00]吉他2：甲",
        "[00:01.00]ISRC XX-A00-00-00000",
    ] {
        let raw = format!("{opening}\n{song}");
        assert_eq!(clean(&raw).text.trim(), "朝の舟が出る\n鐘が鳴る", "{raw}");
    }
    for (opening, sung) in [
        ("[00:01.00]舟を出そう", "舟を出そう"),
        ("[00:01.00]「行こうか？」", "「行こうか？」"),
        ("[00:16.00]「舟」", "「舟」"),
        ("[00:01.00]ボ-トを出そう", "ボ-トを出そう"),
        ("[00:01.00]舟で Merry-go-round", "舟で Merry-go-round"),
        ("[00:01.00]舟だ/船啊\n[00:12.00]海だ/海啊", "舟だ/船啊"),
        ("[00:10.00]舟を出そう\n[00:14.00]作曲：甲", "舟を出そう"),
    ] {
        let raw = format!("{opening}\n{song}");
        assert_eq!(clean(&raw).text.lines().next(), Some(sung));
    }
}

#[test]
fn timed_lyrics_lose_captions_and_an_opening_cast() {
    let around = |line: &str| {
        let numbered =
            |minute| (0..5).map(move |n| format!("[0{minute}:{n}0.00]la {minute} {n}\n"));
        let lines = numbered(1).chain([format!("[02:00.00]{line}\n")]);
        clean(&lines.chain(numbered(3)).collect::<String>())
            .text
            .contains(line)
    };
    for caption in [
        "TVアニメ「湯沸かし」OPテーマ",
        "PCゲーム「湯沸かし」テーマソング",
        "猫(CV.歌手A)",
        "Kettle (TV Size)",
        "詞/曲 作家A",
        "produced by Artist A",
        "Vocals Recorded at Kettle Studios",
        "Drums & Programming: Artist A",
        "Music",
    ] {
        assert!(!around(caption), "{caption}");
    }
    for sung in [
        "Mixed by the wind",
        "アニメみたいな恋",
        "Music in my kettle",
        "NON STOP",
    ] {
        assert!(around(sung), "{sung}");
    }
    let cast = "[00:01.00]猫組\n[00:02.00]犬組\n[00:03.00]混音：技師A\n[00:20.00]湯が沸く\n[00:25.00]猫が来る";
    assert_eq!(clean(cast).text.trim(), "湯が沸く\n猫が来る");
}

#[test]
fn closing_credits_go_by_their_pace() {
    becomes(
        "[02:00.00]Row on\n[03:00.00]Drums – Artist A\n[03:00.20]Artist B and friends\n[03:00.40]Studio C\n[03:00.60]Far from shore\n[03:05.00]Row home",
        "Row on\nFar from shore\nRow home",
        &[("timestamp", 6), ("credit line", 3)],
    );
}

#[test]
fn a_song_that_names_its_singers_loses_the_names() {
    for (one, other) in [
        ("(Artist A)", "(MC B-2 talking)"),
        ("Artist A:", "Artist B and Artist C:"),
        ("-=- Artist A -=-", "<Artist B>"),
    ] {
        becomes(
            &format!("{one}\n{VERSE}\n(Oh Yeah)\n{other}\n{VERSE}\n(Lawn)\n(Go, Go)\n(Splash)"),
            &format!("{VERSE}\n(Oh Yeah)\n{VERSE}\n(Lawn)\n(Go, Go)\n(Splash)"),
            &[("singer's name", 2)],
        );
    }
    becomes(
        "Man: Row on\nWoman:Row back (Man: no)\nMan: Row on\nShe said: stop",
        "Row on\nRow back (no)\nRow on\nShe said: stop",
        &[("singer's name", 4)],
    );
    becomes(
        "(男)舟を出そう (女)帆を張ろう\n(女)風が吹く\n(ほら)波が立つ",
        "舟を出そう  帆を張ろう\n風が吹く\n(ほら)波が立つ",
        &[("singer's name", 3)],
    );
    stays(&format!("{VERSE}\n(Holy Spirit)\n{VERSE}\n(Hallelujah)"));
    stays(&format!("Father, Son, and Spirit:\n{VERSE}"));
    stays("Question: who rows?\nAnswer: we do\nRule One: row\nRule One: row");
    stays(&format!("(Chorus)\n{VERSE}\nVerse 2:\n{VERSE}"));
}

#[test]
fn guests_notes_and_directions_go() {
    for line in [
        "(Feat. artist b)",
        "Featuring Artist B",
        "Time: 3:40",
        "Thanks to xyzzq9",
        "Lyrics courtesy of example.com",
        "(NOTE: These lyrics are from the booklet)",
        "* Send corrections to the typist",
        "Typed up by someone@example.org",
    ] {
        becomes(&format!("{line}\n{VERSE}"), VERSE, &[("credit line", 1)]);
    }
    becomes(
        &format!("Artist b lyrics\n{VERSE}"),
        VERSE,
        &[("page junk", 1)],
    );
    becomes(
        &format!("(*Door slams*)\n{VERSE}\n(Fade out)"),
        VERSE,
        &[("direction", 2)],
    );
    stays(
        "Thanks to mama\nFeaturing all of my old mistakes\nNote: I was never here\n(*I know, I know*)\n(Keep on talking)",
    );
}

#[test]
fn a_translators_notes_go() {
    becomes(
        "小さな舟がゆらゆらと行く\nわたしはずっと岸で待っている\n小舟是很小的船，在河上走。",
        "小さな舟がゆらゆらと行く\nわたしはずっと岸で待っている",
        &[("translation", 1)],
    );
}

#[test]
fn translations_go_however_they_are_laid_out() {
    let pairs = [
        ("小さな舟が行く", "小小的船在走"),
        ("私は岸で待つ", "我在岸边等你"),
        ("風がやんだ", "这风已经停了"),
        ("灯りをともそう", "我们点灯吧"),
    ];
    let japanese = pairs.map(|pair| pair.0).join("\n");
    for between in ["\n", "/", " "] {
        let mixed = pairs
            .map(|(line, translation)| format!("{line}{between}{translation}"))
            .join("\n");
        becomes(&mixed, &japanese, &[("translation", 4)]);
    }
    let with_ruby = pairs.map(|(line, translation)| format!("{line}道(みち){translation}"));
    assert!(
        clean(&with_ruby.join("\n"))
            .text
            .lines()
            .all(|line| line.ends_with("道(みち)"))
    );
    let timed =
        "[00:01.00]舟が行く\n[00:02.00]岸で待つ\n[00:01.00]A boat goes\n[00:02.00]I wait ashore";
    becomes(
        timed,
        "舟が行く\n岸で待つ",
        &[("timestamp", 4), ("translation", 2)],
    );
    stays(&pairs.map(|pair| pair.1).join("\n"));
    stays("絶対的存在\n舟が行く\n自由自在\n岸で待つ\n我武者羅\n風がやんだ");
}

#[test]
fn genius_junk_goes_even_when_glued_to_words() {
    let page = "12 ContributorsTranslationsEspañolKettle Lyrics[Verse 1]\nThe kettle sings at dawn\nSee Artist A LiveGet tickets as low as $42You might also like[Chorus]\nThe cat has crossed the lawn27Embed";
    becomes(
        page,
        "[Verse 1]\nThe kettle sings at dawn\n\n[Chorus]\nThe cat has crossed the lawn",
        &[("page junk", 3)],
    );
    becomes(
        &format!("1 ContributorKettle Lyrics{VERSE}You might also likeEmbed"),
        VERSE,
        &[("page junk", 3)],
    );
    becomes(
        &format!("3 ContributorsKettle LyricsA song about tea… Read More\u{a0}{VERSE}"),
        VERSE,
        &[("page junk", 1)],
    );
    becomes(
        &format!("Kettle by Artist A Lyrics{VERSE}"),
        VERSE,
        &[("page junk", 1)],
    );
    stays("I forgot the lyrics\nYou might also like my hat\nA splinter I Embed");
}

#[test]
fn english_credits_count_only_at_the_edges_and_with_a_name() {
    becomes(
        &format!("Artist: Artist A\n(Produced by Artist B)\n{VERSE}\n© 1999 Label C"),
        VERSE,
        &[("credit line", 3)],
    );
    stays("Written by the light of the moon\nMusic to sail by\nWords: they never come");
    stays(&format!(
        "{0}\nProduced by Artist B\n{0} again",
        numbered_lines(5)
    ));
}

#[test]
fn a_doubled_text_is_halved_but_a_song_sung_twice_is_not() {
    let long = numbered_lines(12);
    for between in ["", "\n", "\n\n"] {
        becomes(
            &format!("{long}{between}{long}"),
            &long,
            &[("second copy", 1)],
        );
    }
    becomes(&format!("{VERSE}{VERSE}"), VERSE, &[("second copy", 1)]);
    stays(&format!("{0}\n\n{0}", numbered_lines(8)));
}

#[test]
fn double_spacing_parts_no_stanzas() {
    let song = format!("{}\n\n{}", numbered_lines(5), numbered_lines(4));
    let cleaned = clean(&song.replace('\n', "\r\r\n"))
        .text
        .replace("\n\n\n", "\n\n");
    assert_eq!(cleaned, song);
}

#[test]
fn aozora_annotations_become_what_was_printed() {
    becomes(
        "ひら／＼と［＃「と」に傍点］",
        "ひらひらと",
        &[("annotation", 2)],
    );
    becomes(
        "運命（ルビ：さだめ）",
        "運命《さだめ》",
        &[("annotation", 1)],
    );
    becomes("しみ／″＼", "しみじみ", &[("annotation", 1)]);
    becomes(
        "※［＃「虫＋車」、第3水準1-91-55］《こほろぎ》が",
        "こほろぎが",
        &[("annotation", 2)],
    );
    becomes("※［＃「鳥」、U+9D2B、1-上-2］", "鴫", &[("annotation", 1)]);
}

#[test]
fn what_is_no_song_gets_its_reason() {
    for (raw, reason) in [
        (" \n", Some("empty")),
        ("[00:00.00]作曲 : 甲", Some("empty")),
        ("<b>Instrumental</b>", Some("instrumental")),
        (
            "[00:00.00]作曲 : 甲\n[00:05.00]纯音乐，请欣赏",
            Some("instrumental"),
        ),
        ("[?]", Some("placeholder")),
        ("Lyrics not available.", Some("placeholder")),
        (
            "One line\nUnfortunately, we are not licensed to display the full lyrics",
            Some("placeholder"),
        ),
        (
            "1. Intro\n2. Kettle\n3. Lawn\n4. Tide\n5. Outro",
            Some("track list"),
        ),
        ("You were instrumental", None),
        ("Summer is coming soon", None),
    ] {
        assert_eq!(clean(raw).excluded, reason, "{raw:?}");
    }
}

#[test]
fn any_jumble_of_junk_is_cleaned_without_a_panic() {
    let pieces: Vec<&str> = "\n|\n|\r| |[|]|[00:01.00]|[9:|[ar:|<|>|<br>|</p>|&|&#|amp;|39;|作詞|：|:|舟|の|ー|/|我的|／＼|／″＼|※［＃|］|《|》|｜|Ã|â€|é|Embed|1 Contributor| Lyrics|You might also like|Written by|A| - |1.|(|)|(A-B)|A:|*|[00:-2.00]|，|{{|==|\\n".split('|').collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..5000 {
        let raw: String = (0..random.random_range(0..40))
            .map(|_| pieces[random.random_range(0..pieces.len())])
            .collect();
        let cleaned = clean(&raw);
        assert!(
            cleaned.removed.iter().all(|&(_, count)| count > 0),
            "{raw:?}"
        );
        assert!(
            !cleaned.removed.is_empty() || cleaned.text == raw || raw.contains('\r'),
            "{raw:?} changed uncounted"
        );
    }
}

#[test]
fn import_counts_what_it_removed_and_keeps_the_raw_text() {
    let workdir = Workdir::new();
    let raw = "[00:01.00]Written by Artist A\n[00:02.00]salt &amp; sea";
    workdir.write("tide.lrc", raw);
    workdir.ok(&["import", "tide.lrc"]);
    assert_eq!(workdir.value("select text from raw_songs"), raw);
    assert_eq!(workdir.value("select text from lines"), "salt & sea");
    assert_eq!(
        workdir.column("select kind || ' ' || count from cleanings order by kind"),
        [
            json!("credit line 1"),
            json!("entity 1"),
            json!("timestamp 2")
        ]
    );
}
