create view blend_ablations (
    -- One row is what one part adds to a blend, measured on dev songs.
    model, -- the name of the blend
    task, -- perplexity, cloze or next-line
    metric, -- perplexity_first, accuracy or top1
    part, -- the model, memory or group of features
    value_with, -- the value with every part
    value_without, -- the value without this one
    value_alone, -- the value with this one only, where that means something
    items -- the words or trials measured
) as
select name, task, metric, part, value_with, value_without, value_alone, items
from blend_ablation
join model using (model_id);
