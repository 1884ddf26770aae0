//! Reading parts of an HTML page.

use scraper::{ElementRef, Html, Selector};

use crate::source::files::{self, html};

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

/// An element's words on one line, if it has any.
pub fn text(element: ElementRef) -> Option<String> {
    let text: String = element.text().collect();
    files::tidy(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The lyrics in each matching element that is not inside another.
pub fn verses(root: ElementRef, selector: &Selector, markup: &html::Markup) -> Vec<String> {
    let is_outermost = |element: &ElementRef| {
        let mut parents = element.ancestors().filter_map(ElementRef::wrap);
        !parents.any(|parent| selector.matches(&parent))
    };
    (root.select(selector).filter(is_outermost))
        .map(|element| html::lyric_text(element, markup))
        .filter(|text| !text.is_empty())
        .collect()
}
