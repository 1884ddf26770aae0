//! Imitations of Wikipedia, MusicBrainz and LRCLIB that follow their contracts, with invented text.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::mock::{Mock, Request, Response};
use crate::workdir::Workdir;

pub const SCRAPE: [&str; 2] = ["scrape", "recipe.toml"];
/// Small, so that every artist's recordings come in several pages.
const PAGE_SIZE: usize = 4;

#[derive(Clone)]
pub enum Track {
    Lyrics(String),
    Instrumental,
    Absent,
}

#[derive(Clone, Default)]
pub struct Artist {
    pub id: String,
    pub name: String,
    pub alias: Option<String>,
    pub unlisted: bool,
    pub songs: Vec<(String, Track)>,
}

/// Two stanzas that share no line with those of another seed.
pub fn lyrics(seed: usize) -> String {
    let words = |list: &'static str| list.split(' ').collect::<Vec<_>>();
    let things = words("river lantern window garden morning mountain letter engine harbor candle");
    let verbs = words("carry follow borrow answer gather open paint remember");
    let line = |number: usize| {
        let hash = xxhash_rust::xxh3::xxh3_64(format!("{seed} {number}").as_bytes()) as usize;
        let thing = |shift: usize| things[(hash >> shift) % things.len()];
        let verb = verbs[hash % verbs.len()];
        format!(
            "we {verb} the {} and the {} by the {}",
            thing(8),
            thing(16),
            thing(24)
        )
    };
    let stanza = |first: usize| (first..first + 4).map(line).collect::<Vec<_>>().join("\n");
    format!("{}\n\n{}", stanza(0), stanza(4))
}

/// `Artist A`, `Artist B` and so on, with `Song A0`, `Song A1` and so on.
pub fn artists(count: usize, songs: usize) -> Vec<Artist> {
    let artist = |(number, letter): (usize, char)| Artist {
        id: format!("id-{letter}"),
        name: format!("Artist {letter}"),
        songs: (0..songs)
            .map(|song| (song, Track::Lyrics(lyrics(number * 1000 + song))))
            .map(|(song, track)| (format!("Song {letter}{song}"), track))
            .collect(),
        ..Artist::default()
    };
    (0..count).zip('A'..).map(artist).collect()
}

pub struct World {
    pub wiki: Mock,
    pub brainz: Mock,
    pub lrclib: Mock,
    artists: Arc<Mutex<Vec<Artist>>>,
}

impl World {
    pub fn new(artists: Vec<Artist>) -> Self {
        let artists = Arc::new(Mutex::new(artists));
        let serve = |site: fn(&[Artist], &Request) -> Response| {
            let artists = artists.clone();
            Mock::new(move |request| site(&artists.lock().unwrap(), request))
        };
        Self {
            wiki: serve(wiki),
            brainz: serve(brainz),
            lrclib: serve(lrclib),
            artists,
        }
    }

    pub fn artists(&self) -> MutexGuard<'_, Vec<Artist>> {
        self.artists.lock().unwrap()
    }

    /// Writes a recipe for the list, with more keys for `[scrape]` and more lines at its end.
    pub fn recipe(&self, workdir: &Workdir, settings: &str, more: &str) {
        let source =
            format!("name = 'rap'\ngenre = 'hip-hop'\nlists = ['List of rappers']\n{more}");
        self.recipe_of(workdir, settings, &source);
    }

    pub fn recipe_of(&self, workdir: &Workdir, settings: &str, source: &str) {
        let [wiki, brainz, lrclib] = [&self.wiki, &self.brainz, &self.lrclib].map(|it| &it.address);
        let pace = if settings.contains("pace") {
            ""
        } else {
            "pace = 0"
        };
        let recipe = format!(
            "name = 'Test'\n[scrape]\ncontact = 'tester@example.org'\n{pace}\n{settings}\n\
             wikipedia = '{wiki}'\nwikisource = '{wiki}'\nmusicbrainz = '{brainz}'\n\
             lrclib = '{lrclib}'\nvocadb = '{lrclib}'\n[[scrape.source]]\n{source}\n"
        );
        workdir.write("recipe.toml", recipe);
    }

    /// A folder with the plain recipe.
    pub fn workdir(&self) -> Workdir {
        let workdir = Workdir::new();
        self.recipe(&workdir, "", "");
        workdir
    }

    /// How many requests Wikipedia, MusicBrainz and LRCLIB have had since this was last called.
    pub fn take_counts(&self) -> [usize; 3] {
        [&self.wiki, &self.brainz, &self.lrclib].map(|mock| mock.take_log().len())
    }
}

