//! What no command shows: the products, the gradient, and the quick predictor's rare words.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::batches::Epoch;
use super::learner::{Gradient, Learner};
use super::network::Network;
use super::plan::Plan;
use super::predictor::{Input, Predictor};
use super::product::{Format, Matrix, Packed, Precision};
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

/// Lines of numbers that narrowing keeps exactly: whole steps down from a greatest magnitude,
/// which each line has, and whose step is a power of two.
fn levels(lines: usize, length: usize, most: f32, random: &mut Xoshiro256PlusPlus) -> Vec<f32> {
    let line = |_| {
        let step = [0.5, 1.0, 4.0][random.random_range(0..3)];
        let level = |_| step * (most - random.random_range(0..=(2.0 * most) as u32) as f32);
        let mut line: Vec<f32> = (0..length).map(level).collect();
        line[random.random_range(0..length)] = -step * most;
        line
    };
    (0..lines).flat_map(line).collect()
}

fn transposed(values: &[f32], width: usize) -> Vec<f32> {
    let column = |first| values[first..].iter().step_by(width).copied();
    (0..width).flat_map(column).collect()
}

#[test]
fn products_of_any_shape_match_the_definition() {
    let random = &mut random(1);
    let formats = [
        (Format::F32, 127.0, 127.0),
        (Format::Bf16, 127.0, 127.0),
        (Format::Int16, 127.0, 127.0),
        (Format::Int(8), 127.0, 127.0),
        (Format::Int(7), 63.0, 63.0),
        (Format::Int(4), 127.0, 7.5),
        (Format::Int(2), 127.0, 1.5),
    ];
    for case in 0..280 {
        let (format, left_most, right_most) = formats[case % 7];
        if !format.runs_here() {
            continue;
        }
        let [rows, inner, columns] = match case {
            // So few rows and so many columns that the cores share the columns.
            ..7 => [3, 130, 13_000],
            _ => [100, 70, 100].map(|most| random.random_range(1..most)),
        };
        let (left, right) = (
            levels(rows, inner, left_most, random),
            levels(columns, inner, right_most, random),
        );
        let (left_turned, right_turned) = (transposed(&left, inner), transposed(&right, inner));
        let packed = Packed::new(
            format,
            [
                Matrix::new(&right_turned, columns),
                Matrix::transposed(&right, inner),
            ][case / 2 % 2],
        );
        let factor = [
            Matrix::new(&left, inner),
            Matrix::transposed(&left_turned, rows),
        ][case % 2];
        let before = levels(rows, columns, 9.0, random);
        let (mut replaced, mut added) = (before.clone(), before.clone());
        packed.multiply(factor, &mut replaced);
        packed.multiply_add(factor, &mut added);
        let pairs = left
            .chunks(inner)
            .flat_map(|row| right.chunks(inner).map(move |column| (row, column)));
        for (place, (row, column)) in pairs.enumerate() {
            // Only these levels depend on a line's length, and so cannot be met exactly.
            let slack = match format {
                Format::Int16 => 1e-4 * (dot(row, row) * dot(column, column)).sqrt(),
                _ => 0.0,
            };
            assert!(
                (replaced[place] - dot(row, column)).abs() <= slack,
                "case {case}"
            );
            assert_eq!(added[place], before[place] + replaced[place], "case {case}");
        }
    }
}

#[test]
fn the_deepest_products_of_the_greatest_numbers_do_not_overflow() {
    let depth = 65_536;
    let formats = [8, 7, 4, 2].map(Format::Int);
    for format in formats.into_iter().chain([Format::Int16]) {
        for value in [1e20, -1e20].into_iter().filter(|_| format.runs_here()) {
            let mut out = [0.0; 5];
            Packed::new(format, Matrix::new(&vec![1e-20; depth], 1))
                .multiply(Matrix::new(&vec![value; 5 * depth], depth), &mut out);
            let truth = depth as f32 * value.signum();
            assert!(out.iter().all(|sum| (sum / truth - 1.0).abs() < 1e-3));
        }
    }
}

