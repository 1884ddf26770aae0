create view writing_samples (
    -- One row is a line that a model wrote under default settings, unpicked.
    model, -- the name of the model
    kind, -- ngram, hmm, lstm or blend
    genre, -- the genre that it was trained on, if one was named
    language, -- the language of its songs
    seed, -- the seed with which `kashi generate --lines N` writes it again
    line_no, -- its place in the sample, from 1
    text -- the line
) as
select name, kind, genre, language, writing_sample.seed, line_no, text
from writing_sample join model using (model_id);
