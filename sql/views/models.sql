create view models (
    -- One row is a trained model.
    model_id, -- its number, which changes when it is trained again
    name, -- the name that commands know it by
    kind, -- ngram, hmm, lstm or blend
    genre, -- the genre that it was trained on, if one was named
    view, -- the view that it was trained on, if one was named
    language, -- the language of its songs
    settings, -- what was asked for, as JSON
    notes, -- what training had to say, as a JSON array
    vocabulary_size, -- the words that it knows
    vocabulary_digest, -- equal for models whose perplexities can be compared
    data_digest, -- equal for models of the same songs, analysed and split alike
    train_songs, -- songs trained on
    train_words, -- tokens trained on
    seed, -- the seed of its random numbers
    version, -- the kashi that trained it
    trained_at, -- when, in UTC
    seconds -- how long training took
) as
select
    model_id, name, kind, genre, view, language, request, notes, vocabulary_size,
    vocabulary_digest, data_digest, train_songs, train_words, seed, version, trained_at, seconds
from model;
