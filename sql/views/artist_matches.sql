create view artist_matches (
    -- One row is a listed artist, looked up on MusicBrainz or VocaDB.
    source, -- the name of the recipe's scraped source
    artist, -- the name as listed
    page, -- the Wikipedia article that the list links to
    outcome, -- matched, doubtful (several have the name; no song is asked for) or absent
    matched_by, -- name, alias, wikidata, or recipe for an id that the recipe gives
    id, -- the artist's id there
    name, -- the artist's name there
    candidates, -- those who have the name, or else the nearest, as a JSON array of id, name and note
    matched_at -- when this was decided, in UTC
) as
select
    source, artist, nullif(page, ''), outcome, matched_by, id, name, candidates,
    strftime('%Y-%m-%dT%H:%M:%SZ', matched_at, 'unixepoch')
from artist_match;
