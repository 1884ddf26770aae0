-- All results
-- Every metric of every model, on dev and test, with its 95% interval. Shares run from 0 to 1.
select
    model,
    task,
    split,
    metric,
    value,
    low,
    high,
    items,
    settings,
    standard,
    stale
from results
order by model, task, split, metric;
