//! The figures that the papers print.

/// What Kucharski et al. report of one genre.
pub struct Genre {
    /// The stem of its columns' names.
    pub name: &'static str,
    /// Figure 5, in the order of [`FIGURE_5`].
    pub statistics: [f64; 11],
    /// Section 8.1, in the order of [`SECTION_8_1`].
    pub perplexities: [f64; 4],
}

/// The rows of Figure 5, as columns of `genre_stats`.
pub const FIGURE_5: [&str; 11] = [
    "artists",
    "songs",
    "lines",
    "words",
    "lines_per_song",
    "words_per_song",
    "words_per_line",
    "unique_lines_per_song",
    "unique_lines_pct",
    "unique_words_per_song",
    "unique_words_pct",
];

pub const SECTION_8_1: [&str; 4] = [
    "human sample",
    "bigram generator",
    "trigram generator",
    "LSTM",
];

#[rustfmt::skip]
pub static GENRES: [Genre; 2] = [
    Genre {
        name: "hip-hop",
        statistics: [531.0, 28_063.0, 1_831_744.0, 14_335_128.0, 65.27, 510.82, 7.83, 53.95, 82.65, 218.85, 42.84],
        perplexities: [23.66, 116.17, 22.61, 54.89],
    },
    Genre {
        name: "gospel",
        statistics: [196.0, 9_945.0, 329_348.0, 2_003_785.0, 33.12, 201.49, 6.08, 22.32, 67.39, 74.93, 37.19],
        perplexities: [13.32, 50.27, 12.86, 27.43],
    },
];

impl Genre {
    /// Whether a corpus's genre is this one, however it is spelt.
    pub fn is(&self, genre: &str) -> bool {
        let letters = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        letters(genre) == letters(self.name)
    }
}

/// One of Watanabe et al.'s three models. Scores are on dev, then test.
pub struct Watanabe {
    pub name: &'static str,
    /// What has a state; the trigram has none.
    pub unit: Option<&'static str>,
    /// Table 1.
    pub line_ln_prob: [f64; 2],
    /// Table 2.
    pub accuracy_pct: [f64; 2],
}

pub const WATANABE_STATES: i64 = 10;
pub const WATANABE_TRAIN_SONGS: i64 = 20_000;

pub static WATANABE: [Watanabe; 3] = [
    Watanabe {
        name: "trigram",
        unit: None,
        line_ln_prob: [-28.28, -29.02],
        accuracy_pct: [50.80, 47.97],
    },
    Watanabe {
        name: "line HMM",
        unit: Some("line"),
        line_ln_prob: [-38.36, -38.89],
        accuracy_pct: [56.89, 56.14],
    },
    Watanabe {
        name: "verse HMM",
        unit: Some("stanza"),
        line_ln_prob: [-33.03, -33.84],
        accuracy_pct: [57.91, 56.69],
    },
];

/// From Tables 3 and 4: each state's name, its chance in percent of starting a song, following
/// itself and ending a song, and its words as the paper glosses them.
#[rustfmt::skip]
pub const WATANABE_THEMES: [(&str, [f64; 3], &str); 8] = [
    ("Scene", [26.6, 37.7, 9.0], "town, room, city, sunset, run"),
    ("Memory", [11.3, 38.1, 9.1], "remember, memory, met, nostalgic"),
    ("Sorrow & Love", [2.4, 32.1, 25.1], "love, express, cry, mind"),
    ("Life & World", [9.0, 49.2, 14.0], "live, future, bravery, destination, reality"),
    ("Dream & Future", [11.5, 45.5, 18.5], "dream, future, new, world, one"),
    ("1970s pop", [10.3, 52.0, 16.1], "lie, romance, rose, lullaby, kiss"),
    ("Enka", [17.4, 65.5, 28.8], "human life, harbor, sake, old home"),
    ("Modern Song", [10.3, 62.1, 12.7], "paradise, cute, drama, dance"),
];

/// Malmi et al.: how often the true next line comes first among 300.
pub const NEXT_LINE_PCT: f64 = 17.0;
