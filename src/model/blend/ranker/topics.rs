//! Latent semantic analysis: a direction for each term, from the documents that hold it.

use rand::{RngExt, SeedableRng};

use super::knowledge::Term;
use crate::model::blend::items::Random;
use crate::model::lstm::simd::{add_scaled, dot, scale};

pub const DIMENSIONS: usize = 64;
pub type Vector = [f32; DIMENSIONS];

const ITERATIONS: usize = 4;

pub fn unit(mut vector: Vector) -> Vector {
    let length = dot(&vector, &vector).sqrt().max(1e-12);
    scale(&mut vector, length.recip());
    vector
}

/// Unit vectors from the leading singular vectors of the weighted document-term matrix,
/// found by subspace iteration.
pub fn directions(documents: &[Vec<Term>], weights: &[f32]) -> Vec<Vector> {
    let mut random = Random::seed_from_u64(1);
    let noise = |_| std::array::from_fn(|_| random.random_range(-1.0..1.0));
    let mut basis: Vec<Vector> = (0..weights.len()).map(noise).collect();
    for _ in 0..ITERATIONS {
        let mut next = vec![[0.0; DIMENSIONS]; weights.len()];
        for terms in documents {
            let terms = terms.iter().map(|&term| usize::from(term));
            let (mut document, mut square) = ([0.0; DIMENSIONS], 1e-6);
            for term in terms.clone() {
                add_scaled(&mut document, &basis[term], weights[term]);
                square += weights[term] * weights[term];
            }
            terms.for_each(|term| add_scaled(&mut next[term], &document, weights[term] / square));
        }
        basis = orthonormal(&next);
    }
    for vector in &mut basis {
        // The first direction is what all documents share.
        vector[0] = 0.0;
        *vector = unit(*vector);
    }
    basis
}

/// Gram-Schmidt on the columns. Those that add nothing become zero.
fn orthonormal(rows: &[Vector]) -> Vec<Vector> {
    let mut columns: Vec<Vec<f32>> = Vec::new();
    for dimension in 0..DIMENSIONS {
        let mut column: Vec<f32> = rows.iter().map(|row| row[dimension]).collect();
        let before = dot(&column, &column);
        for earlier in &columns {
            let shared = dot(&column, earlier);
            add_scaled(&mut column, earlier, -shared);
        }
        let after = dot(&column, &column);
        let factor = if after > 1e-9 * before {
            after.sqrt().recip()
        } else {
            0.0
        };
        scale(&mut column, factor);
        columns.push(column);
    }
    let row = |row| std::array::from_fn(|dimension| columns[dimension][row]);
    (0..rows.len()).map(row).collect()
}
