//! What no command shows: the products and the gradient.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::batches::Epoch;
use super::learner::{Gradient, Learner};
use super::plan::Plan;
use super::product::{Matrix, Packed, Precision};
use super::sampler::Sampler;
use super::simd::{add_scaled, dot, exp};
use super::{Preset, Settings, SoftmaxKind, Unit};
use crate::model::WordId;

const WORDS: usize = 600;

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn noise(count: usize, random: &mut Xoshiro256PlusPlus) -> Vec<f32> {
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

#[test]
fn exp_is_right_to_five_digits() {
    for step in -6000..=6000 {
        let x = step as f32 / 100.0;
        assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
    }
}

#[test]
fn products_of_any_shape_match_the_definition() {
    let random = &mut random(1);
    let at = |matrix: Matrix, row: usize, column: usize| match matrix.transposed {
        true => matrix.values[column * matrix.width + row],
        false => matrix.values[row * matrix.width + column],
    };
    for case in 0..160 {
        let [rows, inner, columns] = [100, 70, 70].map(|most| random.random_range(1..most));
        // Small whole numbers are exact in bf16, so both kernels must be exactly right.
        let mut whole = |count| -> Vec<f32> {
            (0..count)
                .map(|_| random.random_range(-9..10) as f32)
                .collect()
        };
        let (left, right, before) = (
            whole(rows * inner),
            whole(inner * columns),
            whole(rows * columns),
        );
        let left = [Matrix::new(&left, inner), Matrix::transposed(&left, rows)][case % 2];
        let right = [
            Matrix::new(&right, columns),
            Matrix::transposed(&right, inner),
        ][case / 2 % 2];
        let packed = Packed::new([Precision::F32, Precision::Auto][case / 4 % 2], right);
        let (mut replaced, mut added) = (before.clone(), before.clone());
        packed.multiply(left, &mut replaced);
        packed.multiply_add(left, &mut added);
        for place in 0..before.len() {
            let terms =
                (0..inner).map(|k| at(left, place / columns, k) * at(right, k, place % columns));
            let product: f32 = terms.sum();
            assert_eq!(
                (replaced[place], added[place]),
                (product, before[place] + product),
                "case {case}"
            );
        }
    }
}

#[test]
fn a_sample_stands_for_the_whole_vocabulary() {
    let counts: Vec<f32> = (1..=5000).map(|rank| 1e6 / rank as f32).collect();
    let (sampler, random) = (Sampler::new(&counts, 500), &mut random(2));
    let estimate = |set: Vec<WordId>| {
        set.iter()
            .map(|&id| sampler.boosts[id as usize].exp())
            .sum::<f32>()
    };
    let mean = (0..100)
        .map(|_| estimate(sampler.draw(|| random.random())))
        .sum::<f32>()
        / 100.0;
    assert!((mean / 5000.0 - 1.0).abs() < 0.02, "{mean}");
    assert_eq!(sampler.spread().len(), 500);
    assert!((estimate(sampler.spread()) / 5000.0 - 1.0).abs() < 0.02);
}

/// Compares each tensor's gradient with central differences along itself and along a random
/// direction. The window has two unequal groups of streams, two bands and several blocks of
/// softmax tiles, carried states, and units that end inside it.
fn check_gradient(settings: Settings) {
    let settings = Settings {
        layers: Some(vec![7, 5]),
        batch: Some(19),
        window: Some(15),
        precision: Precision::F32,
        ..settings
    };
    let plan = Plan::new(&settings, WORDS, 1000).unwrap();
    let (shape, setup) = (&plan.shape, &mut random(3));
    let song = |_| {
        let mut events: Vec<WordId> = (0..9)
            .map(|_| setup.random_range(2..WORDS as WordId))
            .collect();
        (events[4], events[8]) = (shape.events.end(0, Some(0)), shape.events.end(0, None));
        events
    };
    let songs: Vec<_> = (0..40).map(song).collect();
    let window = Epoch::new(shape.events, &songs, setup).window(plan.batch, 17, 0..plan.window);
    let weights = noise(shape.weight_count(), setup);
    let states = noise(plan.batch * shape.state_size(), setup);
    let counts: Vec<f32> = (1..=shape.events.count())
        .map(|rank| 1e4 / rank as f32)
        .collect();
    let mut learner = Learner::new(&plan, &counts);
    let mut learn = |weights: &[f32]| {
        let mut gradient = Gradient::zero(shape);
        let loss = learner.learn(
            weights,
            &window,
            &mut states.clone(),
            &mut random(4),
            &mut gradient,
        );
        (loss, gradient)
    };

    let gradient = learn(&weights).1;
    for (event, &touched) in (0..).zip(&gradient.touched) {
        assert!(
            touched
                || gradient.values[shape.vector(event)]
                    .iter()
                    .all(|&slope| slope == 0.0)
        );
    }
    let layers = shape
        .layers()
        .into_iter()
        .flat_map(|layer| [layer.matrix, layer.bias]);
    for tensor in layers.chain([shape.embedding(), shape.output_bias()]) {
        let slopes = &gradient.values[tensor.clone()];
        let norm = dot(slopes, slopes).sqrt();
        assert!(norm > 1e-3, "{tensor:?} has no gradient");
        let steepest = slopes.iter().map(|slope| slope / norm).collect();
        for direction in [steepest, noise(tensor.len(), setup)] {
            const STEP: f32 = 0.02;
            let [ahead, behind] = [STEP, -STEP].map(|step| {
                let mut moved = weights.clone();
                add_scaled(&mut moved[tensor.clone()], &direction, step);
                learn(&moved).0
            });
            let (measured, derived) = ((ahead - behind) / (2.0 * STEP), dot(slopes, &direction));
            assert!(
                (measured - derived).abs() < 0.005 * norm,
                "{tensor:?}: {measured} against {derived}"
            );
        }
    }
}

#[test]
fn gradient_under_every_dropout_and_the_sampled_softmax() {
    check_gradient(Settings {
        samples: Some(300),
        dropout: Some(0.3),
        embedding_dropout: Some(0.2),
        weight_drop: Some(0.3),
        ..Settings::default()
    });
}

#[test]
fn gradient_of_single_lines_under_plain_dropout_and_the_full_softmax() {
    check_gradient(Settings {
        preset: Preset::Kucharski,
        unit: Unit::Line,
        softmax: Some(SoftmaxKind::Full),
        ..Settings::default()
    });
}
