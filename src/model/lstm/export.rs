//! Weights under the names and shapes that PyTorch's `nn.Embedding`, `nn.LSTM` and `nn.Linear` load.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use super::Lstm;
use crate::model::WordId;
use crate::model::vocabulary::LINE_START;

pub fn write_safetensors(lstm: &Lstm, path: &Path) -> Result<()> {
    let (shape, weights) = (&lstm.network.shape, &*lstm.network.weights);
    let events = shape.events;
    let mut tensors = vec![
        (
            "embedding.weight".to_owned(),
            vec![events.count(), shape.width()],
            weights[shape.embedding()].to_vec(),
        ),
        (
            "decoder.bias".to_owned(),
            vec![events.count()],
            weights[shape.output_bias()].to_vec(),
        ),
    ];
    for (index, layer) in shape.layers().into_iter().enumerate() {
        let gates = 4 * layer.hidden;
        let rows = weights[layer.matrix.clone()].chunks(layer.joined());
        let (input, recurrent): (Vec<_>, Vec<_>) =
            rows.map(|row| row.split_at(layer.input)).unzip();
        let name = |part| format!("layers.{index}.{part}_l0");
        tensors.extend([
            (name("weight_ih"), vec![gates, layer.input], input.concat()),
            (
                name("weight_hh"),
                vec![gates, layer.hidden],
                recurrent.concat(),
            ),
            (name("bias_ih"), vec![gates], weights[layer.bias].to_vec()),
            (name("bias_hh"), vec![gates], vec![0.0; gates]),
        ]);
    }

    let words = (0..events.words as WordId).map(|id| lstm.vocabulary.label(id));
    let labels: Vec<String> = words
        .chain(["</stanza>".into(), "</song>".into()])
        .collect();
    let description = json!({
        "layers": shape.layers,
        "unit": events.unit,
        "start": LINE_START,
        "ends": events.ends(),
        "labels": labels,
    });
    // One key, since the order of several would change from run to run.
    let metadata = HashMap::from([("kashi".to_owned(), description.to_string())]);
    let views = tensors.iter().map(|(name, shape, values)| {
        Ok((
            name,
            TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values))?,
        ))
    });
    safetensors::serialize_to_file(views.collect::<Result<Vec<_>>>()?, Some(metadata), path)
        .with_context(|| format!("cannot write {}", path.display()))
}
