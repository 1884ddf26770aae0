-- Lengths of lines and phrases
-- Every length, in moras (in English, syllables), with its share of the genre's lines or phrases.
select
    coalesce(genre, 'no genre') as genre,
    'lines' as unit,
    moras,
    lines as count,
    pct as share_pct
from line_lengths
union all
select coalesce(genre, 'no genre'), 'phrases', moras, phrases, pct
from phrase_lengths
order by 1, 2, 3;
