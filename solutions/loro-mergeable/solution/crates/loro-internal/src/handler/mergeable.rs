//! Showing a mergeable child at a key of a map.

use loro_common::{ContainerID, ContainerType, InternalString, LoroError, LoroResult, LoroValue};

use super::{create_handler, BasicHandler, Handler, HandlerTrait, MapHandler, MaybeDetached};
use crate::{
    container::map::MapSet,
    op::RawOpContent,
    txn::{EventHint, Transaction},
};

impl Handler {
    pub(crate) fn is_mergeable(&self) -> bool {
        self.attached_handler()
            .is_some_and(|inner| inner.id.is_mergeable())
    }
}

impl MapHandler {
    /// Get the mergeable child of this kind at `key`, and make the key hold it if it does not.
    ///
    /// The same map, key and kind give the same container on every peer.
    pub fn ensure_mergeable(&self, key: &str, kind: ContainerType) -> LoroResult<Handler> {
        let map = self.attached_for_mergeable()?;
        // Keeps the key interned between the lookup and the op.
        let key = &InternalString::from(key);
        match self.get(key) {
            None | Some(LoroValue::Null) => self.show_mergeable(key, kind),
            Some(LoroValue::Container(id)) if id.is_mergeable() => {
                if id.container_type() == kind {
                    Ok(create_handler(map, id))
                } else {
                    self.show_mergeable(key, kind)
                }
            }
            Some(value) => Err(LoroError::ArgErr(
                format!("Expected a mergeable {kind} at key \"{key}\" but found {value:?}").into(),
            )),
        }
    }

    /// Make `key` hold the mergeable child of this kind, whatever it holds now.
    pub(crate) fn show_mergeable(&self, key: &str, kind: ContainerType) -> LoroResult<Handler> {
        let map = self.attached_for_mergeable()?;
        let child = map.with_txn(|txn| self.show_mergeable_with_txn(txn, key, kind))?;
        Ok(create_handler(map, child))
    }

    pub(super) fn show_mergeable_with_txn(
        &self,
        txn: &mut Transaction,
        key: &str,
        kind: ContainerType,
    ) -> LoroResult<ContainerID> {
        let map = self.attached_for_mergeable()?;
        let child = mergeable_child_id(&map.id, key, kind)?;
        let set = MapSet {
            key: key.into(),
            value: Some(LoroValue::Container(child.clone())),
        };
        let hint = EventHint::Map {
            key: set.key.clone(),
            value: set.value.clone(),
        };
        txn.apply_local_op(map.container_idx, RawOpContent::Map(set), hint, &map.doc)?;
        Ok(child)
    }

    fn attached_for_mergeable(&self) -> LoroResult<&BasicHandler> {
        match &self.inner {
            MaybeDetached::Attached(map) => Ok(map),
            MaybeDetached::Detached(_) => Err(LoroError::MisuseDetachedContainer {
                method: "ensure_mergeable",
            }),
        }
    }
}

pub(crate) fn mergeable_child_id(
    map: &ContainerID,
    key: &str,
    kind: ContainerType,
) -> LoroResult<ContainerID> {
    if matches!(kind, ContainerType::Unknown(_)) {
        return Err(LoroError::ArgErr(
            format!("A mergeable child cannot be of kind {kind}").into(),
        ));
    }
    map.mergeable_child(key, kind).ok_or_else(|| {
        LoroError::ArgErr("The keys that lead to this mergeable child are too long".into())
    })
}

/// Other peers would take a marker for a child, while this one took it for a string.
pub(super) fn ensure_not_mergeable_marker(value: &LoroValue) -> LoroResult<()> {
    match value.mergeable_marker_kind() {
        None => Ok(()),
        Some(_) => Err(LoroError::ArgErr(
            "This string is reserved for mergeable children. Use ensure_mergeable".into(),
        )),
    }
}
