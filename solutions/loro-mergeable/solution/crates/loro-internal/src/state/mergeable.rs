//! What the state knows of mergeable children: which can come back, and their events.
//!
//! A mergeable child is *shown* while its key holds it, and *hidden* otherwise. Unlike a deleted
//! container, a hidden child can be shown again by any later op, so its content must be kept.

use loro_common::ContainerID;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ContainerState, DocState};
use crate::{
    container::idx::ContainerIdx,
    event::{Diff, DiffVariant, Index},
    handler::ValueOrHandler,
    ContainerDiff,
};

/// The diffs of a batch that have a path, by container.
pub(super) type ShownDiffs = FxHashMap<ContainerIdx, (DiffVariant, Vec<(ContainerID, Index)>)>;

/// The mergeable children that `diff` shows.
pub(super) fn children_shown_by(diff: &DiffVariant) -> impl Iterator<Item = ContainerIdx> + '_ {
    let entries = diff.as_external().and_then(Diff::as_map);
    entries
        .into_iter()
        .flat_map(|map| map.updated.values())
        .filter_map(|entry| match &entry.value {
            Some(ValueOrHandler::Handler(h)) if h.is_mergeable() => Some(h.container_idx()),
            _ => None,
        })
}

impl DocState {
    /// Whether `idx` is in the document, or would be if hidden children were shown.
    pub(crate) fn can_be_shown(&mut self, mut idx: ContainerIdx) -> bool {
        // Without a depth, an ancestor was dropped from a shallow snapshot.
        if self.arena.get_depth(idx).is_none() {
            return false;
        }
        loop {
            let id = self.arena.idx_to_id(idx).unwrap();
            let Some(parent) = self.arena.get_parent(idx) else {
                return id.is_root();
            };
            if !id.is_mergeable() && !self.holds_child(parent, &id) {
                return false;
            }
            idx = parent;
        }
    }

    /// Whether `idx` is a mergeable child, or is reachable from one.
    pub(crate) fn is_within_mergeable(&mut self, mut idx: ContainerIdx) -> bool {
        if !self.arena.has_mergeable() {
            return false;
        }
        loop {
            let id = self.arena.idx_to_id(idx).unwrap();
            if id.is_mergeable() {
                return true;
            }
            match self.arena.try_get_parent(idx) {
                Some(parent) if self.holds_child(parent, &id) => idx = parent,
                _ => return false,
            }
        }
    }

    /// Whether a local op may edit `idx`.
    #[inline]
    pub(crate) fn is_editable(&mut self, idx: ContainerIdx) -> bool {
        !self.is_deleted(idx) || (self.hidden_child_editors > 0 && self.can_be_shown(idx))
    }

    fn holds_child(&mut self, parent: ContainerIdx, child: &ContainerID) -> bool {
        self.store
            .get_container(parent)
            .is_some_and(|state| state.contains_child(child))
    }

    /// The diff that turns an empty container into `idx`.
    pub(crate) fn content_as_diff(&mut self, idx: ContainerIdx) -> Option<Diff> {
        let diff = self.store.get_container_mut(idx)?.to_diff(&self.doc);
        (!diff.is_empty()).then_some(diff)
    }

    /// The mergeable children that have a state. A parent that holds only hidden ones may have none.
    pub(crate) fn stored_mergeables(&mut self) -> impl Iterator<Item = ContainerID> + '_ {
        // A hidden child of a snapshot is not in the arena before this.
        self.store.load_all();
        let stored = self
            .arena
            .has_mergeable()
            .then(|| self.store.iter_all_container_ids());
        stored.into_iter().flatten().filter(|id| id.is_mergeable())
    }

    /// Adds to `alive` the hidden children of its maps, and all that they hold.
    ///
    /// Returns the *orphans*: the mergeable children of deleted maps, and all that those hold.
    pub(super) fn add_hidden_mergeables(
        &mut self,
        alive: &mut FxHashSet<ContainerID>,
    ) -> FxHashSet<ContainerID> {
        let mut orphans = FxHashSet::default();
        let mut to_visit = Vec::new();
        let mut waiting_for_base: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for id in self.stored_mergeables().filter(|id| !alive.contains(id)) {
            let base = id.mergeable_base().unwrap();
            if alive.contains(&base) {
                to_visit.push(id);
            } else {
                waiting_for_base.entry(base).or_default().push(id);
            }
        }
        while let Some(id) = to_visit.pop() {
            if alive.insert(id.clone()) {
                self.get_alive_children_of(&id, &mut to_visit);
                to_visit.extend(waiting_for_base.remove(&id).unwrap_or_default());
            }
        }

        to_visit.extend(waiting_for_base.into_values().flatten());
        while let Some(id) = to_visit.pop() {
            if orphans.insert(id.clone()) {
                self.get_alive_children_of(&id, &mut to_visit);
            }
        }
        orphans
    }

    /// Gives each child that `diffs` show its whole content, in place of what changed in it.
    ///
    /// A subscriber dropped the child when it was hidden, and takes a container that a map event
    /// sets for an empty one. The diffs that were replaced go to `withheld`. Returns the
    /// containers that were restated.
    pub(super) fn restate_shown_children(
        &mut self,
        diffs: &mut ShownDiffs,
        withheld: &mut FxHashMap<ContainerIdx, DiffVariant>,
    ) -> FxHashSet<ContainerIdx> {
        let mut restated = FxHashSet::default();
        let mut to_restate: Vec<_> = diffs
            .values()
            .flat_map(|(diff, _)| children_shown_by(diff))
            .collect();
        while let Some(idx) = to_restate.pop() {
            if !restated.insert(idx) {
                continue;
            }
            let known_path = diffs.remove(&idx).map(|(change, path)| {
                withheld.insert(idx, change);
                path
            });
            let Some(content) = self.content_as_diff(idx) else {
                continue;
            };
            // A tree lists the metadata of its deleted nodes among its children.
            let Some(path) = known_path.or_else(|| self.get_path(idx)) else {
                continue;
            };
            diffs.insert(idx, (content.into(), path));
            to_restate.extend(self.child_containers(idx));
        }
        restated
    }

    pub(crate) fn child_containers(&mut self, idx: ContainerIdx) -> Vec<ContainerIdx> {
        let children = self
            .store
            .get_container(idx)
            .map(|state| state.get_child_containers());
        children
            .iter()
            .flatten()
            .map(|id| self.arena.register_container(id))
            .collect()
    }

    /// The withheld diffs, each with the depth of its container.
    pub(super) fn withheld_events(
        &self,
        withheld: FxHashMap<ContainerIdx, DiffVariant>,
    ) -> Vec<(usize, ContainerDiff)> {
        withheld
            .into_iter()
            .filter_map(|(idx, diff)| {
                let depth = self.arena.get_depth(idx)?.get() as usize;
                let id = self.arena.idx_to_id(idx).unwrap();
                let diff = ContainerDiff {
                    is_unknown: id.is_unknown(),
                    id,
                    idx,
                    diff: diff.into_external().unwrap(),
                    path: Vec::new(),
                };
                Some((depth, diff))
            })
            .collect()
    }
}
