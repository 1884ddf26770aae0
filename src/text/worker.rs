//! The steps from a raw song to its analysis, in order.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::sheet::{self, Lead, Sheet};
use super::{
    Analyser, Language, Lexicon, Line, Lyrics, MAX_LINE_BYTES, Profile, Token, clean, japanese,
    label, language, normalise, script, spaced,
};

/// One thread's buffers, caches and lexicon.
pub struct Worker<'a> {
    analyser: &'a Analyser,
    lexicon: Lexicon,
    japanese: japanese::Tokenizer,
    english: spaced::Tokenizer,
    other: spaced::Tokenizer,
    tokens: Vec<Token>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(analyser: &'a Analyser) -> Self {
        let profile = analyser.settings.profile;
        Self {
            analyser,
            lexicon: Lexicon::default(),
            japanese: japanese::Tokenizer::default(),
            english: spaced::Tokenizer::new(profile, true),
            other: spaced::Tokenizer::new(profile, false),
            tokens: Vec::new(),
        }
    }

    pub fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }

    /// Cleans and analyses a whole song, detecting its language unless it is given.
    pub fn song(&mut self, raw: &str, language: Option<&Language>) -> Lyrics {
        let profile = self.analyser.settings.profile;
        let is_plain = profile == Profile::Plain;
        let cleaned = (!is_plain).then(|| clean::clean(raw));
        let mut sheet = Sheet::read(cleaned.as_ref().map_or(raw, |it| &it.text), profile);
        let is_too_long = !is_plain && sheet.lines.iter().any(|line| line.1.len() > MAX_LINE_BYTES);
        if is_too_long {
            sheet.lines.clear();
        }
        let texts = sheet.lines.iter().map(|line| &*line.1);
        let language = language.cloned().unwrap_or_else(|| language::detect(texts));

        let (leads, mut lines) = self.lines(sheet.lines, &language);
        let (stanzas, labels) = sheet::stanzas(leads);
        for (line, stanza) in lines.iter_mut().zip(stanzas) {
            line.stanza = stanza;
        }

        let removed = cleaned
            .iter()
            .flat_map(|cleaned| cleaned.removed.iter().copied());
        sheet.removed.sort_unstable();
        let marks = sheet.removed.chunk_by(|a, b| a == b);
        let removed = removed.chain(marks.map(|marks| (marks[0], marks.len() as u32)));
        let excluded = cleaned.as_ref().and_then(|cleaned| {
            let too_long = is_too_long.then_some("line too long");
            cleaned
                .excluded
                .or(too_long)
                .or(lines.is_empty().then_some("empty"))
        });
        Lyrics {
            language,
            lines,
            has_stanzas: labels.len() > 1,
            labels,
            removed: removed.map(|(kind, count)| (kind.into(), count)).collect(),
            excluded: excluded.map(String::from),
        }
    }

    /// Analyses one line, as [`Self::song`] would in a song of that language.
    pub fn line(&mut self, text: &str, language: &Language) -> Line {
        let text = normalise(text);
        let sung = match self.analyser.settings.profile {
            Profile::Default => label::read(&text).sung.trim(),
            Profile::Plain => &text,
        };
        self.sung_line(sung, language)
    }

    /// The lines that have words, each with what stands before it.
    fn lines(
        &mut self,
        texts: Vec<(Lead, Cow<str>)>,
        language: &Language,
    ) -> (Vec<Lead>, Vec<Line>) {
        let keeps_all = self.analyser.settings.profile == Profile::Plain;
        let mut leads = Vec::with_capacity(texts.len());
        let mut lines: Vec<Line> = Vec::with_capacity(texts.len());
        // Only Japanese takes longer to analyse than to look up.
        let mut seen = FxHashMap::<Cow<str>, usize>::default();
        let mut unused = None;
        for (mut lead, text) in texts {
            if let Some(earlier) = unused.take() {
                lead.absorb(earlier);
            }
            let line = match seen.get(&text) {
                Some(&index) => lines[index].clone(),
                None => self.sung_line(&text, language),
            };
            if line.tokens.is_empty() && !keeps_all {
                unused = Some(lead);
                continue;
            }
            if *language == Language::Japanese {
                seen.insert(text, lines.len());
            }
            leads.push(lead);
            lines.push(line);
        }
        (leads, lines)
    }

    fn sung_line(&mut self, text: &str, language: &Language) -> Line {
        let Analyser {
            dictionary,
            overrides,
            ..
        } = self.analyser;
        let (lexicon, tokens) = (&mut self.lexicon, &mut self.tokens);
        tokens.clear();
        let mut without_ruby = None;
        let script = match language {
            // A row of stars is a rule across the page, though among words it is a censored one.
            _ if !text.contains(char::is_alphanumeric) => "other",
            Language::Japanese => {
                let sources = japanese::Sources {
                    dictionary,
                    overrides,
                };
                let text = without_ruby.insert(self.japanese.line(text, sources, lexicon, tokens));
                script::of_line(text, true)
            }
            Language::English => {
                let strange = self.english.line(text, overrides, lexicon, tokens);
                match strange * 5 < tokens.len() && (strange == 0 || text.is_ascii()) {
                    true => "latin",
                    false => script::of_line(text, false),
                }
            }
            Language::Other(code) => {
                self.other.line(text, overrides, lexicon, tokens);
                match script::of_line(text, false) {
                    "latin" if code == "ja-Latn" && script::is_mostly_romaji(text) => "romaji",
                    script => script,
                }
            }
        };
        // Read as English or Japanese, these would get wrong lengths.
        if matches!(script, "romaji" | "han") {
            tokens.clear();
            self.other.line(text, overrides, lexicon, tokens);
        }
        Line {
            text: without_ruby.unwrap_or_else(|| text.into()),
            stanza: 0,
            script: script.into(),
            tokens: tokens.clone(),
        }
    }
}
