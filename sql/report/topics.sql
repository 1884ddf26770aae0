-- How long a start word's topic lasts
-- After Kucharski et al.'s section 7. Each column is the share of lines, so many lines after the start
-- word, that hold it or a word tied to it in training. Chance is the same share for other songs' start
-- words, over all distances.
select
    model,
    writer,
    distance,
    100 * on_topic as on_topic_pct,
    100 * chance as chance_pct,
    lines
from writing_topics
order by model, writer, distance;
