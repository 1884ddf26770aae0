//! What a particle may do next: the model's probabilities, reshaped, and weighed by the plan.

use super::guide::Guide;
use super::plan::Plan;
use crate::model::WordId;
use crate::model::lstm::simd::sum;
use crate::model::vocabulary::LINE_END;

/// Words so much less likely than the likeliest, after tempering, are not proposed.
const NEGLIGIBLE: f32 = 1e-5;
/// A word is in place where it is so many times likelier than usual. More reads better, but blander.
const IN_PLACE: f32 = 2.0;
/// A line is left hanging if the model gives its end less than this probability.
const HANGING: f32 = 0.2;

/// How the model's probabilities are reshaped, and how hard to search.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub particles: usize,
    pub temperature: f32,
    pub top_p: f32,
    /// A factor for each word.
    pub bias: Option<&'a [f32]>,
    /// Each word's usual probability. With it, no word is out of place and no line left hanging.
    pub unigram: Option<&'a [f32]>,
}

/// What a model expects next, by word; the line's end is among them.
pub struct Outlook {
    pub probs: Vec<f32>,
    /// The probabilities that say what is out of place, if not those. A blend's would pass any rhyme.
    pub plain: Option<Vec<f32>>,
}

impl From<Vec<f32>> for Outlook {
    fn from(probs: Vec<f32>) -> Self {
        Self { probs, plain: None }
    }
}

pub struct Proposal {
    pub words: Vec<WordId>,
    pub weights: Vec<f64>,
    /// The share of the weights that has not been vetoed.
    pub unvetoed: f64,
    /// The probability of ending the line here, if it may.
    pub ending: f64,
}

impl Proposal {
    /// At a position, after the word `last`.
    pub fn new(
        Outlook { mut probs, plain }: Outlook,
        last: WordId,
        at: usize,
        plan: &Plan,
        guide: &Guide,
        search: Search,
    ) -> Self {
        let plain_end = plain.as_ref().unwrap_or(&probs)[LINE_END as usize];
        let end = std::mem::take(&mut probs[LINE_END as usize]);
        // What may not be written gives its mass to the other words, and none to the line's end.
        if let Some(unigram) = search.unigram.filter(|_| plan.pin_at(at).is_none()) {
            let words = plain.as_ref().unwrap_or(&probs).iter().zip(unigram);
            let fits = words.zip(plan.lengths()).map(|((&prob, usual), &length)| {
                f32::from((prob >= IN_PLACE * usual) & (length > 0))
            });
            let fits: Vec<f32> = fits.collect();
            multiply(&mut probs, &fits);
        }
        multiply(&mut probs, search.bias.unwrap_or_default());
        let (top, power) = (greatest(&probs).max(end), search.temperature.recip());
        let floor = NEGLIGIBLE.powf(search.temperature);
        let temper = |prob: f32| f64::from(prob / top).powf(f64::from(power));
        let likely = probs.iter().filter(|&&prob| prob > top * floor);
        let tempered: Vec<f32> = likely.map(|prob| (prob / top).powf(power)).collect();
        let words_mass = f64::from(sum(&tempered));
        // Where the length is free, the model's own chance of ending stands: cooling it would cut lines short.
        let end_share = match plan.moras.start() < plan.moras.end() {
            true => f64::from(end),
            false => temper(end) / (words_mass + temper(end)),
        };
        let scale = (1.0 - end_share) / words_mass.max(f64::from(NEGLIGIBLE));

        let gains = gains(last, at, plan, guide);
        let mut rough = gains.clone();
        multiply(&mut rough, &probs);
        let least = greatest(&rough) * floor;
        let weigh = |word: usize| temper(probs[word]) * scale * f64::from(gains[word]);
        let mut choices: Vec<(WordId, f64)> = (0..rough.len())
            .filter(|&word| rough[word] > least)
            .map(|word| (word as WordId, weigh(word)))
            .collect();
        if search.top_p < 1.0 {
            keep_likeliest(&mut choices, search.top_p.into());
        }
        let (words, weights) = choices.into_iter().unzip();
        let hangs = search.unigram.is_some() && plain_end < HANGING;
        Self {
            words,
            weights,
            unvetoed: 1.0,
            ending: if hangs {
                0.0
            } else {
                f64::from(plan.end(last, at)) * end_share
            },
        }
    }

    /// Takes away one of the words.
    pub fn veto(&mut self, index: usize) {
        let share = self.weights[index] / self.weights.iter().sum::<f64>();
        self.unvetoed *= (1.0 - share).max(1e-12);
        self.weights[index] = 0.0;
    }
}

/// By word: the guide's gain, times the weight of its join with the word before.
fn gains(last: WordId, at: usize, plan: &Plan, guide: &Guide) -> Vec<f32> {
    let mut gains = guide.gains(at).to_vec();
    if let Some(joins) = plan.joins() {
        let classes = 0..joins.class_count() as u16;
        let by_class: Vec<f32> = classes.map(|class| plan.join(last, class, at)).collect();
        for (gain, &class) in gains.iter_mut().zip(joins.classes()) {
            *gain *= by_class[usize::from(class)];
        }
    }
    gains
}

/// Keeps the fewest choices that hold a share of the weight, by halving, since a sort is slower.
/// They take over the others' weight, so that ending gains nothing.
fn keep_likeliest(choices: &mut Vec<(WordId, f64)>, share: f64) {
    let weight = |choices: &[(WordId, f64)]| choices.iter().map(|choice| choice.1).sum::<f64>();
    let all = weight(choices);
    let (mut too_few, mut enough, mut lacking) = (0, choices.len(), share * all);
    while enough - too_few > 1 {
        let (unsure, half) = (&mut choices[too_few..enough], (enough - too_few) / 2);
        unsure.select_nth_unstable_by(half, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        match weight(&unsure[..half]) {
            more if more >= lacking => enough = too_few + half,
            more => (too_few, lacking) = (too_few + half, lacking - more),
        }
    }
    choices.truncate(enough);
    let scale = all / weight(choices).max(f64::MIN_POSITIVE);
    choices.iter_mut().for_each(|choice| choice.1 *= scale);
}

fn multiply(values: &mut [f32], factors: &[f32]) {
    for (value, factor) in values.iter_mut().zip(factors) {
        *value *= factor;
    }
}

/// The greatest of some numbers that are not negative. Their bits order alike, and compare in bulk.
fn greatest(values: &[f32]) -> f32 {
    let bits = values.iter().map(|value| value.to_bits() as i32);
    f32::from_bits(bits.max().unwrap_or(0) as u32)
}
