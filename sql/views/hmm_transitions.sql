create view hmm_transitions (
    -- One row is a transition of a content model. Those from one state sum to 1.
    model_id, -- the model's number
    model, -- the model's name
    from_state, -- a state's number, or START
    to_state, -- a state's number, or END
    prob -- the probability of to_state after from_state
) as
select
    model_id,
    model.name,
    coalesce(nullif(from_state, 0), 'START'),
    coalesce(nullif(to_state, 0), 'END'),
    prob
from hmm_transition
join model using (model_id);
