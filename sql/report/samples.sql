-- Each model's first sample
select
    model,
    seed,
    text
from writing_samples as own
where seed = (select min(seed) from writing_samples where model = own.model)
order by model, line_no;
