use super::{analyze, check, check_each};

#[test]
fn lyric_lines_get_their_labelled_lengths() {
    let rows = include_str!("lyric_lines.tsv")
        .lines()
        .filter(|row| !row.starts_with('#'));
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
    let lines: Vec<_> = rows.iter().map(|row| row[0]).collect();
    let analyses = analyze(&lines);
    let wrong = rows
        .iter()
        .zip(&analyses)
        .filter(|(row, analysis)| analysis["moras"] != row[2].parse::<u64>().unwrap());
    let wrong: Vec<_> = wrong
        .map(|(row, analysis)| format!("{}: {}", row[0], analysis["reading"]))
        .collect();
    assert!(wrong.len() * 100 <= rows.len() * 3, "{wrong:#?}");
}

#[test]
fn moras_follow_the_kana() {
    check(
        "moras",
        &[
            ("帰り道", 5),
            ("降り始めた雪", 8),
            ("きっと", 3),
            ("しんぶん", 4),
            ("チョコレート", 5),
            ("ファンタジー", 5),
            ("ねぇ", 2),
            ("さぁ", 2),
            ("きゃぁ", 2),
            ("ウィンク", 3),
            ("ドウィン", 3),
            ("ゃ", 1),
            ("あ゛あ゛", 2),
        ],
    );
}

#[test]
fn numbers_are_read_with_their_counters() {
    check(
        "reading",
        &[
            ("1人", "ヒトリ"),
            ("二人で", "フタリデ"),
            ("11人", "ジュウイチニン"),
            ("二十一人", "ニジュウイチニン"),
            ("二人三脚", "ニニンサンキャク"),
            ("3回", "サンカイ"),
            ("6回", "ロッカイ"),
            ("17才", "ジュウナナサイ"),
            ("24時", "ニジュウヨジ"),
            ("3本", "サンボン"),
            ("10本", "ジュッポン"),
            ("3分", "サンプン"),
            ("8日", "ヨウカ"),
            ("4月1日", "シガツツイタチ"),
            ("1,600円", "センロッピャクエン"),
            ("3万年", "サンマンネン"),
            ("8000歩", "ハッセンポ"),
            ("3.5秒", "サンテンゴビョウ"),
            ("007号", "ゼロゼロナナゴウ"),
            ("何年", "ナンネン"),
            ("何杯", "ナンバイ"),
            ("何色", "ナニイロ"),
            ("幾万", "イクマン"),
            ("2つ目", "フタツメ"),
            ("三四十枚", "サンヨンジュウマイ"),
            ("十二三本", "ジュウニサンボン"),
            ("何億万", "ナンオクマン"),
            ("三千万円", "サンゼンマンエン"),
            ("迷惑千万だ", "メイワクセンバンダ"),
        ],
    );
}

#[test]
fn old_and_playful_spellings_are_read() {
    check(
        "reading",
        &[
            ("こゝろ", "ココロ"),
            ("いすゞ", "イスズ"),
            ("きら／＼", "キラキラ"),
            ("櫻", "サクラ"),
            ("思ふ", "オモウ"),
            ("けふ", "キョウ"),
            ("ゐる", "イル"),
            ("正月《しやうぐわつ》", "ショウガツ"),
            ("ずーっと", "ズーット"),
            ("好きだよ〜", "スキダヨー"),
            ("好きだよ~", "スキダヨー"),
            ("ｶﾞﾗｽ", "ガラス"),
            ("か゛らす", "ガラス"),
            ("か\u{3099}らす", "ガラス"),
            ("帰\u{200b}り道", "カエリミチ"),
            ("⼈は海へ", "ヒトワウミエ"),
        ],
    );
}

#[test]
fn compounds_outside_the_dictionary_are_native_or_sino_japanese_throughout() {
    check(
        "reading",
        &[
            ("残機", "ザンキ"),
            ("電飾", "デンショク"),
            ("髪色", "カミイロ"),
            ("雪虫", "ユキムシ"),
            ("今君に", "イマキミニ"),
            ("合わせ鏡", "アワセカガミ"),
            ("変われる", "カワレル"),
            ("己れを", "オノレヲ"),
            ("何千億", "ナンゼンオク"),
            ("鉛製", "ナマリセイ"),
            ("短毛の", "タンモウノ"),
            ("柳緑花紅だ", "リュウリョクカコウダ"),
            ("閘門の", "コウモンノ"),
        ],
    );
}

