create view sources (
    -- One row is a file, folder or site that songs came from.
    source, -- its name in a recipe, or the full path that was imported
    profile, -- default or plain
    songs, -- its stored songs
    artists, -- their named artists
    kept, -- those of its songs that are not excluded
    lines, -- their lines
    words, -- their tokens
    without_stanzas, -- kept songs that have no stanza breaks
    without_lines, -- kept songs that are one line
    without_genre -- kept songs that it gave no genre
) as
select
    name,
    analysis ->> 'profile',
    count(*),
    count(distinct artist),
    sum(excluded is null),
    sum(lines * (excluded is null)),
    sum(words * (excluded is null)),
    sum(excluded is null and stanzas is null),
    sum(excluded is null and lines = 1),
    sum(excluded is null and genres = '[]')
from source
join song using (source_id)
group by name;
