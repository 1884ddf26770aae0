-- Times here are seconds since 1970. A source is named, since it is asked before it has songs.

-- What the next request to an operator must wait for, in this run or another.
create table operator (
    name text primary key,
    next_at real not null,
    day integer not null,
    requests integer not null
) strict;

-- One thing that a source asks for: how the last try ended, and the last reply worth keeping.
create table fetch (
    source text not null,
    -- A song's key, else the address.
    key text not null,
    kind text not null,
    -- The artist or index page whose listing led here.
    listed_under text,
    artist text,
    title text,
    year integer,
    url text not null,
    outcome text not null,
    detail text,
    asked_at real not null,
    -- Since when no listing names it.
    unlisted_at real,
    -- The rest describes the kept reply. An answer without a body was "no such thing".
    answered_at real,
    answered_from text,
    version integer,
    -- Whether it was ever understood. If so, only another that is understood replaces it.
    understood integer not null default 0,
    -- Deflated UTF-8.
    body blob,
    primary key (source, key)
) strict;

create table listed_artist (
    source text not null,
    list text not null,
    position integer not null,
    genre text,
    revision integer,
    artist text not null,
    page text,
    primary key (source, list, position)
) strict;

create table artist_match (
    source text not null,
    artist text not null,
    -- '' where the list links to none.
    page text not null,
    outcome text not null,
    matched_by text,
    id text,
    name text,
    candidates text not null,
    matched_at real not null,
    primary key (source, artist, page)
) strict;

-- A source that lacks nothing, which therefore need not be looked at until a reply grows stale.
create table settled_source (
    source text primary key,
    stale_at real not null
) strict;
