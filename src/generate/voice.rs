//! Each kind of model as something that proposes lines in the context of a song.

use std::cell::OnceCell;

use super::Random;
use super::exact::{self, Tables};
use super::guide::Guide;
use super::judge::Judge;
use super::particles::{self, Reader, pick};
use super::plan::Plan;
use super::proposal::{Outlook, Search};
use super::slot::Written;
use crate::model::blend::{self, Blend, Dense};
use crate::model::hmm::Hmm;
use crate::model::lstm::{self, Input, Predictor};
use crate::model::vocabulary::LINE_START;
use crate::model::{AnyModel, Backoff, Draft, WordId};

pub trait Voice {
    /// Takes in the song around the line to be written. `ids` is by lexicon word.
    fn listen(&mut self, ids: &[WordId], draft: &Draft, at: usize);

    /// An exact sample, if the model allows one and it can be had in time.
    fn sample(
        &mut self,
        _plan: &Plan,
        _judge: &mut Judge,
        _random: &mut Random,
    ) -> Option<Written> {
        None
    }

    fn search(
        &self,
        course: (&Plan, &Guide),
        search: Search,
        judge: &mut Judge,
        random: &mut Random,
    ) -> Option<Written>;
}

pub fn of(model: &AnyModel) -> Box<dyn Voice + '_> {
    match model {
        AnyModel::Ngram(ngram) => Box::new(Mixture::new(Chains::One(ngram.as_ref()))),
        AnyModel::Hmm(hmm) => {
            let states = (0..hmm.states()).map(|state| hmm.state_model(state));
            Box::new(Mixture::new(Chains::States(hmm, states.collect())))
        }
        AnyModel::Lstm(lstm) => Box::new(Recurrent::new(lstm.quick(), lstm.quick().start())),
        AnyModel::Blend(blend) => Box::new(Recurrent::new(blend.as_ref(), blend.start())),
    }
}

enum Chains<'a> {
    One(&'a dyn Backoff),
    States(&'a Hmm, Vec<Box<dyn Backoff + 'a>>),
}

impl Chains<'_> {
    fn models(&self) -> Vec<&dyn Backoff> {
        match self {
            Self::One(model) => vec![*model],
            Self::States(_, states) => states.iter().map(|state| state.as_ref() as _).collect(),
        }
    }
}

/// A line comes from one of some backoff models: an n-gram, or the states of an HMM.
struct Mixture<'a> {
    chains: Chains<'a>,
    /// For each model, what exact sampling keeps of it, and what particles do.
    tables: Vec<Tables>,
    dense: Vec<OnceCell<Dense>>,
    /// P(model | the other lines).
    prior: Vec<f32>,
}

impl<'a> Mixture<'a> {
    fn new(chains: Chains<'a>) -> Self {
        let count = chains.models().len();
        Self {
            chains,
            tables: (0..count).map(|_| Tables::default()).collect(),
            dense: vec![OnceCell::new(); count],
            prior: vec![1.0],
        }
    }

    /// P(model | the other lines, the start words), up to a constant.
    fn weights(&self, plan: &Plan) -> Vec<f64> {
        let (words, _) = plan.opening();
        let ln_prob = |model: &&dyn Backoff| -> f32 {
            (1..words.len())
                .map(|at| model.ln_prob(&words[..at], words[at]).max(-50.0))
                .sum()
        };
        let ln_probs: Vec<f32> = self.chains.models().iter().map(ln_prob).collect();
        let best = ln_probs.iter().copied().fold(f32::MIN, f32::max);
        let weight =
            |(ln_prob, &prior): (&f32, &f32)| f64::from(ln_prob - best).exp() * f64::from(prior);
        ln_probs.iter().zip(&self.prior).map(weight).collect()
    }
}

