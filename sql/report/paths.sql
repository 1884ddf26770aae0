-- One song in ?2, with the state of each line, in an order that owes nothing to its content
select
    coalesce(genre, 'no genre') as genre,
    artist,
    coalesce(title, 'untitled') as title,
    states
from hmm_path
cross join song using (song_id)
left join song_genre using (song_id)
where model_id = ?1 and song_id % ?2 = 0 and excluded is null
order by 1, content_hash, song_id;
