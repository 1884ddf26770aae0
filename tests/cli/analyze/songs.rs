use kashi::text::{Analyser, Lyrics, Profile, Settings, is_chorus_label};

fn song(raw: &str) -> Lyrics {
    Analyser::new(Settings::default())
        .unwrap()
        .worker()
        .song(raw, None)
}

/// Each stanza as `label: line/line`, parted by bars; `-` for a song without stanzas.
fn outline(raw: &str) -> String {
    let lyrics = song(raw);
    let stanzas = lyrics
        .lines
        .chunk_by(|a, b| a.stanza == b.stanza)
        .zip(&lyrics.labels);
    let stanzas = stanzas.map(|(lines, label)| {
        let lines: Vec<_> = lines.iter().map(|line| &*line.text).collect();
        label.as_ref().map_or_default(|label| format!("{label}: ")) + &lines.join("/")
    });
    let mark = if lyrics.has_stanzas { "" } else { "- " };
    mark.to_owned() + &stanzas.collect::<Vec<_>>().join(" | ")
}

#[test]
fn blank_lines_part_stanzas_unless_every_line_has_one() {
    assert_eq!(outline("\n\nup\ndown\n \n\nleft\n"), "up/down | left");
    assert_eq!(
        outline("up\r\ndown\r\n\r\nleft\rright\u{2028}on"),
        "up/down | left/right/on"
    );
    assert_eq!(outline("up\ndown\nleft"), "- up/down/left");
    assert_eq!(
        outline("up\n\ndown\n\nleft\n\nright"),
        "- up/down/left/right"
    );
    assert_eq!(
        outline("up\n\ndown\n\n\n\nleft\n\nright"),
        "up/down | left/right"
    );
    assert_eq!(outline("up\ndown\n\n* * *\nleft"), "up/down | left");
}

#[test]
fn labels_name_stanzas_and_are_not_sung() {
    for (written, label) in [
        ("[Chorus]", "Chorus"),
        ("CHORUS:", "Chorus"),
        ("(Verse 2)", "Verse 2"),
        ("[Verse 1: Artist A]", "Verse 1"),
        ("Verse 3 - Artist A:", "Verse 3"),
        ("[Hook x2]", "Hook"),
        ("Chorus (2x)", "Chorus"),
        ("(Chorus) - repeat 2X", "Chorus"),
        ("[Hook] - w/ ad libs", "Hook"),
        ("[Hook] + (Artist A)", "Hook"),
        ("[Verse 2)", "Verse 2"),
        ("[Pre-Chorus]", "Pre-Chorus"),
        ("[Artist A - Bridge]", "Bridge"),
        ("【サビ】", "サビ"),
        ("（Ａメロ）", "Aメロ"),
        ("[Chorus]\n", "Chorus"),
    ] {
        assert_eq!(
            outline(&format!("up\nand up\n\n{written}\ndown\nand down")),
            format!("up/and up | {label}: down/and down")
        );
    }
    assert_eq!(
        outline("[Verse] up\nChorus: down"),
        "Verse: up | Chorus: down"
    );
    assert!(
        ["Chorus 2", "Hook", "大サビ"]
            .into_iter()
            .all(is_chorus_label)
    );
    assert!(!["Pre-Chorus", "Verse"].into_iter().any(is_chorus_label));
}

#[test]
fn lines_that_only_resemble_labels_are_sung() {
    for line in [
        "Bridge over the water",
        "(off the hook)",
        "Hook, line and sinker",
        "Repeat his name",
        "Break",
        "(hook me up)",
        "繰り返し",
    ] {
        assert_eq!(outline(line), format!("- {line}"));
    }
}

#[test]
fn repeat_marks_and_notes_are_removed_and_counted() {
    let raw = "up [x2]\ndown (2x)\n(Repeat chorus)\n[Artist A] left\n[sirens wail]\nright x3\n※印くりかえし";
    assert_eq!(outline(raw), "- up/down/left/right");
    assert_eq!(
        song(raw).removed,
        [("bracketed note".into(), 2), ("repeat mark".into(), 5)]
    );
    for (opening, closing) in ["()", "[]", "{}", "<>", "**"].map(|pair| pair.split_at(1)) {
        assert_eq!(outline(&format!("up {opening}repeat 16X{closing}")), "- up");
    }
    assert_eq!(outline("up <and up>"), "- up <and up>");
}

#[test]
fn a_label_that_stands_for_the_chorus_does_not_name_the_next_verse() {
    assert_eq!(
        outline("[Chorus]\nup\nup\n\n[Chorus]\n\ndown\ndown"),
        "Chorus: up/up | down/down"
    );
    assert_eq!(
        outline("[Chorus]\nup\n[Chorus]\ndown\n[Chorus]\nup"),
        "Chorus: up | down | Chorus: up"
    );
}

#[test]
fn a_stray_label_invents_no_stanzas() {
    let lyrics = song(&format!("{0}[Chorus]\n{0}", "up and down\n".repeat(20)));
    assert!(!lyrics.has_stanzas);
    assert_eq!((lyrics.lines.len(), lyrics.labels), (40, vec![None]));
}

#[test]
fn the_language_is_judged_from_the_whole_song() {
    for (code, raw) in [
        (
            "en",
            "I left my coat on the morning train\nand now it rides alone",
        ),
        ("en", "Hallelujah\nHallelujah"),
        (
            "ja",
            "永遠\n青春時代\nI want you to stay with me tonight\n君の声が聞こえる",
        ),
        (
            "ja-Latn",
            "kimi no koe ga kikoeru\nboku wa sora wo miageta\nzutto soba ni ite",
        ),
        (
            "es",
            "Dejé mi abrigo en el tren de la mañana\ny ahora viaja solo por los campos\nquiero que vuelvas conmigo esta noche",
        ),
        ("zh", "我把外套忘在早晨的火车上\n现在它独自去远方旅行"),
        (
            "ko",
            "아침 기차에 외투를 두고 내렸어\nbaby 이제 혼자 여행을 하네",
        ),
    ] {
        assert_eq!(song(raw).language.code(), code, "{raw}");
    }
}

#[test]
fn only_the_default_profile_excludes() {
    let plain = Analyser::new(Settings {
        profile: Profile::Plain,
        ..Settings::default()
    })
    .unwrap();
    let long = "la ".repeat(40_000);
    for (raw, reason) in [
        ("", "empty"),
        ("[Chorus]\n...", "empty"),
        (&long, "line too long"),
    ] {
        assert_eq!(song(raw).excluded.as_deref(), Some(reason));
        assert_eq!(plain.worker().song(raw, None).excluded, None);
    }
    assert_eq!(
        plain.worker().song("[Chorus]\n...\nup", None).lines.len(),
        3
    );
}

#[test]
fn the_fingerprint_follows_the_settings() {
    let fingerprint = |profile, reading: &str| {
        let overrides = vec![("空".into(), reading.into())];
        Analyser::new(Settings {
            profile,
            overrides,
            dictionary: None,
        })
        .unwrap()
        .fingerprint()
    };
    assert_eq!(
        fingerprint(Profile::Default, "そら"),
        fingerprint(Profile::Default, "そら")
    );
    assert_ne!(
        fingerprint(Profile::Default, "そら"),
        fingerprint(Profile::Default, "から")
    );
    assert_ne!(
        fingerprint(Profile::Default, "そら"),
        fingerprint(Profile::Plain, "そら")
    );
}
