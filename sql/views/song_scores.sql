create view song_scores (
    -- One row is what one song adds to a row of all_results, whose value is sum(total) / sum(items)
    -- or, for a perplexity, e to the minus that.
    model, -- the name of the model
    task, -- perplexity, cloze or next-line
    split, -- dev or test
    metric, -- what was measured
    song_id, -- the song
    family_id, -- its family when it was scored: the unit of the bootstrap
    total, -- the sum of its items' scores; natural logs of probabilities for a perplexity
    items, -- its words, lines or trials
    standard, -- 1 under the default settings
    result_id -- joins to results and all_results
) as
select model, task, split, metric, song_id, family_id, total, song_score.items, standard, result_id
from song_score
join all_results using (result_id);
