//! Mergeable children as the submission has them. `model.rs` has the same functions.

use loro::{
    Container, ContainerID, ContainerTrait, ContainerType, LoroDoc, LoroMap, LoroResult,
    ValueOrContainer,
};

use crate::{contents::Place, plan::Plan};

pub const IS_MODEL: bool = false;

pub fn start_history(_: Plan) {}

pub fn ensure(_: &LoroDoc, map: &LoroMap, key: &str, kind: ContainerType) -> LoroResult<Container> {
    Ok(match kind {
        ContainerType::Map => map.ensure_mergeable_map(key)?.to_container(),
        ContainerType::List => map.ensure_mergeable_list(key)?.to_container(),
        ContainerType::MovableList => map.ensure_mergeable_movable_list(key)?.to_container(),
        ContainerType::Text => map.ensure_mergeable_text(key)?.to_container(),
        ContainerType::Tree => map.ensure_mergeable_tree(key)?.to_container(),
        ContainerType::Counter => map.ensure_mergeable_counter(key)?.to_container(),
        ContainerType::Unknown(_) => unreachable!(),
    })
}

pub fn child_id(value: &ValueOrContainer) -> Option<ContainerID> {
    value.as_container().map(Container::id)
}

/// Asking again for a mergeable child changes nothing, and an ordinary one is refused.
pub fn is_mergeable(doc: &LoroDoc, map: &LoroMap, key: &str, child: &ContainerID) -> bool {
    ensure(doc, map, key, child.container_type()).is_ok_and(|again| again.id() == *child)
}

/// How many steps of its path lie above what the document takes for its root.
pub fn steps_above_root(_: &Place) -> usize {
    0
}

pub fn are_deleted(_: &LoroDoc, containers: &[Container]) -> Vec<bool> {
    containers.iter().map(Container::is_deleted).collect()
}

/// Only the model can read a hidden child without showing it.
pub fn describe_children(_: &LoroDoc) -> String {
    String::new()
}
