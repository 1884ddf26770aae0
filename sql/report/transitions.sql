-- Transitions
-- After Watanabe et al.'s Table 3: the chance of each state after each other.
select
    cast(from_state as text) as source,
    cast(to_state as text) as target,
    100 * prob as chance_pct
from hmm_transitions
where model_id = ?1
order by from_state, to_state;
