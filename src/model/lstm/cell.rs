//! The LSTM's equations for one token, after the matrix product, and their derivatives.

use super::simd::{sigmoid, tanh, vectorized};

#[inline(always)]
fn quarters(gates: &mut [f32], hidden: usize) -> [&mut [f32]; 4] {
    let (input, rest) = gates.split_at_mut(hidden);
    let (forget, rest) = rest.split_at_mut(hidden);
    let (fresh, output) = rest.split_at_mut(hidden);
    [input, forget, fresh, &mut output[..hidden]]
}

vectorized! {
    /// Turns the products in `gates` [4H] into the gates, and moves `state` [h, c] one step on.
    pub fn forward(gates: &mut [f32], bias: &[f32], state: &mut [f32]) {
        let hidden = state.len() / 2;
        for (gate, bias) in gates.iter_mut().zip(bias) {
            *gate += bias;
        }
        let [input, forget, fresh, output] = quarters(gates, hidden);
        for gates in [&mut *input, &mut *forget, &mut *output] {
            gates.iter_mut().for_each(|gate| *gate = sigmoid(*gate));
        }
        fresh.iter_mut().for_each(|gate| *gate = tanh(*gate));
        let (h, c) = state.split_at_mut(hidden);
        let gates = input.iter().zip(&*forget).zip(&*fresh).zip(&*output);
        for ((h, c), (((i, f), g), o)) in h.iter_mut().zip(c).zip(gates) {
            *c = f * *c + i * g;
            *h = o * tanh(*c);
        }
    }

    /// Turns `gates` into the gradient of their products, and moves `d_c` one step back.
    pub fn backward(gates: &mut [f32], c_before: &[f32], d_h: &[f32], d_c: &mut [f32]) {
        let [input, forget, fresh, output] = quarters(gates, d_c.len());
        let gates = input.iter_mut().zip(forget).zip(fresh).zip(output);
        let states = c_before.iter().zip(d_h).zip(d_c);
        for ((((input, forget), fresh), output), ((c_before, d_h), d_c)) in gates.zip(states) {
            let (i, f, g, o) = (*input, *forget, *fresh, *output);
            let squashed = tanh(f * c_before + i * g);
            let d_cell = *d_c + d_h * o * (1.0 - squashed * squashed);
            *input = d_cell * g * i * (1.0 - i);
            *forget = d_cell * c_before * f * (1.0 - f);
            *fresh = d_cell * i * (1.0 - g * g);
            *output = d_h * squashed * o * (1.0 - o);
            *d_c = d_cell * f;
        }
    }
}
