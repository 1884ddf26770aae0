-- How many test lines of five or more words also stand in training?
with long_lines as materialized (
    select split, (
        select group_concat(surface, ' ') from tokens
        where tokens.song_id = lines.song_id and tokens.line_no = lines.line_no
    ) as spelling
    from lines
    join songs using (song_id)
    where lines.words >= 5
)

select
    count(*) as test_lines,
    100.0 * sum(spelling in (select spelling from long_lines where split = 'train')) / count(*)
        as in_training_pct
from long_lines
where split = 'test';
