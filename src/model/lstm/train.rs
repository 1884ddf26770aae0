//! The training loop: steps, checks of the dev songs, checkpoints, and when to stop.

use std::time::Instant;

use anyhow::{Result, bail};
use indicatif::HumanCount;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::awake::keep_pool_awake;
use super::batches::Epoch;
use super::learner::{Gradient, Learner};
use super::network::Network;
use super::plan::{Method, Plan};
use super::run::{Check, Run};
use super::{Lstm, Settings, gaps};
use crate::model::{Song, Trained, Training, WordId};
use crate::progress::{Progress, say, warn};

/// A check scores evenly spaced dev songs, of about this many tokens at most.
const CHECKED_TOKENS: usize = 100_000;
/// Under Adam, an epoch longer than this many tokens is checked more than once.
const TOKENS_BETWEEN_CHECKS: usize = 5_000_000;

/// What a generator is for. Each use has its own, so that a resumed run draws the same numbers.
#[derive(Clone, Copy)]
enum Purpose {
    Weights,
    Shuffle,
    Step,
}

enum Stop {
    Finished,
    OutOfTime,
    NoGain,
    Diverged,
}

struct Trainer<'a> {
    training: Training<'a>,
    plan: &'a Plan,
    train: Vec<Vec<WordId>>,
    dev: Vec<Vec<WordId>>,
    counts: Vec<f32>,
    epoch_steps: usize,
}

pub fn train(training: Training, settings: &Settings) -> Result<Trained<Lstm>> {
    let tokens_of = |songs: &[Song]| songs.iter().map(Song::events).sum::<usize>();
    let plan = Plan::new(
        settings,
        training.vocabulary.size(),
        tokens_of(training.train),
    )?;
    let ids = training.vocabulary.encode(training.lexicon);
    let encode = |song| plan.shape.events.of_song(&ids, song);
    let dev_spacing = tokens_of(training.dev).div_ceil(CHECKED_TOKENS).max(1);
    let trainer = Trainer {
        training,
        plan: &plan,
        train: training.train.par_iter().map(encode).collect(),
        dev: training
            .dev
            .par_iter()
            .step_by(dev_spacing)
            .map(encode)
            .collect(),
        counts: plan.shape.events.counts(training.vocabulary),
        epoch_steps: tokens_of(training.train).div_ceil(plan.batch * plan.window),
    };

    let mut run = trainer.resume_or_start();
    // On a thread of the pool, handing out work wakes nobody who need not be woken.
    let stop = rayon::scope(|_| trainer.train(&mut run))?;
    let notes = trainer.notes(&run, stop)?;
    let network = Network::new(plan.shape.clone(), plan.precision, run.best_weights.into());
    let neutral = gaps::neutral_state(&network, &trainer.train);
    Ok(Trained {
        model: Lstm::new(training.vocabulary.clone(), network, neutral),
        details: vec![("lstm_check", run.history.learning_curve())],
        notes,
    })
}

