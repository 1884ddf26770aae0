create view blend_weights (
    -- One row is one of the next-word distributions that a blend mixes.
    model, -- the name of the blend
    part, -- a model, or a memory of the song so far
    weight -- its mean share of the mixture on dev; the shares change from word to word
) as
select name, part, weight
from blend_weight
join model using (model_id);
