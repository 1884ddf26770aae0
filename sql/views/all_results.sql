create view all_results (
    -- One row is a metric of an evaluation, under any settings.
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
select
    model.name, model.kind, task, split, metric, value, low, high, items, settings, standard,
    evaluation.data_digest != model.data_digest, vocabulary_digest, evaluation.data_digest,
    evaluated_at, result_id
from result
join evaluation using (evaluation_id)
join model using (model_id);