impl Trainer<'_> {
    fn random(&self, purpose: Purpose, number: usize) -> Xoshiro256PlusPlus {
        let key = [self.training.seed, purpose as u64, number as u64].map(u64::to_le_bytes);
        Xoshiro256PlusPlus::seed_from_u64(xxhash_rust::xxh3::xxh3_64(key.as_flattened()))
    }

    fn epochs_at(&self, steps: usize) -> f64 {
        steps as f64 / self.epoch_steps as f64
    }

    fn resume_or_start(&self) -> Run {
        let checkpoint = self.training.checkpoint.filter(|path| path.exists());
        match checkpoint.map(|path| Run::load(path, self.plan)) {
            Some(Ok(run)) => {
                say(format_args!(
                    "resuming from epoch {:.2}",
                    self.epochs_at(run.history.steps)
                ));
                return run;
            }
            Some(Err(error)) => warn(format_args!("{error:#}; training from the start")),
            None => {}
        }
        let mut random = self.random(Purpose::Weights, 0);
        Run::new(
            self.plan,
            self.plan.shape.initial_weights(&self.counts, &mut random),
        )
    }

    fn train(&self, run: &mut Run) -> Result<Stop> {
        let plan = self.plan;
        let (steps, step_tokens) = (plan.epochs * self.epoch_steps, plan.batch * plan.window);
        let (steps_before, seconds_before) = (run.history.steps, run.history.seconds);
        let (started, mut saved) = (Instant::now(), Instant::now());
        // The bar counts steps; under a time budget, those of the schedule that time has passed.
        let progress = Progress::new("training step", Some((steps - steps_before) as u64));
        let mut shown = steps_before;
        // Even guessing among the words does far better than this.
        let diverged_loss = 3.0 * (plan.shape.events.count() as f32).ln().max(5.0);

        let mut learner = Learner::new(plan, &self.counts);
        let mut gradient = Gradient::zero(&plan.shape);
        let shuffled = |number| {
            Epoch::new(
                plan.shape.events,
                &self.train,
                &mut self.random(Purpose::Shuffle, number),
            )
        };
        let mut epoch = shuffled(steps_before / self.epoch_steps);
        for step in steps_before..steps {
            keep_pool_awake();
            let place = step % self.epoch_steps;
            if place == 0 && step > steps_before {
                epoch = shuffled(step / self.epoch_steps);
            }
            if place == 0 {
                run.states.fill(0.0);
            }
            let times = place * plan.window..(place + 1) * plan.window;
            let window = epoch.window(plan.batch, self.epoch_steps * plan.window, times);
            let mut random = self.random(Purpose::Step, step);
            let loss = learner.learn(
                &run.weights,
                &window,
                &mut run.states,
                &mut random,
                &mut gradient,
            );
            if loss.is_nan() || loss > diverged_loss {
                return Ok(Stop::Diverged);
            }
            run.history.seconds = seconds_before + started.elapsed().as_secs_f64();
            let time_share = plan
                .seconds
                .map_or(0.0, |budget| run.history.seconds / budget);
            let share = time_share.max((step as f64 + 0.5) / steps as f64).min(1.0);
            let rate = plan.rate(share, run.history.plateaus);
            run.optimizer
                .step(plan, step + 1, rate, &mut run.weights, &mut gradient);
            run.history.steps = step + 1;
            run.history.loss_sum += f64::from(loss);

            let out_of_time = time_share >= 1.0;
            if (out_of_time || self.is_check_due(place))
                && let Some(stop) = self.check(run, rate)
            {
                return Ok(stop);
            }
            if out_of_time {
                return Ok(Stop::OutOfTime);
            }
            if let Some(path) = self.training.checkpoint
                && saved.elapsed() >= plan.checkpoint_interval
            {
                run.save(path)?;
                saved = Instant::now();
            }
            let tokens = (step + 1 - steps_before) * step_tokens;
            progress.detail(self.status(run, tokens as f64 / started.elapsed().as_secs_f64()));
            let reached = shown.max((share * steps as f64).ceil() as usize);
            progress.advance((reached - std::mem::replace(&mut shown, reached)) as u64);
        }
        Ok(Stop::Finished)
    }

    /// Whether a check follows this step of an epoch. One always follows the last.
    fn is_check_due(&self, place: usize) -> bool {
        let tokens = self.epoch_steps * self.plan.batch * self.plan.window;
        let checks = match self.plan.method {
            Method::Adam => tokens.div_ceil(TOKENS_BETWEEN_CHECKS),
            Method::Descent => 1,
        };
        (place + 1) * checks / self.epoch_steps > place * checks / self.epoch_steps
    }

    /// Scores the dev songs, and keeps the weights if they are the best yet.
    fn check(&self, run: &mut Run, learning_rate: f32) -> Option<Stop> {
        let (plan, history) = (self.plan, &mut run.history);
        let dev_perplexity = (!self.dev.is_empty()).then(|| self.dev_perplexity(&run.weights));
        let sound = run.weights.par_iter().all(|weight| weight.is_finite());
        if !sound || dev_perplexity.is_some_and(|perplexity| !perplexity.is_finite()) {
            return Some(Stop::Diverged);
        }
        let steps = history.steps - history.checks.last().map_or(0, |check| check.step);
        let to_beat = history
            .best
            .and_then(|best| history.checks[best].dev_perplexity);
        if to_beat.is_none() || dev_perplexity < to_beat {
            history.best = Some(history.checks.len());
            run.best_weights.clone_from(&run.weights);
        } else {
            history.plateaus += 1;
        }
        history.checks.push(Check {
            step: history.steps,
            epoch: self.epochs_at(history.steps),
            tokens: history.steps * plan.batch * plan.window,
            seconds: history.seconds,
            learning_rate,
            train_loss: std::mem::take(&mut history.loss_sum) / steps as f64,
            dev_perplexity,
        });
        let since_best = history.checks.len() - 1 - history.best?;
        (since_best >= plan.patience).then_some(Stop::NoGain)
    }

    fn dev_perplexity(&self, weights: &[f32]) -> f64 {
        let network = Network::new(
            self.plan.shape.clone(),
            self.plan.precision,
            weights.to_vec().into(),
        );
        let start = network.start();
        let songs: Vec<_> = self.dev.iter().map(|song| (&start, &song[..])).collect();
        let ln_probs = network.ln_probs(network.exact(), &songs).concat();
        (-ln_probs
            .iter()
            .map(|&ln_prob| f64::from(ln_prob))
            .sum::<f64>()
            / ln_probs.len() as f64)
            .exp()
    }

    fn status(&self, run: &Run, tokens_a_second: f64) -> String {
        let perplexity = run
            .history
            .checks
            .last()
            .and_then(|check| check.dev_perplexity);
        format!(
            "(epoch {:.1}, {} tokens/s{})",
            self.epochs_at(run.history.steps),
            HumanCount(tokens_a_second as u64),
            perplexity.map_or_default(|perplexity| format!(", dev perplexity {perplexity:.1}"))
        )
    }

    /// Fails if there are no weights worth keeping.
    fn notes(&self, run: &Run, stop: Stop) -> Result<Vec<String>> {
        let epoch = self.epochs_at(run.history.steps);
        let advice = format!("set learning-rate below {}", self.plan.learning_rate);
        let Some(best) = run.history.best.map(|best| &run.history.checks[best]) else {
            bail!(
                "training diverged at epoch {epoch:.2}, before there were weights to keep: {advice}"
            );
        };
        let ending = match stop {
            Stop::Finished => "trained to the end".into(),
            Stop::OutOfTime => format!("the time budget ran out at epoch {epoch:.2}"),
            Stop::NoGain => {
                format!("stopped at epoch {epoch:.2}, as dev perplexity no longer fell")
            }
            Stop::Diverged => format!("training diverged at epoch {epoch:.2} ({advice})"),
        };
        let quality = best
            .dev_perplexity
            .map_or("unchecked for want of dev songs".into(), |perplexity| {
                format!("with dev perplexity {perplexity:.2}")
            });
        Ok(vec![
            self.plan.to_string(),
            format!(
                "{ending}; kept the weights of epoch {:.2}, {quality}",
                best.epoch
            ),
        ])
    }
}
