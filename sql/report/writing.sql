-- Generated songs beside the corpus's own
-- Songs come from stated seeds, and none is picked; the held-out sample is of dev songs. Repeated lines are left
-- out. A rhymed line rhymes, on another word, with one of the two before. Distinct words are a share of a
-- song's words, and distinct pairs of all the songs' pairs. A copied line holds a long line or span of a
-- training song; the longest copy is in words. In English, moras are syllables.
select
    model,
    writer,
    songs,
    lines,
    words_per_line,
    moras_per_line,
    100 * rhyme_density as rhymed_lines_pct,
    100 * distinct_words as distinct_words_pct,
    100 * distinct_bigrams as distinct_pairs_pct,
    100 * copied_lines as copied_lines_pct,
    longest_copy,
    trigram_perplexity
from writing_measures
order by model, writer;
