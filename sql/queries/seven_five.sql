-- How much of each genre is in phrases of five or seven moras?
select genre, sum(phrases) as phrases, sum(iif(moras in (5, 7), pct, 0)) as five_or_seven_pct
from phrase_lengths
group by genre
order by five_or_seven_pct desc, genre;