pub fn parsed(title: &str, html: &str, templates: &[&str]) -> Response {
    let template = |name| json!({"ns": 10, "exists": "", "*": format!("Template:{name}")});
    let templates: Vec<_> = templates.iter().map(template).collect();
    let page = json!({"title": title, "revid": 77, "text": {"*": html}, "templates": templates});
    Response::json(200, json!({"parse": page}))
}

pub fn wiki_error(code: &str) -> Response {
    Response::json(200, json!({"error": {"code": code, "info": "Sorry."}}))
}

fn wiki(artists: &[Artist], request: &Request) -> Response {
    if let Some(title) = request.get("titles") {
        let page = json!({"title": title, "pageprops": {"wikibase_item": "Q1"}});
        return Response::json(200, json!({"query": {"pages": {"1": page}}}));
    }
    let title = request.get("page").unwrap_or_default();
    if !title.starts_with("List of") {
        return wiki_error("missingtitle");
    }
    let bullet = |artist: &Artist| {
        let name = artist.alias.as_ref().unwrap_or(&artist.name);
        let name = html_escape::encode_double_quoted_attribute(name);
        format!(r#"<li><a href="/wiki/X" title="{name} (rapper)">{name}</a></li>"#)
    };
    let listed = artists.iter().filter(|artist| !artist.unlisted);
    let bullets: String = listed.map(bullet).collect();
    parsed(&title, &format!("<ul>{bullets}</ul>"), &[])
}

/// Like the real search, this one offers others before the artist asked for.
fn brainz(artists: &[Artist], request: &Request) -> Response {
    let body = match request.url.path() {
        "/ws/2/artist" => {
            let hit = |artist: &Artist| {
                let aliases: Vec<_> = artist.alias.iter().map(|it| json!({"name": it})).collect();
                json!({"id": artist.id, "name": artist.name, "score": 100, "aliases": aliases})
            };
            let hits: Vec<_> = artists.iter().rev().map(hit).collect();
            json!({"count": hits.len(), "offset": 0, "artists": hits})
        }
        "/ws/2/recording" => {
            let id = request.get("artist").unwrap();
            let artist = artists.iter().find(|artist| artist.id == id).unwrap();
            let offset = request.get("offset").map_or(0, |it| it.parse().unwrap());
            let recording = |(title, _): &(String, Track)| json!({"id": title, "title": title, "first-release-date": "1999-01-02", "video": false});
            let page = artist.songs.iter().skip(offset).take(PAGE_SIZE);
            recordings(offset, artist.songs.len(), page.map(recording).collect())
        }
        _ => return Response::json(404, json!({"error": "Not Found", "help": ""})),
    };
    Response::json(200, body)
}

pub fn recordings(offset: usize, count: usize, page: Vec<Value>) -> Value {
    json!({"recording-offset": offset, "recording-count": count, "recordings": page})
}

fn lrclib(artists: &[Artist], request: &Request) -> Response {
    let (name, title) = (request.get("artist_name"), request.get("track_name"));
    let named = (artists.iter()).filter(|it| it.alias.as_ref().or(Some(&it.name)) == name.as_ref());
    let mut songs = named.flat_map(|artist| &artist.songs);
    let (text, instrumental) = match songs.find(|(it, _)| Some(it) == title.as_ref()) {
        Some((_, Track::Lyrics(text))) => (Some(text), false),
        Some((_, Track::Instrumental)) => (None, true),
        _ => {
            let error = json!({"message": "No", "name": "TrackNotFound", "statusCode": 404});
            return Response::json(404, error);
        }
    };
    let track = json!({
        "id": 1, "trackName": title, "artistName": name, "instrumental": instrumental,
        "plainLyrics": text, "syncedLyrics": null
    });
    Response::json(200, track)
}

/// The first column of a query's result, as text.
pub fn texts(workdir: &Workdir, query: &str) -> Vec<String> {
    let text = |value: Value| value.as_str().map_or(value.to_string(), Into::into);
    workdir.column(query).into_iter().map(text).collect()
}

pub fn titles(workdir: &Workdir) -> Vec<String> {
    texts(workdir, "select title from songs order by title")
}

/// How each song's last fetch ended, as `title outcome`.
pub fn outcomes(workdir: &Workdir) -> Vec<String> {
    let query = "select title || ' ' || outcome from fetches where kind = 'song' order by title";
    texts(workdir, query)
}
