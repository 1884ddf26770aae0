create view stanzas (
    -- One row is a stanza of a kept song whose source parts stanzas.
    song_id, -- the song
    stanza_no, -- from 1
    label, -- such as Chorus or Verse 2, if the text has one
    lines, -- its lines
    repeated, -- 1 if the same stanza stands earlier in the song
    chorus -- 1 if it is labelled a chorus, or most of its lines stand in another stanza too
) as
select song_id, stanza_no, label, stanza.lines, repeated, chorus
from song
join stanza using (song_id)
where excluded is null;
