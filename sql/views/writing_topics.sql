create view writing_topics (
    -- One row is how far a writer still keeps to a start word's topic, so many lines on.
    model, -- the name of the model
    kind, -- ngram, hmm, lstm or blend
    genre, -- the genre that it was trained on, if one was named
    language, -- the language of its songs
    writer, -- model, human (dev songs), kucharski bigram or kucharski trigram
    distance, -- lines after the one with the start word, from 1
    on_topic, -- the share of those lines that hold the start word or a word tied to it in training
    chance, -- the same share for the other start words
    lines -- lines measured
) as
select name, kind, genre, language, writer, distance, on_topic, chance, lines
from writing_topic join model using (model_id);
