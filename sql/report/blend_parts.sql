-- What each part adds
-- The blend is fitted again without each part, and with that part alone, and measured on dev songs that
-- the fit did not see. A gain is what the part takes off the perplexity of first occurrences, or adds to
-- an accuracy, in points of percent. Parts overlap, so gains do not add up. The weight is a part's mean
-- share of the next-word mixture.
with scaled as (
    select
        *,
        iif(task = 'perplexity', 1, 100) as scale
    from blend_ablations
    where model = ?1
)

select
    case task
        when 'perplexity' then 'perplexity'
        when 'cloze' then 'fill-in-the-blank, %'
        else 'next line first, %'
    end as measure,
    scaled.part,
    scale * value_with as with_all,
    scale * value_without as without_it,
    scale * value_alone as alone,
    iif(task = 'perplexity', -1, scale) * (value_with - value_without) as gain,
    iif(task = 'perplexity', 100 * weight, null) as weight_pct,
    items
from scaled
left join blend_weights using (model, part)
order by task <> 'perplexity', task, gain desc, scaled.part;
