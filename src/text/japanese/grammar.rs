//! How words join into bunsetsu, from their parts of speech.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Noun,
    /// A noun that takes する.
    VerbalNoun,
    /// A pronoun, or a noun that can act as an adverb: it starts no compound.
    LoneNoun,
    /// こと, もの, とき: it needs a modifier, yet heads a bunsetsu.
    FormalNoun,
    Numeral,
    Counter,
    Prefix,
    Suffix,
    /// A particle or auxiliary.
    Function,
    Verb,
    /// する and できる.
    LightVerb,
    Adjective,
    /// この, 大きな.
    Adnominal,
    /// An adverb, conjunction or interjection.
    Other,
    English,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Grammar {
    pub class: Class,
    /// A form that needs an ending: 歩か, 歩い, 歩こ.
    pub is_stem: bool,
    /// The form of a verb that starts compounds: 歩き.
    pub is_continuative: bool,
}

impl Grammar {
    pub const fn of(class: Class) -> Self {
        Self {
            class,
            is_stem: false,
            is_continuative: false,
        }
    }

    /// From the first six fields of an entry in IPADIC or UniDic.
    pub fn new([pos, kind, detail, _, conjugation, form]: [&str; 6], lemma: Option<&str>) -> Self {
        let lemma = lemma.unwrap_or("");
        let class = match (pos, kind, detail) {
            ("助詞" | "助動詞", ..) => Class::Function,
            ("接頭詞" | "接頭辞", ..) => Class::Prefix,
            (_, _, "助数詞") => Class::Counter,
            ("接尾辞", ..) | ("名詞", "接尾", _) => Class::Suffix,
            (_, "接尾" | "特殊" | "助動詞語幹" | "動詞非自立的" | "接続詞的", _) => {
                Class::Function
            }
            ("名詞", "非自立", "助動詞語幹" | "形容動詞語幹") => Class::Function,
            ("名詞", "非自立", _) if matches!(lemma, "の" | "ん") => Class::Function,
            ("名詞", "非自立", _) => Class::FormalNoun,
            (_, "非自立", _) => Class::Function,
            (_, "数" | "数詞", _) => Class::Numeral,
            (_, "サ変接続", _) | (_, _, "サ変可能") => Class::VerbalNoun,
            ("代名詞", ..) | (_, "代名詞" | "副詞可能", _) => Class::LoneNoun,
            ("名詞" | "形状詞", ..) => Class::Noun,
            ("動詞", ..) if matches!(lemma, "する" | "できる" | "出来る") => {
                Class::LightVerb
            }
            ("動詞", ..) => Class::Verb,
            ("形容詞", ..) => Class::Adjective,
            ("連体詞", ..) => Class::Adnominal,
            _ => Class::Other,
        };
        let is_continuative = form.starts_with("連用形");
        let is_stem = form.starts_with("未然")
            || form.contains("音便")
            || matches!(
                form,
                "連用タ接続" | "連用ゴザイ接続" | "体言接続特殊" | "体言接続特殊２"
            )
            || form == "ガル接続"
            || form == "仮定形" && !matches!(lemma, "た" | "だ")
            || is_continuative && matches!(conjugation, "特殊・マス" | "特殊・デス");
        Self {
            class,
            is_stem,
            is_continuative,
        }
    }

    pub fn binds_left(self) -> bool {
        matches!(self.class, Class::Function | Class::Suffix | Class::Counter)
    }

    pub fn binds_right(self) -> bool {
        self.is_stem || self.class == Class::Prefix
    }

    /// Whether the next word, with nothing between, is in the same bunsetsu.
    pub fn joins(self, next: Self) -> bool {
        use Class::*;
        match (self.class, next.class) {
            (_, Function | Suffix | Counter) | (Prefix, _) => true,
            (VerbalNoun | Noun | Suffix | English, LightVerb) => true,
            (Noun | VerbalNoun | Numeral | Suffix | English, Noun | VerbalNoun | Numeral) => true,
            (Noun | VerbalNoun | Numeral | Suffix, English | Prefix | FormalNoun | LoneNoun) => {
                true
            }
            (Counter, Noun | VerbalNoun | Numeral) => true,
            (Verb, Verb | Adjective) => self.is_continuative,
            _ => false,
        }
    }
}
