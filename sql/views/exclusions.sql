create view exclusions (
    -- One row is a reason for leaving out songs of a genre.
    genre, -- NULL for songs without one
    reason, -- as in songs.excluded
    songs -- how many
) as
select genre, excluded, count(*)
from song
left join song_genre using (song_id)
where excluded is not null
group by genre, excluded;
