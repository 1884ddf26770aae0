//! Reads parts of a page: names, and the text that a reader of lyrics would see.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use scraper::{ElementRef, Html, Node, Selector};

use crate::text::clean::pattern;

/// How deep elements may nest.
const MAX_DEPTH: usize = 1000;

/// Parses a page, unless it nests so deep that the parser's time would grow with the square of
/// its size.
pub fn parse(source: &str) -> Result<Html> {
    // These need no end tag, and so do not nest.
    let is_flat = pattern!(
        "^(?i-u:br|hr|p|li|d[dt]|t[rdh]|img|input|meta|link|option|r[btp]|area|col|source|wbr|param|path|use)$"
    );
    let mut open = Vec::new();
    let tag_or_code =
        pattern!(r"(?s)<script[ >].*?(?:</script|$)|<!--.*?(?:-->|$)|</?[A-Za-z][A-Za-z0-9-]*");
    for tag in tag_or_code.find_iter(source).map(|tag| &tag.as_str()[1..]) {
        if tag.starts_with("script") || tag.starts_with('!') {
            continue;
        }
        match tag.strip_prefix('/') {
            Some(name) => {
                let opened = open
                    .iter()
                    .rposition(|other: &&str| other.eq_ignore_ascii_case(name));
                open.truncate(opened.unwrap_or(open.len()));
            }
            None if is_flat.is_match(tag) => {}
            None => open.push(tag),
        }
        ensure!(
            open.len() <= MAX_DEPTH,
            "the page nests elements deeper than the limit of {MAX_DEPTH}"
        );
    }
    Ok(Html::parse_document(source))
}

/// One of kashi's own selectors.
pub fn css(selector: &str) -> Selector {
    Selector::parse(selector).expect("the selector is valid")
}

/// Takes the matching elements out of the page.
pub fn remove(document: &mut Html, unwanted: &Selector) {
    let ids: Vec<_> = document.select(unwanted).map(|it| it.id()).collect();
    for id in ids {
        document.tree.get_mut(id).expect("it was found").detach();
    }
}

/// A wiki's article itself, should the page come with the wiki's skin.
pub fn article(document: &Html) -> ElementRef<'_> {
    static ARTICLE: LazyLock<Selector> = LazyLock::new(|| css("#mw-content-text"));
    let root = document.root_element();
    root.select(&ARTICLE).next().unwrap_or(root)
}

/// An element's words on one line, if it has any.
pub fn text(element: ElementRef) -> Option<String> {
    super::tidy(&element.text().collect::<String>())
}

/// The lyrics in each matching element that is not inside another.
pub fn verses(root: ElementRef, selector: &Selector, markup: &Markup) -> Vec<String> {
    let is_outermost = |element: &ElementRef| {
        let mut parents = element.ancestors().filter_map(ElementRef::wrap);
        !parents.any(|parent| selector.matches(&parent))
    };
    (root.select(selector).filter(is_outermost))
        .map(|element| lyric_text(element, markup))
        .filter(|text| !text.is_empty())
        .collect()
}

/// A site's own markup, beyond what HTML defines.
#[derive(Clone, Debug, Default)]
pub struct Markup {
    /// Elements that wrap a word and its reading, as `<ruby>` does.
    pub ruby: Option<Selector>,
    /// Elements within those that hold the reading, as `<rt>` does.
    pub reading: Option<Selector>,
    /// Elements to leave out.
    pub skip: Option<Selector>,
}

/// An element's lyrics: a line for each `<br>` or block, a blank line between stanzas, nothing
/// hidden, and ruby as `｜base《reading》`.
pub fn lyric_text(element: ElementRef, markup: &Markup) -> String {
    let mut writer = Writer {
        markup,
        text: String::new(),
        base_start: None,
    };
    writer.children(element, is_preformatted(element), 0);
    let lines: Vec<&str> = writer
        .text
        .lines()
        .map(|line| line.trim_matches([' ', '\u{a0}']))
        .collect();
    let stanzas = lines
        .split(|line| line.trim().is_empty())
        .filter(|stanza| !stanza.is_empty());
    stanzas
        .map(|stanza| stanza.join("\n"))
        .collect::<Vec<_>>()
        .join("\n\n")
}

