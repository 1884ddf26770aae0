create view learning_curves (
    -- One row is a check of an LSTM during its training: at least one an epoch.
    model, -- the model's name
    step, -- updates of the weights so far
    epoch, -- passes over the training songs so far
    tokens, -- words and line ends trained on so far
    seconds, -- time spent so far, checks included
    learning_rate, -- the rate of the last step
    train_loss, -- mean loss in nats since the check before, under dropout and any sampling of the softmax
    dev_perplexity, -- exactly normalised, on up to 100,000 tokens of dev songs; NULL without any
    kept -- 1 for the check whose weights the model has
) as
select
    model.name, step, epoch, tokens, lstm_check.seconds, learning_rate, train_loss,
    dev_perplexity, kept
from lstm_check
join model using (model_id);
