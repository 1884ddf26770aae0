create view song_tallies (
    -- One row is a count within a kept song. Join it to songs for any distribution by artist or
    -- year.
    song_id, -- the song
    measure, -- line_moras, phrase_moras, pos, reading_source, script (of lines), language (of words) or removed (junk)
    value, -- the length, part of speech, source, script, language or kind of junk, as text
    count -- how many
) as
select song_id, measure.key, tally.key, tally.value
from song
join song_summary using (song_id)
cross join json_each(tallies) as measure
cross join json_each(measure.value) as tally
where excluded is null;
