create view comparisons (
    -- One row is a paired comparison of two models that were evaluated together, on the same items.
    -- Each pair stands in both orders. Probabilities under different vocabularies are never compared.
    model, -- the name of one model
    baseline, -- the name of the other
    task, -- perplexity, cloze or next-line
    split, -- dev or test
    metric, -- what was measured
    value, -- the model's value
    baseline_value, -- the baseline's value
    difference, -- value minus baseline_value
    low, -- the lower end of its 95% interval, by a paired bootstrap over families
    high, -- its upper end
    p_value, -- two-sided, from the same resamples, not corrected for the number of comparisons
    settings, -- the number of items asked for and the seed, as JSON
    standard -- 1 if those are the defaults
) as
select
    own.model, other.model, own.task, own.split, own.metric, own.value, other.value,
    difference, comparison.low, comparison.high, p_value, own.settings, own.standard
from comparison
join all_results as own on own.result_id = comparison.result_id
join all_results as other on other.result_id = comparison.baseline_id
where difference is not null;
