//! `kashi status`.

use anyhow::Result;

use super::Context;
use crate::pipeline::models;

/// Show what is stored, what was left out and why, and which models are stale
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi status
  kashi status --format json")]
pub struct Command {}

const CORPUS: &str = "
    select 'corpus' as part, 'stored' as name, count(*) as songs, null as state from songs
    union all select * from (select 'source', source, songs, null from sources order by source)
    union all select * from (select 'excluded', excluded, count(*), null from songs where excluded is not null group by 2 order by 3 desc, 2)
    union all select * from (select 'language', language, count(*), null from songs where excluded is null group by 2 order by 3 desc, 2)
    union all select * from (select 'split', split, count(*), null from songs where excluded is null group by 2 order by 3 desc, 2)";

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        let mut table = store.query(CORPUS, [])?;
        for model in store.models()? {
            let state = if models::is_current(&store, &model) {
                "current"
            } else {
                "stale"
            };
            let sql = "select kind, name, train_songs, ? from models where model_id = ?";
            table.rows.extend(store.query(sql, (state, model.id))?.rows);
        }
        context.print(&table)
    }
}
