-- Paired comparisons
select
    model,
    baseline,
    split,
    metric,
    difference,
    low,
    high,
    p_value
from comparisons
where standard and metric in ('perplexity', 'accuracy', 'accuracy_raw', 'top1', 'metered_line_ln_prob')
order by model, baseline, split, metric;
