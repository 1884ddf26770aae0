//! The recipes that ship, and mistakes in a user's own.

use super::world::{SCRAPE, World, artists, titles};
use crate::workdir::Workdir;

const SHIPPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpora/scrape");

/// Arguments that point every address among a recipe's settings at the mocks.
fn redirected(world: &World, recipe: &str) -> Vec<String> {
    let text = std::fs::read_to_string(recipe).unwrap();
    let mut table: toml::Table = text.parse().unwrap();
    let settings = table.remove("settings").unwrap();
    assert!(
        !table.to_string().contains("://"),
        "an address of {recipe} is no setting"
    );
    let mut values = vec!["contact=tester@example.org".to_owned(), "pace=0".to_owned()];
    for (name, value) in settings.as_table().unwrap() {
        let mock = match name.as_str() {
            "musicbrainz" => &world.brainz,
            "lrclib" | "vocadb" => &world.lrclib,
            _ => &world.wiki,
        };
        if value.as_str().unwrap().contains("://") {
            values.push(format!("{name}={}", mock.address));
        }
    }
    let flags = values.into_iter().flat_map(|value| ["--set".into(), value]);
    ["scrape".into(), recipe.into()]
        .into_iter()
        .chain(flags)
        .collect()
}

#[test]
fn every_shipped_recipe_would_ask_only_the_addresses_that_are_set() {
    let world = World::new(Vec::new());
    let recipes: Vec<_> = std::fs::read_dir(SHIPPED).unwrap().collect();
    assert_eq!(recipes.len(), 3);
    for recipe in recipes {
        let args = redirected(&world, recipe.unwrap().path().to_str().unwrap());
        let args: Vec<_> = args
            .iter()
            .map(String::as_str)
            .chain(["--dry-run"])
            .collect();
        let plan = Workdir::new().rows(&args);
        assert!(plan.len() >= 2);
        let is_local = |first: &str| first.starts_with("http://127.0.0.1:");
        assert!(
            plan.iter()
                .all(|row| is_local(row["first"].as_str().unwrap()))
        );
    }
}

#[test]
fn the_papers_recipe_collects_both_genres() {
    let (world, workdir) = (World::new(artists(1, 2)), Workdir::new());
    let args = redirected(&world, &format!("{SHIPPED}/hip-hop-gospel.toml"));
    let text = std::fs::read_to_string(&args[1]).unwrap();
    for site in ["wikipedia", "musicbrainz", "lrclib"] {
        assert!(
            text.contains(&format!("{site} = \"${{{site}}}\"")),
            "{site} would be the real one"
        );
    }
    workdir.ok(&args.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(titles(&workdir).len(), 4);
    let genres = workdir.column("select distinct genre from song_genres order by genre");
    assert_eq!(genres, ["gospel", "hip-hop"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let (world, workdir) = (World::new(Vec::new()), Workdir::new());
    let source = "name = 'a'\nartists = ['Artist A']";
    let site = format!(
        "name = 'a'\nlyrics = 'site'\n[scrape.source.site]\nindex = '{}'\nsong-link = 'a'\ntext = 'div >'",
        world.wiki.address
    );
    let twice = format!("{source}\n[[scrape.source]]\n{source}");
    let cases = [
        ("pace = -1", source, ["line 5", "from 0 to"]),
        ("timeout = 0", source, ["line 5", "above 0"]),
        ("tmeout = 3", source, ["line 5", "tmeout"]),
        ("", "name = 'a'", ["line 11", "needs `lists` or"]),
        (
            "",
            "name = 'a'\ntags = ['rock']",
            ["line 11", "`tags` means nothing"],
        ),
        (
            "",
            "name = 'a'\nwiki = 'example.org'",
            ["line 13", "begins with https://"],
        ),
        ("", &site, ["line 17", "not a CSS selector"]),
        ("", &twice, ["line", "two scraped sources"]),
    ];
    for (settings, source, expected) in cases {
        world.recipe_of(&workdir, settings, source);
        workdir.fails(&SCRAPE, &expected);
    }
    assert_eq!(world.take_counts(), [0, 0, 0]);
}
