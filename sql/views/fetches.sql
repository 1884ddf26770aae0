create view fetches (
    -- One row is a song, list or page that scraping asked for, with how the last try ended.
    source, -- the name of the recipe's scraped source
    kind, -- song, list, artist, titles, index or robots
    key, -- the song's key within its source; for other kinds, the address
    artist, -- whose song it is, where known
    title, -- the song's title, where known
    url, -- the address asked
    outcome, -- found, absent, instrumental, refused, failed, or removed by the maintainer
    detail, -- why it was absent, refused or failed
    asked_at, -- when it was last asked for, in UTC
    answered_at -- when the reply in use came, in UTC; earlier than asked_at after a failure
) as
select
    source, kind, key, artist, title, url, outcome, detail,
    strftime('%Y-%m-%dT%H:%M:%SZ', asked_at, 'unixepoch'),
    strftime('%Y-%m-%dT%H:%M:%SZ', answered_at, 'unixepoch')
from fetch
where unlisted_at is null;
