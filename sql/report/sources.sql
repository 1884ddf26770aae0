-- Sources
-- Every stored song is either kept or excluded for a reason. Lines and words are those of kept songs.
-- The plain profile only drops punctuation and tokens that are not alphabetic, and lower-cases, as
-- Kucharski et al. do; the default one also removes junk and copies.
select
    source,
    profile,
    songs,
    kept,
    songs - kept as excluded,
    artists,
    lines,
    words,
    without_stanzas
from sources
order by songs desc, source;