impl Voice for Mixture<'_> {
    fn listen(&mut self, ids: &[WordId], draft: &Draft, at: usize) {
        if let Chains::States(hmm, _) = self.chains {
            self.prior = hmm.posterior(ids, draft, at);
        }
    }

    fn sample(&mut self, plan: &Plan, judge: &mut Judge, random: &mut Random) -> Option<Written> {
        let weights = self.weights(plan);
        exact::sample(
            &self.chains.models(),
            &mut self.tables,
            &weights,
            plan,
            judge,
            random,
        )
    }

    fn search(
        &self,
        course: (&Plan, &Guide),
        search: Search,
        judge: &mut Judge,
        random: &mut Random,
    ) -> Option<Written> {
        let index = pick(&self.weights(course.0), random)?;
        let model = self.chains.models()[index];
        let dense = self.dense[index].get_or_init(|| Dense::new(model, course.0.vocabulary.size()));
        particles::search(
            &Chain { model, dense },
            vec![LINE_START],
            course,
            search,
            judge,
            random,
        )
    }
}

/// A backoff model that gives every word's probability at once.
struct Chain<'a> {
    model: &'a dyn Backoff,
    dense: &'a Dense,
}

impl Reader for Chain<'_> {
    type State = Vec<WordId>;

    fn advance(&self, histories: &mut [Vec<WordId>], inputs: &[Input]) {
        for (history, input) in histories.iter_mut().zip(inputs) {
            match *input {
                Input::Word(word) => history.push(word),
                _ => *history = vec![LINE_START],
            }
        }
    }

    fn predict(&self, histories: &[Vec<WordId>]) -> Vec<Outlook> {
        let predict = |history: &Vec<WordId>| self.dense.probs(self.model, history).0.into();
        histories.iter().map(predict).collect()
    }
}

/// A model whose state holds the song so far.
struct Recurrent<'a, R: Reader> {
    reader: &'a R,
    start: R::State,
    /// What `state` has read, so that each line is read once.
    read: Vec<Input>,
    state: R::State,
}

impl<'a, R: Reader> Recurrent<'a, R> {
    fn new(reader: &'a R, start: R::State) -> Self {
        Self {
            reader,
            state: start.clone(),
            start,
            read: Vec::new(),
        }
    }
}

impl<R: Reader> Voice for Recurrent<'_, R> {
    fn listen(&mut self, ids: &[WordId], draft: &Draft, at: usize) {
        let mut inputs = Vec::new();
        for [line, next] in draft.lines[..=at].array_windows() {
            let tokens = line.tokens.unwrap_or_default();
            inputs.extend(tokens.iter().map(|token| Input::Word(ids[token.word()])));
            inputs.push(if line.stanza == next.stanza {
                Input::LineEnd
            } else {
                Input::StanzaEnd
            });
        }
        if !inputs.starts_with(&self.read) {
            (self.state, self.read) = (self.start.clone(), Vec::new());
        }
        for &input in &inputs[self.read.len()..] {
            self.reader
                .advance(std::slice::from_mut(&mut self.state), &[input]);
        }
        self.read = inputs;
    }

    fn search(
        &self,
        course: (&Plan, &Guide),
        search: Search,
        judge: &mut Judge,
        random: &mut Random,
    ) -> Option<Written> {
        particles::search(
            self.reader,
            self.state.clone(),
            course,
            search,
            judge,
            random,
        )
    }
}

impl Reader for Predictor {
    type State = lstm::State;

    fn advance(&self, states: &mut [lstm::State], inputs: &[Input]) {
        self.advance(states, inputs);
    }

    fn predict(&self, states: &[lstm::State]) -> Vec<Outlook> {
        let predictions = self.predict(states).into_iter();
        predictions.map(|next| next.probs.into()).collect()
    }
}

impl Reader for Blend {
    type State = blend::State;

    fn advance(&self, states: &mut [blend::State], inputs: &[Input]) {
        self.advance(states, inputs);
    }

    fn predict(&self, states: &[blend::State]) -> Vec<Outlook> {
        let outlook = |next: blend::Next| Outlook {
            probs: next.probs,
            plain: Some(next.plain),
        };
        self.predict(states).into_iter().map(outlook).collect()
    }
}
