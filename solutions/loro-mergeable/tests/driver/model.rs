//! The truth: on the unpatched crate, each child is a root container, and its key holds that root's
//! id as a string. The last writer wins the key, as with any value.

use std::{cell::RefCell, collections::HashMap};

use loro::{
    Container, ContainerID, ContainerTrait, ContainerType, LoroDoc, LoroError, LoroMap, LoroResult,
    LoroValue, ValueOrContainer,
};

use crate::contents::{places, Place};

pub const IS_MODEL: bool = true;

thread_local! {
    static NUMBERS: RefCell<HashMap<(ContainerID, String), usize>> = RefCell::default();
}

pub fn ensure(
    doc: &LoroDoc,
    map: &LoroMap,
    key: &str,
    kind: ContainerType,
) -> LoroResult<Container> {
    let held = map.get(key);
    let shown = match &held {
        None | Some(ValueOrContainer::Value(LoroValue::Null)) => None,
        Some(value) => Some(marked(value).ok_or(LoroError::ArgErr("the key is taken".into()))?),
    };
    let id = shown
        .filter(|id| id.container_type() == kind)
        .unwrap_or_else(|| {
            let number = NUMBERS.with_borrow_mut(|numbers| {
                let next = numbers.len();
                *numbers.entry((map.id(), key.into())).or_insert(next)
            });
            ContainerID::new_root(&format!("child-{number}-{kind}"), kind)
        });
    map.insert(key, id.to_string())?;
    Ok(doc.get_container(id).unwrap())
}

pub fn child_id(value: &ValueOrContainer) -> Option<ContainerID> {
    marked(value).or_else(|| value.as_container().map(Container::id))
}

pub fn is_mergeable(_: &LoroDoc, _: &LoroMap, _: &str, child: &ContainerID) -> bool {
    child.is_root()
}

pub fn steps_above_root(place: &Place) -> usize {
    place.path.iter().rposition(|(id, _)| id.is_root()).unwrap()
}

pub fn are_deleted(doc: &LoroDoc, containers: &[Container]) -> Vec<bool> {
    let shown: Vec<_> = places(doc)
        .iter()
        .map(|place| place.container.id())
        .collect();
    containers
        .iter()
        .map(|container| !shown.contains(&container.id()))
        .collect()
}

/// Histories write no other strings.
fn marked(value: &ValueOrContainer) -> Option<ContainerID> {
    value.as_value()?.as_string()?.as_str().try_into().ok()
}