#[test]
fn a_word_may_have_more_or_fewer_kana_than_the_dictionary_writes() {
    check(
        "reading",
        &[
            ("申付ける", "モウシツケル"),
            ("駆足で", "カケアシデ"),
            ("驚ろいた", "オドロイタ"),
            ("煮干しを", "ニボシヲ"),
            ("冷い水", "ツメタイミズ"),
            ("暫らく", "シバラク"),
            ("早死にした", "ハヤジニシタ"),
            ("貫通した", "カンツウシタ"),
            ("今まさに", "イママサニ"),
            ("数年分", "スウネンブン"),
            ("石を割ると", "イシヲワルト"),
            ("その病が", "ソノヤマイガ"),
            ("外に出ろ", "ソトニデロ"),
        ],
    );
}

#[test]
fn neighbours_choose_between_readings() {
    check(
        "reading",
        &[
            ("穴が開いた", "アナガアイタ"),
            ("花が開いた", "ハナガヒライタ"),
            ("疑問を抱いて", "ギモンヲイダイテ"),
            ("君を抱いて", "キミヲダイテ"),
            ("辛いカレー", "カライカレー"),
            ("辛い別れ", "ツライワカレ"),
            ("傘の柄", "カサノエ"),
            ("服の柄", "フクノガラ"),
            ("何のため", "ナンノタメ"),
            ("何を", "ナニヲ"),
            ("彼も行った", "カレモイッタ"),
            ("どこまでも行って", "ドコマデモイッテ"),
            ("式を行った", "シキヲオコナッタ"),
            ("道を行った", "ミチヲイッタ"),
            ("耳を塞いでる", "ミミヲフサイデル"),
            ("汗を拭いつつ", "アセヲヌグイツツ"),
            ("汗を拭きつつ", "アセヲフキツツ"),
            ("一方的に", "イッポウテキニ"),
            ("こんな風に", "コンナフウニ"),
            ("四月頃に", "シガツゴロニ"),
            ("夜が明ける", "ヨガアケル"),
            ("風の中へ", "カゼノナカエ"),
            ("穴が開(ひら)いた", "アナガヒライタ"),
            ("嘘を吐く〜", "ウソヲツクー"),
        ],
    );
}

#[test]
fn affixes_are_read_as_their_words_ask() {
    check(
        "reading",
        &[
            ("蒸留水", "ジョウリュウスイ"),
            ("毎日水を", "マイニチミズヲ"),
            ("過去形", "カコケイ"),
            ("マグロ丼", "マグロドン"),
            ("運動不足", "ウンドウブソク"),
            ("誤入力", "ゴニュウリョク"),
            ("葡萄の房", "ブドウノフサ"),
            ("猫の様に", "ネコノヨウニ"),
            ("社食", "シャショク"),
            ("隣町", "トナリマチ"),
            ("里沙は", "リサワ"),
            ("うがい薬", "ウガイグスリ"),
            ("昨日車で", "キノウクルマデ"),
            ("小動き", "コウゴキ"),
            ("汎アジア", "ハンアジア"),
            ("作曲者", "サッキョクシャ"),
        ],
    );
}

#[test]
fn every_row_of_the_context_table_is_well_formed() {
    let rows = include_str!("../../../corpora/readings/contexts.txt").lines();
    for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let (words, cues) = row.split_once(" : ").expect(row);
        assert!(words.split(' ').all(|word| word.contains('=')), "{row}");
        // An empty alternative would always hold.
        let mut sides = cues.split([' ', '_']).filter(|side| !side.is_empty());
        assert!(
            sides.all(|side| !side.split('|').any(str::is_empty)),
            "{row}"
        );
        assert!(
            cues.split(' ')
                .all(|cue| !cue.is_empty() && cue.matches('_').count() < 2),
            "{row}"
        );
    }
}

