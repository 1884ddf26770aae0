-- Tables have singular names and are the store's own. Views have plural names and are for users.

create table setting (
    name text primary key,
    value text not null
) strict;

create table source (
    source_id integer primary key,
    name text not null unique,
    -- Whether a recipe, which may also drop it, put it here.
    from_recipe integer not null,
    -- The analyser's settings, as JSON.
    analysis text not null,
    -- Stands for the files and settings last read in full.
    signature integer
) strict;

-- Ids are never used twice, since models remember the songs that they trained on.
create table song (
    song_id integer primary key autoincrement,
    source_id integer not null references source,
    key text not null,
    artist text,
    title text,
    year integer,
    language text not null,
    family_id integer not null,
    split text not null,
    excluded text,
    -- Of the raw song with its corrections, and of the analyser: is there anything to do?
    input_hash integer not null,
    -- Of the language and spellings alone: equal for copies.
    content_hash integer not null,
    -- Of all that a model sees.
    analysis_hash integer not null,
    -- Whether it is excluded when another song has its content.
    may_be_copy integer not null,
    -- Its own genres, as a JSON array; song_genre adds those of its copies.
    genres text not null,
    stanzas integer,
    lines integer not null,
    words integer not null,
    unique_lines integer not null,
    unique_words integer not null,
    chorus_lines integer not null,
    rhymed_lines integer not null,
    rhymed_vowels integer not null,
    unread_lines integer not null,
    moving_ttr real,
    unique (source_id, key)
) strict;
create index song_by_artist on song (artist);
create index song_by_content on song (content_hash);

-- The song as its source gave it. Everything else can be rebuilt from here and from correction.
create table raw_song (
    song_id integer primary key,
    stored_at text not null,
    text_hash integer not null,
    artist text,
    genres text not null,
    language text,
    url text,
    licence text,
    excluded text,
    text text not null
) strict;

-- What the maintainer changed or removed. It is applied to every song that comes in.
create table correction (
    correction_id integer primary key,
    -- Whose: one song (source and key), one artist, or one source.
    source text,
    key text,
    artist text,
    removed integer not null,
    new_artist text,
    new_genre text,
    new_language text
) strict;

create table song_genre (
    song_id integer not null,
    genre text not null,
    primary key (song_id, genre)
) strict, without rowid;

create table stanza (
    song_id integer not null,
    stanza_no integer not null,
    label text,
    lines integer not null,
    repeated integer not null,
    chorus integer not null,
    primary key (song_id, stanza_no)
) strict, without rowid;

create table line (
    song_id integer not null,
    line_no integer not null,
    stanza_no integer,
    moras integer,
    repeated integer not null,
    chorus integer not null,
    -- A bit for each word, by its first letter and length: see the tokens view.
    word_bits integer not null,
    -- JSON arrays: the word ids; the positions of the tokens that end a phrase, but for the last;
    -- and of those that share a bunsetsu with the next. An empty list of positions is NULL.
    words text not null,
    phrase_ends text,
    bunsetsu_joins text,
    -- NULL for latin, the commonest.
    script text,
    text text not null,
    primary key (song_id, line_no)
) strict, without rowid;

create table word (
    word_id integer primary key,
    -- The first word of this language with this surface, which stands for the spelling.
    spelling_id integer not null,
    -- That id as a varint, which instr finds in song_summary.spellings.
    spelling_code blob not null,
    language text not null,
    surface text not null,
    stop_word integer not null,
    reading text,
    reading_source text not null,
    pos text,
    -- NULL when it is the spelling.
    lemma text,
    moras integer,
    vowels text,
    binds_left integer not null,
    binds_right integer not null
) strict;
create index word_by_surface on word (surface);
create index word_by_lemma on word (lemma) where lemma is not null;

-- What each song adds to the sums below, so that a refresh need not read other songs' lines, nor a
-- search for a word the lines of songs that lack it.
create table song_summary (
    song_id integer primary key,
    -- JSON: {measure: {value: count}}.
    tallies text not null,
    -- Varint pairs: a spelling's id, and its count.
    spellings blob not null
) strict;

-- Hashes of a song's long lines and sampled runs of words, from which families are found.
create table song_print (
    song_id integer primary key,
    hashes blob not null
) strict;

-- Sums over kept songs. The genre '' holds those that have none.
create table genre_spelling (
    genre text not null,
    spelling_id integer not null,
    tokens integer not null,
    songs integer not null,
    artists integer not null,
    primary key (genre, spelling_id)
) strict, without rowid;

create table genre_tally (
    genre text not null,
    measure text not null,
    value text not null,
    count integer not null,
    primary key (genre, measure, value)
) strict, without rowid;

create table genre_artist (
    genre text not null,
    artist text,
    songs integer not null,
    lines integer not null,
    words integer not null,
    unique_lines integer not null,
    unique_words integer not null,
    chorus_lines integer not null,
    rhymed_lines integer not null,
    rhymed_vowels integer not null,
    unread_lines integer not null,
    moving_ttr_sum real not null,
    moving_ttr_songs integer not null
) strict;
create index genre_artist_by_artist on genre_artist (artist);
