//! The entries that the Japanese dictionary is compiled from.

/// In IPADIC's units of cost, in which a common noun has about 5,500.
pub const VARIANT_PENALTY: i32 = 2000;

/// A row of IPADIC.
#[derive(Clone)]
pub struct Entry {
    pub surface: String,
    pub context_ids: String,
    pub cost: i32,
    /// Four fields of part of speech and two of conjugation.
    pub grammar: String,
    pub lemma: String,
    pub reading: String,
    pub sound: String,
}

impl Entry {
    pub fn parse(row: &str) -> Option<Self> {
        let fields: Vec<&str> = row.split(',').collect();
        let [
            surface,
            left,
            right,
            cost,
            grammar @ ..,
            lemma,
            reading,
            sound,
        ] = &fields[..]
        else {
            return None;
        };
        Some(Self {
            surface: surface.to_string(),
            context_ids: format!("{left},{right}"),
            cost: cost.parse().ok()?,
            grammar: grammar.join(","),
            lemma: lemma.to_string(),
            reading: reading.to_string(),
            sound: sound.to_string(),
        })
    }

    pub fn row(&self) -> String {
        let Self {
            surface,
            context_ids,
            cost,
            grammar,
            lemma,
            reading,
            sound,
        } = self;
        format!("{surface},{context_ids},{cost},{grammar},{lemma},{reading},{sound}\n")
    }

    pub fn is_name(&self) -> bool {
        self.grammar.starts_with("名詞,固有名詞")
    }

    /// Whether it is the form of a verb that starts compounds: 走り.
    pub fn is_continuative(&self) -> bool {
        self.grammar.starts_with("動詞") && self.grammar.ends_with(",連用形")
    }

    /// The same word under a less usual spelling.
    pub fn respelt(&self, surface: String) -> Self {
        let cost = self.cost + VARIANT_PENALTY;
        Self {
            surface,
            cost,
            ..self.clone()
        }
    }
}

pub fn katakana(hiragana: &str) -> String {
    let convert = |c: char| match c {
        'ぁ'..='ゖ' => char::from_u32(c as u32 + 0x60).unwrap_or(c),
        _ => c,
    };
    hiragana.chars().map(convert).collect()
}
