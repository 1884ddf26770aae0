-- Learning curve
-- Each check of the dev songs during training. The training loss is in nats, under dropout and any
-- sampling of the softmax, so it is not comparable with the dev perplexity.
select
    epoch,
    step,
    tokens,
    train_loss,
    dev_perplexity,
    iif(kept, 'kept', null) as weights
from learning_curves
where model = ?1
order by step;
