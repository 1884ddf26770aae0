create view hmm_words (
    -- One row is one of the fifty most representative words of a content model's state.
    model_id, -- the model's number
    model, -- the model's name
    state, -- the state's number
    rank, -- from 1, by the square root of prob times the logarithm of lift
    word, -- its spelling
    reading, -- its reading, if known
    prob, -- its probability in the state, among the words that states are inferred from
    lift -- how many times likelier it is in the state than in general
) as
select model_id, model.name, state, rank, word, reading, prob, lift
from hmm_word
join model using (model_id);
