-- What follows "river"?
select next.surface as word, count(*) as tokens, count(distinct found.song_id) as songs
from occurrences as found
cross join tokens as next
    on next.song_id = found.song_id
    and next.line_no = found.line_no
    and next.position = found.position + 1
where found.word = 'river'
group by next.surface
order by tokens desc, word
limit 20;
