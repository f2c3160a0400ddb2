//! Keeping the undo stacks right when undo has copied a mergeable child to a parent made anew.
//!
//! Older items of a stack speak of the original, and newer items and other peers of the copy. The
//! stacks file all remote changes under the first id, so that they shift the items of either.

use std::borrow::Cow;

use loro_common::ContainerID;
use rustc_hash::FxHashMap;

use crate::{event::Diff, mergeable_diff::Remap, undo::DiffBatch, ContainerDiff, DocDiff};

/// The first id of each mergeable child that is a copy.
pub(crate) struct Copies(FxHashMap<ContainerID, ContainerID>);

impl Copies {
    pub(crate) fn new(remap: &Remap) -> Self {
        let originals: FxHashMap<_, _> = remap
            .iter()
            .filter(|(original, _)| original.is_mergeable())
            .map(|(original, copy)| (copy, original))
            .collect();
        let first_ids = originals.iter().map(|(&copy, &(mut first))| {
            while let Some(&earlier) = originals.get(first) {
                first = earlier;
            }
            (copy.clone(), first.clone())
        });
        Self(first_ids.collect())
    }

    pub(crate) fn first_id<'a>(&'a self, id: &'a ContainerID) -> &'a ContainerID {
        self.0.get(id).unwrap_or(id)
    }

    /// `batch` as the stacks file it.
    pub(crate) fn under_first_ids<'a>(&self, batch: &'a DiffBatch) -> Cow<'a, DiffBatch> {
        let mut filed = Cow::Borrowed(batch);
        for (id, diff) in batch.iter() {
            if let Some(first) = self.0.get(id) {
                file(filed.to_mut(), first, diff);
            }
        }
        filed
    }

    /// What a stack has filed, for an item that may speak of any copy.
    pub(crate) fn under_every_id(&self, filed: &DiffBatch) -> DiffBatch {
        let mut batch = filed.clone();
        for (copy, first) in &self.0 {
            if let Some(diff) = filed.cid_to_events.get(first) {
                file(&mut batch, copy, diff);
            }
        }
        batch
    }
}

fn file(batch: &mut DiffBatch, id: &ContainerID, diff: &Diff) {
    if batch
        .cid_to_events
        .insert(id.clone(), diff.clone())
        .is_none()
    {
        batch.order.push(id.clone());
    }
}

/// The changes of `event`, but for late edits of hidden originals, which their copies do not get.
pub(crate) fn changes_to_follow<'a>(event: &'a DocDiff, remap: &Remap) -> Vec<&'a ContainerDiff> {
    let mut changes = event.changes();
    changes.retain(|change| !(change.path.is_empty() && remap.contains_key(&change.id)));
    changes
}
