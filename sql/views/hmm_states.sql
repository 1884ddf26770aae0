create view hmm_states (
    -- One row is a hidden state of a content model.
    model_id, -- the model's number
    model, -- the model's name
    unit, -- what has a state: line or stanza
    state, -- its number, from 1 for the commonest
    share, -- its share of the training lines or stanzas, from 0 to 1
    start_prob, -- the probability that a chain starts with it
    stay_prob, -- the probability that it follows itself
    end_prob, -- the probability that the chain ends after it
    words -- its ten most representative words, parted by spaces
) as
select
    model.model_id,
    model.name,
    s.unit,
    s.state,
    s.share,
    starting.prob,
    staying.prob,
    ending.prob,
    (
        select group_concat(word, ' ')
        from (
            select word
            from hmm_word
            where model_id = s.model_id and state = s.state and rank <= 10
            order by rank
        )
    )
from hmm_state as s
join model using (model_id)
join hmm_transition as starting
    on (starting.model_id, starting.from_state, starting.to_state) = (s.model_id, 0, s.state)
join hmm_transition as staying
    on (staying.model_id, staying.from_state, staying.to_state) = (s.model_id, s.state, s.state)
join hmm_transition as ending
    on (ending.model_id, ending.from_state, ending.to_state) = (s.model_id, s.state, 0);
