//! The entries of a wiki's list page: bullets, columns and tables, without what surrounds them.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;
use scraper::{ElementRef, Node, Selector};

use crate::source::files;
use crate::source::files::html::{self, css};
use crate::store::scrape::Entry;

const MAX_NAME_CHARS: usize = 100;
const MAX_COLUMNS: usize = 100;

static FURNITURE: LazyLock<Selector> = LazyLock::new(|| {
    css(
        "style, script, form, nav, figure, sup.reference, #toc, .toc, .toccolours, .navbox,
         .vertical-navbox, .sidebar, .infobox, .hatnote, .dablink, .metadata, .ambox, .noprint,
         .references, .reflist, .refbegin, .mw-editsection, .thumb, .gallery, .sortkey, .flagicon,
         .sistersitebox, .side-box, .portalbox, .ws-noexport, .licenseContainer, [role=navigation],
         [role=note], [hidden], [style*='display:none'], [style*='display: none']",
    )
});
/// The headings of sections that are not part of the list.
const APPENDICES: &str = "see also|references|notes|footnotes|citations|sources|bibliography|\
    further reading|external links|notes and references|references and notes|works cited|contents|\
    key|legend|関連項目|脚注|注釈|出典|参考文献|外部リンク|凡例|目次|関連一覧";
/// The headers of the columns that hold artists, the likeliest first.
const ARTIST_HEADERS: &str = "artist|アーティスト|歌手|stage name|band|group|act|singer|rapper|\
    musician|performer|グループ|バンド|name|名前|氏名|composer|songwriter|author";
/// Where an unlinked name ends and remarks about it begin.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" [–—-] | [(\[]|[（☆]|: |(?i: (featuring|feat\.|ft\.) )").expect("it is valid")
});

/// A page's entries in order, repeats included. `column` names the tables' column to read.
pub fn entries(html: &str, column: Option<&str>) -> Result<Vec<Entry>> {
    let mut document = html::parse(html)?;
    html::remove(&mut document, &FURNITURE);
    let mut entries = Vec::new();
    let mut headers = Vec::new();
    let mut appendix_level = None;
    let mut stack = vec![(html::article(&document), false)];
    while let Some((element, is_nested)) = stack.pop() {
        let name = element.value().name();
        if let [b'h', level @ b'1'..=b'6'] = *name.as_bytes() {
            if appendix_level.is_none_or(|appendix| level <= appendix) {
                let heading = html::text(element).unwrap_or_default().to_lowercase();
                let is_appendix = APPENDICES.split('|').any(|name| name == heading);
                appendix_level = is_appendix.then_some(level);
            }
        } else if appendix_level.is_some() {
        } else if name == "table"
            && let Some(table) = Table::read(element, column)
        {
            entries.extend(table.cells.into_iter().filter_map(entry));
            headers.extend(table.headers);
            continue;
        } else if name == "li" && !(is_nested && names_a_work(element)) {
            entries.extend(entry(element));
        }
        let children: Vec<_> = element.child_elements().collect();
        let is_nested = is_nested || name == "li";
        stack.extend(children.into_iter().rev().map(|child| (child, is_nested)));
    }
    match entries.is_empty() {
        false => Ok(entries),
        true if headers.is_empty() => bail!("the page lists nothing"),
        true => {
            headers.sort();
            headers.dedup();
            bail!(
                "no column of the page's tables holds artists; set `column` to one of {headers:?}"
            )
        }
    }
}

/// A table that has a row of headers.
struct Table<'a> {
    headers: Vec<String>,
    /// The artist's cell in each row.
    cells: Vec<ElementRef<'a>>,
}

impl<'a> Table<'a> {
    fn read(table: ElementRef<'a>, column: Option<&str>) -> Option<Self> {
        let span = |cell: ElementRef, name| {
            let span = cell.attr(name).and_then(|span| span.trim().parse().ok());
            span.unwrap_or(1_usize).max(1)
        };
        let rows = (table
            .child_elements()
            .flat_map(|part| part.child_elements()))
        .filter(|row| row.value().name() == "tr");
        let (mut headers, mut cells, mut chosen) = (Vec::new(), Vec::new(), None);
        // For each column, the cell that covers it and for how many more rows.
        let mut grid: Vec<Option<(ElementRef, usize)>> = vec![None; MAX_COLUMNS];
        for row in rows {
            let mut own = row.child_elements().flat_map(|cell| {
                let width = span(cell, "colspan").min(MAX_COLUMNS);
                std::iter::repeat_n((cell, span(cell, "rowspan") - 1), width)
            });
            for slot in &mut grid {
                *slot = match *slot {
                    Some((cell, left @ 1..)) => Some((cell, left - 1)),
                    _ => own.next(),
                };
            }
            let filled = grid.iter().map_while(|slot| Some(slot.as_ref()?.0));
            if filled.clone().all(|cell| cell.value().name() == "th") {
                let texts = filled.map(|cell| html::text(cell).unwrap_or_default());
                let texts: Vec<_> = texts.collect();
                // One cell across the table is a title or a divider.
                if texts.len() == 1 && headers.is_empty() || texts.iter().any(|it| *it != texts[0])
                {
                    chosen = artist_column(&texts, column).or(chosen);
                    headers.extend(texts);
                }
            } else if let Some((cell, _)) = chosen.and_then(|index| grid[index])
                && span(cell, "colspan") == 1
            {
                cells.push(cell);
            }
        }
        // Otherwise it may only lay out bullets.
        let is_data = chosen.is_some() || (headers.len() > 1 && !has_only_lists(table));
        is_data.then_some(Self { headers, cells })
    }
}