#[test]
fn ruby_is_told_from_backing_vocals() {
    check(
        "reading",
        &[
            ("運命(さだめ)", "サダメ"),
            ("運命（さだめ）の", "サダメノ"),
            ("運命《さだめ》", "サダメ"),
            (
                "<ruby>運命<rp>(</rp><rt>さだめ</rt><rp>)</rp></ruby>",
                "サダメ",
            ),
            (
                "<ruby><rb>運</rb><rt>さ</rt><rb>命</rb><rt>だめ</rt></ruby>",
                "サダメ",
            ),
            ("生命(いのち)", "イノチ"),
            ("今心(ここ)に", "イマココニ"),
            ("夜｜太陽《ひ》", "ヨルヒ"),
            ("愛《ラブ》だ", "ラブダ"),
            ("Love《あい》だ", "アイダ"),
            ("抱(いだ)いて", "イダイテ"),
            ("永遠(フォーエバー)に", "フォーエバーニ"),
            ("運命 (さだめ)", "ウンメイサダメ"),
            ("運命(ああ)", "ウンメイアア"),
            ("運命(ずっと)", "ウンメイズット"),
            ("運命(あいたいよ)", "ウンメイアイタイヨ"),
            ("運命(ラララ)", "ウンメイラララ"),
            ("運命(運命)", "ウンメイウンメイ"),
            ("好きだよ(すきだよ)", "スキダヨスキダヨ"),
        ],
    );
    check(
        "text",
        &[
            ("運命(さだめ)の人", "運命の人"),
            ("運命(ああ)", "運命(ああ)"),
        ],
    );
}

#[test]
fn english_words_count_syllables_and_say_so() {
    check_each(
        "tokens",
        "reading_source",
        &[
            ("君にbaby", "dictionary|dictionary|english"),
            ("3回", "rule"),
        ],
    );
    check_each(
        "tokens",
        "surface",
        &[("Don't cry 君", "don't|cry|君"), ("AKB48の", "akb|48|の")],
    );
    check(
        "reading",
        &[
            ("君にlove", "キミニ[L AH1 V]"),
            ("君にLOVE", "キミニ[L AH1 V]"),
            ("SNSで", "[EH1 S EH1 N EH1 S]デ"),
            ("AIの歌", "[EY1 AY1]ノウタ"),
            ("I AM君", "[AY1][AE1 M]キミ"),
        ],
    );
}

#[test]
fn spaces_part_phrases_except_between_english_words() {
    check_each(
        "phrases",
        "moras",
        &[
            ("帰り道　降り始めた雪", "5|8"),
            ("帰り道 \u{2005}\t雪", "5|2"),
            ("帰り道、雪", "7"),
            ("I love you 君に", "3|3"),
            ("Hey, you 君", "1|1|2"),
            ("雪 … 雪", "2|2"),
        ],
    );
}

#[test]
fn bunsetsu_are_marked() {
    check_each(
        "bunsetsu",
        "text",
        &[
            ("降り始めた雪", "降り始めた|雪"),
            ("あなたの肩に", "あなたの|肩に"),
            ("この街で約束していたこと", "この|街で|約束していた|こと"),
            ("今君に会いたい", "今|君に|会いたい"),
        ],
    );
}

#[test]
fn rhyme_is_the_vowels_of_the_last_two_moras() {
    check(
        "vowels",
        &[
            ("帰り道", "aeiii"),
            ("今日はきっと", "ooaiqo"),
            ("ラーメン", "aaen"),
        ],
    );
    check(
        "rhyme",
        &[
            ("帰り道", "ii"),
            ("君の手", "oe"),
            ("希望", "oo"),
            ("木", "i"),
        ],
    );
}

#[test]
fn an_unknown_length_is_null() {
    let lines = analyze(&["君と 사랑", "这是你的我的"]);
    assert!(
        lines
            .iter()
            .all(|line| line["moras"].is_null() && line["reading"].is_null())
    );
    assert_eq!(lines[0]["phrases"][0]["moras"], 3);
    assert_eq!(lines[1]["script"], "han");
}
