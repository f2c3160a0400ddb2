//! Applying diffs that touch mergeable children.
//!
//! An ordinary child that a diff sets is made anew, and filled from the diff. A mergeable child
//! keeps its id and may still have content, so a diff can speak of it in two ways: see
//! [`ChildContent`].

use loro_common::{ContainerID, ContainerType, LoroResult, LoroValue};
use rustc_hash::FxHashMap;

use crate::{
    event::Diff,
    handler::{mergeable_child_id, Handler, ValueOrHandler},
    HandlerTrait, LoroDoc,
};

pub(crate) type Remap = FxHashMap<ContainerID, ContainerID>;

/// What a diff holds for a mergeable child that it shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChildContent {
    /// All its content, as in events. This is what users see, and it needs no shared history.
    Whole,
    /// Only what changed in it, as for a root container, and that for hidden children too.
    /// Undo and revert use this, so that they leave the edits of others in place.
    Changes,
}

/// Lets local ops edit hidden children while it lives.
pub(crate) struct HiddenChildEditor<'a>(&'a LoroDoc);

impl<'a> HiddenChildEditor<'a> {
    pub(crate) fn new(doc: &'a LoroDoc) -> Self {
        doc.state.lock().hidden_child_editors += 1;
        Self(doc)
    }
}

impl Drop for HiddenChildEditor<'_> {
    fn drop(&mut self) {
        self.0.state.lock().hidden_child_editors -= 1;
    }
}

impl LoroDoc {
    /// [`Handler::apply_diff`], but a mergeable child that the diff sets stays mergeable.
    pub(crate) fn apply_container_diff(
        &self,
        target: &Handler,
        mut diff: Diff,
        remap: &mut Remap,
        content: ChildContent,
    ) -> LoroResult<()> {
        if let (Handler::Map(map), Diff::Map(delta)) = (target, &mut diff) {
            let children: Vec<_> = delta
                .updated
                .iter()
                .filter_map(|(key, entry)| Some((key.clone(), mergeable_id(&entry.value)?)))
                .collect();
            for (key, old_id) in children {
                delta.updated.remove(&key);
                let child = map.show_mergeable(&key, old_id.container_type())?;
                match content {
                    ChildContent::Changes => {
                        self.follow_recreated_parent(old_id, remap)?;
                    }
                    ChildContent::Whole => {
                        if child.get_value() != child.c_type().default_value() {
                            child.clear()?;
                        }
                        if old_id != child.id() {
                            remap.insert(old_id, child.id());
                        }
                    }
                }
            }
        }
        target.apply_diff(diff, remap)
    }

    /// The container that stands for `id` now.
    ///
    /// Undoing the deletion of an ordinary map makes a new map, whose mergeable children have new
    /// ids. A diff of [`ChildContent::Changes`] lacks their content, so each is copied when it is
    /// first needed.
    pub(crate) fn follow_recreated_parent(
        &self,
        mut id: ContainerID,
        remap: &mut Remap,
    ) -> LoroResult<ContainerID> {
        while !remap.is_empty() {
            if let Some(new_id) = remap.get(&id) {
                id = new_id.clone();
                continue;
            }
            let Some(parent) = self.known_parent(&id) else {
                break;
            };
            let new_parent = self.follow_recreated_parent(parent.clone(), remap)?;
            if remap.contains_key(&id) {
                // It was copied with an ancestor.
                continue;
            }
            let Some(key) = id.mergeable_key().filter(|_| new_parent != parent) else {
                break;
            };
            let new_id = mergeable_child_id(&new_parent, &key, id.container_type())?;
            let new_idx = self.arena.register_container(&new_id);
            if !self.state.lock().can_be_shown(new_idx) {
                break;
            }
            remap.insert(id.clone(), new_id.clone());
            self.copy_content(&id, new_id, remap)?;
        }
        Ok(id)
    }

    /// Gives each map that was made anew since `earlier` the children that no diff spoke of.
    pub(crate) fn copy_hidden_children(
        &self,
        earlier: &Remap,
        remap: &mut Remap,
    ) -> LoroResult<()> {
        let is_anew = |remap: &Remap, id: &ContainerID| {
            id.container_type() == ContainerType::Map && remap.get(id) != earlier.get(id)
        };
        if !remap.keys().any(|id| is_anew(remap, id)) {
            return Ok(());
        }
        let _editor = HiddenChildEditor::new(self);
        let mut waiting: Vec<_> = self.state.lock().stored_mergeables().collect();
        // A copy may hold ordinary maps with hidden children of their own.
        loop {
            let ready: Vec<_>;
            (ready, waiting) = waiting
                .into_iter()
                .partition(|child| is_anew(remap, &child.mergeable_base().unwrap()));
            if ready.is_empty() {
                return Ok(());
            }
            for child in ready {
                self.follow_recreated_parent(child, remap)?;
            }
        }
    }

    fn known_parent(&self, id: &ContainerID) -> Option<ContainerID> {
        let parent = self.arena.try_get_parent(self.arena.id_to_idx(id)?)?;
        self.arena.idx_to_id(parent)
    }

    fn copy_content(
        &self,
        from: &ContainerID,
        to: ContainerID,
        remap: &mut Remap,
    ) -> LoroResult<()> {
        let idx = self.arena.register_container(from);
        let Some(content) = self.state.lock().content_as_diff(idx) else {
            return Ok(());
        };
        let target = Handler::new_attached(to, self.clone());
        self.apply_container_diff(&target, content, remap, ChildContent::Changes)?;

        // Mergeable children were copied as they were shown. Ordinary ones are still empty.
        let children = self.state.lock().child_containers(idx);
        for child in children {
            let child = self.arena.idx_to_id(child).unwrap();
            if let Some(copy) = remap.get(&child).filter(|_| !child.is_mergeable()).cloned() {
                if self.known_parent(&copy) == Some(target.id()) {
                    self.copy_content(&child, copy, remap)?;
                }
            }
        }
        Ok(())
    }
}

fn mergeable_id(value: &Option<ValueOrHandler>) -> Option<ContainerID> {
    let id = match value.as_ref()? {
        ValueOrHandler::Handler(handler) => handler.id(),
        ValueOrHandler::Value(LoroValue::Container(id)) => id.clone(),
        ValueOrHandler::Value(_) => return None,
    };
    id.is_mergeable().then_some(id)
}
