create view writing_measures (
    -- One row is a writer's songs, measured beside a model's. Repeated lines are left out.
    model, -- the name of the model
    kind, -- ngram, hmm, lstm or blend
    genre, -- the genre that it was trained on, if one was named
    language, -- the language of its songs
    writer, -- model, human (dev songs), kucharski bigram or kucharski trigram
    songs, -- songs measured
    lines, -- lines measured
    words_per_line, -- the mean length of a line in tokens
    moras_per_line, -- the same in moras (syllables in English), over lines of known length
    rhyme_density, -- the share of lines that rhyme with one of the two before, on another word
    distinct_words, -- a song's distinct words over its tokens, as a mean
    distinct_bigrams, -- distinct pairs of words over all pairs, across the songs
    copied_lines, -- the share of lines that the copy guard would refuse
    longest_copy, -- the longest span that stands in a training song, in words
    trigram_perplexity -- under one trigram (Kucharski et al., 8.1): a diagnostic that favours n-grams
) as
select
    name, kind, genre, language, writer, songs, lines, words_per_line, moras_per_line,
    rhyme_density, distinct_words, distinct_bigrams, copied_lines, longest_copy, trigram_perplexity
from writing_measure join model using (model_id);
