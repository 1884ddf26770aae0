//! Perplexity, fill-in-the-blank and next-line tasks, written once for any model.

use serde::{Deserialize, Serialize};

/// Flags of `kashi eval`, and keys of a recipe's `[[eval]]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {}
