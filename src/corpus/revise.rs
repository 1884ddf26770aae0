//! Removals and corrections, applied by taking stored raw songs in again.

use anyhow::{Result, ensure};

use super::{Changes, Refresh, ingest};
use crate::source::Found;
use crate::store::{Correction, Source, Store, Target};
use crate::text::Analyser;

/// Records a correction and applies it. Returns its number and how many songs it matched.
pub fn correct(store: &Store, correction: &Correction) -> Result<(i64, usize)> {
    store.write(|| {
        let id = store.add_correction(correction)?;
        if correction.removed {
            forget_replies(store, &correction.target)?;
        }
        let songs = revise(store, &correction.target)?;
        ensure!(songs > 0, "no stored song matches; the `songs` view has each song's artist and source, as they must be spelt");
        Ok((id, songs))
    })
}

/// Forgets a correction. Removed songs come back when their source is next read.
pub fn undo(store: &Store, id: i64) -> Result<()> {
    store.write(|| {
        store.drop_correction(id)?;
        revise(store, &Target::default())?;
        store.unsign_sources()
    })
}

/// Removes a source with its songs. Its cached replies stay, in case it is wanted again.
pub fn drop_source(store: &Store, source: &Source) -> Result<Changes> {
    let refresh = Refresh {
        source: &source.name,
        from_recipe: source.from_recipe,
        prune: true,
    };
    ingest(store, &Analyser::new(Default::default())?, &refresh, |_| {
        Ok(())
    })
}

/// Cached replies hold lyrics too.
fn forget_replies(store: &Store, target: &Target) -> Result<()> {
    if let (Some(source), None) = (&target.source, &target.key) {
        return store.forget_scraped(source, None);
    }
    for source in store.sources()? {
        for (_, key) in store.targeted_songs(source.id, target)? {
            store.forget_scraped(&source.name, Some(&key))?;
        }
    }
    Ok(())
}

fn revise(store: &Store, target: &Target) -> Result<usize> {
    let mut matched = 0;
    for source in store.sources()? {
        let songs = store.targeted_songs(source.id, target)?;
        if songs.is_empty() {
            continue;
        }
        matched += songs.len();
        let refresh = Refresh {
            source: &source.name,
            from_recipe: source.from_recipe,
            prune: false,
        };
        ingest(
            store,
            &Analyser::new(source.analysis.clone())?,
            &refresh,
            |found| {
                songs
                    .iter()
                    .try_for_each(|(id, _)| found(Found::Song(store.raw_song(*id)?.into())))
            },
        )?;
    }
    Ok(matched)
}
