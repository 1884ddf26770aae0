-- States and their representative words
-- After Watanabe et al.'s Table 4. States are numbered by their share of the training text, and have no
-- labels but their words, which are both common in the state and peculiar to it. Starts, stays and ends
-- are the chances of beginning a chain, following itself and ending a chain.
select
    state,
    100 * share as share_pct,
    100 * start_prob as starts_pct,
    100 * stay_prob as stays_pct,
    100 * end_prob as ends_pct,
    replace(words, ' ', ', ') as words
from hmm_states
where model_id = ?1
order by state;