fn has_only_lists(table: ElementRef) -> bool {
    static PLAIN_CELL: LazyLock<Selector> = LazyLock::new(|| css("td:not(:has(ul))"));
    (table.select(&PLAIN_CELL)).all(|cell| html::text(cell).is_none())
}

fn artist_column(headers: &[String], column: Option<&str>) -> Option<usize> {
    let bare = |header: &str| {
        let header = header.to_lowercase().replace("(s)", "");
        let header = header.trim().trim_end_matches(" name");
        header.trim_end_matches(['s', '名']).to_owned()
    };
    let mut wanted = column
        .map_or(ARTIST_HEADERS.split('|').collect(), |name| vec![name])
        .into_iter();
    wanted.find_map(|name| {
        let is_it = |header: &String| {
            let mut parts = header.split('/').flat_map(|part| part.split(" or "));
            bare(header) == bare(name) || parts.any(|part| bare(part) == bare(name))
        };
        headers.iter().position(is_it)
    })
}

/// The text of a bullet or cell up to its first break or sublist, each piece with its parents.
fn pieces<'a>(element: ElementRef<'a>) -> impl Iterator<Item = (&'a str, Vec<ElementRef<'a>>)> {
    let is_bullet = element.value().name() == "li";
    let ends = move |node: &Node| match node.as_element().map(|it| it.name()) {
        Some("ul" | "ol" | "dl") => is_bullet,
        name => name == Some("br"),
    };
    let nodes = element
        .descendants()
        .take_while(move |node| !ends(node.value()));
    nodes.filter_map(move |node| {
        let text: &str = node.value().as_text()?;
        let parents = node.ancestors().take_while(|it| it.id() != element.id());
        Some((text, parents.filter_map(ElementRef::wrap).collect()))
    })
}

/// Whether a bullet opens as titles do, in italics or quotes.
fn names_a_work(bullet: ElementRef) -> bool {
    let first = pieces(bullet).find(|(text, _)| !text.trim().is_empty());
    first.is_some_and(|(text, parents)| {
        text.trim_start().starts_with(['"', '“', '「', '『'])
            || parents.iter().any(|parent| parent.value().name() == "i")
    })
}

fn entry(element: ElementRef) -> Option<Entry> {
    let is_word = |text: &str| !(text.trim().chars()).all(|c| "\"“「『☆".contains(c));
    let (_, parents) = pieces(element).find(|(text, _)| is_word(text))?;
    let link = parents.iter().find(|parent| parent.value().name() == "a");
    let (name, page) = match link {
        Some(&link) => (html::text(link)?, linked_page(link)?),
        None => {
            let text: String = pieces(element).map(|(text, _)| text).collect();
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let name = REMARK.split(&text).next()?;
            (
                files::tidy(
                    name.strip_prefix('"')
                        .map_or(name, |it| it.trim_end_matches('"')),
                )?,
                None,
            )
        }
    };
    let name = without_qualifier(&name).to_owned();
    let is_name = name.chars().count() <= MAX_NAME_CHARS
        && !is_list(&name)
        && !matches!(name.as_str(), "—" | "–" | "-" | "N/A");
    is_name.then_some(Entry { name, page })
}

/// `None` for a link that is no entry, such as one within the page; `Some(None)` for no article.
fn linked_page(link: ElementRef) -> Option<Option<String>> {
    const NAMESPACES: &str = "Category|Portal|File|Template|Wikipedia|Help|Special|Author|\
        カテゴリ|ファイル|特別|作者";
    let has_class = |name| link.value().classes().any(|class| class == name);
    let title = link.attr("title");
    let namespace = title.and_then(|title| Some(title.split_once(':')?.0));
    let anchor = link.attr("href").and_then(|href| href.find('#'));
    // A link into a section of another list can name an artist; one to the whole list cannot.
    if anchor == Some(0)
        || (anchor.is_none() && title.is_some_and(is_list))
        || NAMESPACES.split('|').any(|name| Some(name) == namespace)
    {
        return None;
    }
    let is_article = !["new", "extiw", "external"].into_iter().any(has_class);
    Some(title.filter(|_| is_article).map(Into::into))
}

pub fn is_list(title: &str) -> bool {
    let title = without_qualifier(title);
    title.starts_with("List of ") || title.starts_with("Lists of ") || title.ends_with("一覧")
}

/// `Artist A (rapper)` without what tells the wiki's namesakes apart.
pub fn without_qualifier(title: &str) -> &str {
    let split = title.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
    split.map_or(title, |(name, _)| name)
}
