create view listed_artists (
    -- One row is an entry of an artist list that a scraped source reads.
    source, -- the name of the recipe's scraped source
    genre, -- the genre that the source gives its songs
    list, -- the Wikipedia page or category, the file's name, or "recipe"
    revision, -- the revision of the Wikipedia page that was read
    position, -- the entry's place in the list, from 1
    artist, -- the name as listed, without a qualifier such as "(rapper)"
    page -- the Wikipedia article that the entry links to
) as
select source, genre, list, revision, position, artist, page
from listed_artist;
