create view results (
    -- One row is a metric of a model, task and split: under the default settings if it was
    -- evaluated so, else under the latest. The others are in all_results.
    model, -- the name of the model
    kind, -- ngram, hmm, lstm or blend
    task, -- perplexity, cloze or next-line
    split, -- dev or test
    metric, -- what was measured; the headlines are perplexity, accuracy, accuracy_raw and top1
    value, -- pooled over all items; shares run from 0 to 1
    low, -- the lower end of a 95% interval, by a bootstrap over families; NULL for one family
    high, -- its upper end
    items, -- the words, lines or trials measured
    settings, -- the number of items asked for and the seed, as JSON
    standard, -- 1 if those are the defaults
    stale, -- 1 if the songs had changed since training; those trained on were left out
    vocabulary_digest, -- equal for models whose perplexities can be compared
    data_digest, -- equal for results on the same songs
    evaluated_at, -- when, in UTC
    result_id -- joins to song_scores
) as
with ranked as (
    select
        evaluation_id,
        row_number() over (
            partition by model_id, task, split order by standard desc, evaluation_id desc
        ) as place
    from evaluation
)
select all_results.*
from all_results
join result using (result_id)
join ranked using (evaluation_id)
where place = 1;
