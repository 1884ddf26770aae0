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
    "held-out sample",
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

/// A state of the verse HMM, from Tables 3 and 4. Chances are in percent.
pub struct Theme {
    pub name: &'static str,
    pub starts: f64,
    /// The chance of each theme after this one, and last of the end.
    pub next: [f64; 9],
    /// As the paper glosses them.
    pub words: &'static str,
}

#[rustfmt::skip]
pub static WATANABE_THEMES: [Theme; 8] = [
    Theme { name: "Scene", starts: 26.6, next: [37.7, 12.9, 3.7, 7.6, 9.7, 10.8, 1.2, 5.0, 9.0], words: "town, room, city, sunset, run" },
    Theme { name: "Memory", starts: 11.3, next: [11.6, 38.1, 12.6, 10.2, 11.0, 5.0, 0.3, 1.1, 9.1], words: "remember, memory, met, nostalgic" },
    Theme { name: "Sorrow & Love", starts: 2.4, next: [5.1, 12.5, 32.1, 6.1, 13.2, 4.6, 0.1, 0.5, 25.1], words: "love, express, cry, mind" },
    Theme { name: "Life & World", starts: 9.0, next: [5.1, 6.3, 4.5, 49.2, 13.5, 1.3, 0.2, 5.0, 14.0], words: "live, future, bravery, destination, reality" },
    Theme { name: "Dream & Future", starts: 11.5, next: [5.5, 6.9, 7.0, 11.9, 45.5, 2.5, 0.5, 0.7, 18.5], words: "dream, future, new, world, one" },
    Theme { name: "1970s pop", starts: 10.3, next: [10.5, 3.6, 4.9, 2.0, 4.5, 52.0, 1.3, 2.9, 16.1], words: "lie, romance, rose, lullaby, kiss" },
    Theme { name: "Enka", starts: 17.4, next: [0.9, 0.3, 0.0, 0.4, 0.8, 1.4, 65.5, 1.3, 28.8], words: "human life, harbor, sake, old home" },
    Theme { name: "Modern Song", starts: 10.3, next: [6.5, 1.2, 0.6, 8.1, 1.2, 3.9, 1.4, 62.1, 12.7], words: "paradise, cute, drama, dance" },
];

/// Malmi et al.: how often the true next line comes first among 300.
pub const NEXT_LINE_PCT: f64 = 17.0;