#[test]
fn integers_keep_zeros_and_pass_on_what_is_not_a_number() {
    for format in [
        Precision::Auto.of_training(),
        Precision::Int16.of_training(),
    ] {
        let packed = Packed::new(format, Matrix::new(&[0.0, 1.0, 0.0, 0.0], 2));
        let mut out = [9.0; 6];
        packed.multiply(
            Matrix::new(&[0.0, 0.0, 0.0, 5.0, f32::NAN, 1.0], 2),
            &mut out,
        );
        assert_eq!(out[..4], [0.0; 4]);
        assert!(out[5].is_nan());
    }
}

#[test]
fn dithered_bytes_keep_the_sum_of_many_small_values() {
    let format = Precision::Auto.of_training();
    let ones = Packed::new(format, Matrix::new(&[1.0; 256], 1));
    let sum = |seed| {
        // Rounding alone would leave only the first.
        let (mut row, mut sum) = ([0.002; 256], [0.0]);
        row[0] = 1.0;
        format.dither(&mut row, seed);
        ones.multiply(Matrix::new(&row, 256), &mut sum);
        sum[0]
    };
    let mean = (0..100).map(sum).sum::<f32>() / 100.0;
    assert!((mean - 1.51).abs() < 0.02, "{mean}");
}

#[test]
fn the_quick_predictor_is_near_the_exact_one_for_words_of_every_rank() {
    let settings = Settings {
        layers: Some(vec![48, 64]),
        ..Settings::default()
    };
    let shape = Plan::new(&settings, 7000, 1000).unwrap().shape;
    let mut weights = noise(shape.weight_count(), &mut random(5));
    super::simd::scale(&mut weights, 0.4);
    for (rank, bias) in weights[shape.output_bias()].iter_mut().enumerate() {
        *bias = -(rank as f32 + 1.0).ln();
    }
    weights[shape.output_bias().start + 1] = -10_000.0;
    let network = |precision| Network::new(shape.clone(), precision, weights.clone().into());
    let exact = Predictor::new(network(Precision::F32).into());
    let quick = Predictor::new(network(Precision::Auto).in_integers().into());
    let (mut alone, mut batch, mut truth) =
        ([quick.start()], vec![quick.start(); 13], [exact.start()]);
    for word in 10..30 {
        let [probs, batched, truths] = [
            (&quick, &mut alone[..]),
            (&quick, &mut batch),
            (&exact, &mut truth),
        ]
        .map(|(predictor, states)| {
            predictor.advance(states, &vec![Input::Word(word); states.len()]);
            predictor.predict(states).remove(0).probs
        });
        assert!(probs == batched);
        assert!((probs.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        for (words, most_apart) in [(0..1024, 0.015), (1024..4096, 0.04), (4096..7000, 0.12)] {
            let (probs, truths) = (&probs[words.clone()], &truths[words]);
            let mass: f32 = truths.iter().sum();
            let apart: f32 = probs
                .iter()
                .zip(truths)
                .map(|(a, b)| (a - b).abs() / 2.0)
                .sum();
            assert!(apart < most_apart * mass, "{apart} of {mass}");
            assert!((probs.iter().sum::<f32>() / mass - 1.0).abs() < 0.04);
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
/// direction, and with that from narrow numbers. The window has two unequal groups of streams, two bands and several blocks of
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
    let learn_by = |plan: &Plan, weights: &[f32]| {
        let mut gradient = Gradient::zero(shape);
        let loss = Learner::new(plan, &counts).learn(
            weights,
            &window,
            &mut states.clone(),
            &mut random(4),
            &mut gradient,
        );
        (loss, gradient)
    };

    let learn = |weights: &[f32]| learn_by(&plan, weights);
    let gradient = learn(&weights).1;
    let rounded = [(Precision::Auto, 0.08), (Precision::Int16, 0.001)].map(|(precision, most)| {
        let narrow = Plan {
            precision,
            ..Plan::new(&settings, WORDS, 1000).unwrap()
        };
        (learn_by(&narrow, &weights).1, most)
    });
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
        for (rounded, most) in &rounded {
            let mut errors = rounded.values[tensor.clone()].to_vec();
            add_scaled(&mut errors, slopes, -1.0);
            assert!(dot(&errors, &errors).sqrt() < most * norm, "{tensor:?}");
        }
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