struct Writer<'a> {
    markup: &'a Markup,
    text: String,
    /// Within ruby, where the text that awaits its reading begins.
    base_start: Option<usize>,
}

impl Writer<'_> {
    fn children(&mut self, parent: ElementRef, preformatted: bool, depth: usize) {
        for child in parent.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) if preformatted => self.text.push_str(text),
                (Node::Text(text), _) => self.flow(text),
                (_, Some(element)) if depth < MAX_DEPTH => {
                    self.element(element, preformatted, depth + 1)
                }
                _ => {}
            }
        }
    }

    fn flow(&mut self, text: &str) {
        for c in text.chars() {
            if !c.is_ascii_whitespace() {
                self.text.push(c);
            } else if !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn element(&mut self, element: ElementRef, preformatted: bool, depth: usize) {
        let is = |selector: &Option<Selector>| {
            selector.as_ref().is_some_and(|css| css.matches(&element))
        };
        let name = element.value().name();
        let preformatted = preformatted || is_preformatted(element);
        if name == "rt" || is(&self.markup.reading) {
            self.reading(element);
        } else if is_hidden(element) || is(&self.markup.skip) {
        } else if name == "br" {
            self.text.push('\n');
        } else if name == "ruby" || is(&self.markup.ruby) {
            self.base_start = Some(self.text.len());
            self.children(element, preformatted, depth);
            self.base_start = None;
        } else {
            let breaks = breaks_around(element);
            self.end_with(breaks);
            self.children(element, preformatted, depth);
            self.end_with(breaks);
        }
    }

    fn reading(&mut self, element: ElementRef) {
        let Some(start) = self.base_start else { return };
        let reading: String = element.text().flat_map(str::split_whitespace).collect();
        let base = self.text.split_off(start);
        match (base.trim(), reading.as_str()) {
            ("", _) | (_, "") => self.text.push_str(&base),
            (base, reading) => self.text.extend(["｜", base, "《", reading, "》"]),
        }
        self.base_start = Some(self.text.len());
    }

    fn end_with(&mut self, breaks: usize) {
        let present = self
            .text
            .bytes()
            .rev()
            .take(breaks)
            .take_while(|&byte| byte == b'\n')
            .count();
        self.text
            .extend(std::iter::repeat_n('\n', breaks - present));
    }
}

/// One line break sets a line apart, and two a stanza.
fn breaks_around(element: ElementRef) -> usize {
    match element.value().name() {
        // Some sites give each line a paragraph, and others each stanza.
        "p" if element
            .descendent_elements()
            .any(|inner| inner.value().name() == "br") =>
        {
            2
        }
        "hr" | "pre" | "blockquote" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => 2,
        "p" | "div" | "li" | "dd" | "dt" | "tr" | "td" | "section" | "article" | "center" => 1,
        _ => 0,
    }
}

fn style(element: ElementRef) -> String {
    element
        .attr("style")
        .unwrap_or_default()
        .replace(' ', "")
        .to_ascii_lowercase()
}

fn is_preformatted(element: ElementRef) -> bool {
    element.value().name() == "pre" || style(element).contains("white-space:pre")
}

fn is_hidden(element: ElementRef) -> bool {
    let style = style(element);
    matches!(
        element.value().name(),
        "script"
            | "style"
            | "noscript"
            | "template"
            | "head"
            | "rp"
            | "button"
            | "select"
            | "svg"
            | "iframe"
    ) || element.attr("hidden").is_some()
        || element
            .attr("data-exclude-from-selection")
            .is_some_and(|value| value != "false")
        || style.contains("display:none")
        || style.contains("visibility:hidden")
}
