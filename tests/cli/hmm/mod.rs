//! `kashi train hmm` and its views.

mod properties;

use crate::workdir::Workdir;

#[test]
fn states_transitions_and_words_can_be_queried_beside_genre() {
    let workdir = Workdir::with_sample(&["enka", "j-pop"]);
    let said = workdir.said(&["train", "hmm", "--name", "verse", "--states", "4"]);
    assert!(said.contains("the unit is the stanza"), "{said}");
    workdir.ok(&[
        "train", "hmm", "--name", "line", "--states", "4", "--unit", "line",
    ]);

    for model in ["verse", "line"] {
        let column = |what: &str, view: &str, rest: &str| {
            workdir.column(&format!(
                "select {what} from {view} where model = '{model}' {rest}"
            ))
        };
        assert_eq!(
            column("state", "hmm_states", "order by share desc, state"),
            [1, 2, 3, 4]
        );
        assert_eq!(
            column(
                "round(sum(prob), 4)",
                "hmm_transitions",
                "group by from_state"
            ),
            [1.0; 5]
        );
        assert_eq!(
            column(
                "count(*)",
                "hmm_transitions",
                "and (from_state = 'START' or to_state = 'END')"
            ),
            [8]
        );
        assert_eq!(
            column("count(*)", "hmm_words", "and rank = 1 and lift > 1"),
            [4]
        );
        assert_eq!(
            column("count(*)", "hmm_line_states", ""),
            workdir.column("select count(*) from lines")
        );
        assert_eq!(
            column("round(sum(share), 4)", "hmm_genre_states", "group by genre"),
            [1.0; 2]
        );
    }
    assert_eq!(
        workdir.value("select count(*) from hmm_stanza_states"),
        workdir.value("select count(*) from (select distinct song_id, stanza_no from lines)")
    );

    workdir.ok(&["train", "hmm", "--name", "verse", "--states", "2"]);
    assert_eq!(workdir.value("select count(*) from hmm_state"), 6);
}

#[test]
fn stanzas_are_never_invented() {
    let workdir = Workdir::new();
    let text = "the river runs home tonight\nthe road runs out of light\nand i run home to you\n";
    workdir.write("songs/Artist A/Song.txt", text.repeat(3));
    workdir.ok(&["import", "songs"]);
    workdir.fails(
        &["train", "hmm", "--name", "m", "--unit", "stanza"],
        &["has stanzas", "--unit line"],
    );
    let said = workdir.said(&["train", "hmm", "--name", "m"]);
    assert!(said.contains("the unit is the line"), "{said}");
    assert_eq!(workdir.value("select count(*) from hmm_line_states"), 9);
}

#[test]
fn impossible_settings_are_refused() {
    let workdir = Workdir::with_sample(&["gospel"]);
    for (flags, said) in [
        (["--states", "0"], "from 1 to 256"),
        (["--states", "257"], "from 1 to 256"),
        (["--order", "1"], "from 2 to 6"),
        (["--prior", "NaN"], "prior is NaN"),
        (["--restarts", "0"], "restarts is 0"),
        (["--passes", "0"], "passes is 0"),
        (["--features", "0"], "features is 0"),
        (["--smoothing", "none"], "must be kneser-ney"),
    ] {
        workdir.fails(
            &[&["train", "hmm", "--name", "m"], &flags[..]].concat(),
            &[said],
        );
    }
}
