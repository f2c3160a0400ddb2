//! The truth: on the unpatched crate, each child is a root container, and its key holds that root's
//! id as a string. The last writer wins the key, as with any value.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use loro::{
    Container, ContainerID, ContainerTrait, ContainerType, LoroDoc, LoroError, LoroMap, LoroResult,
    LoroValue, ValueOrContainer,
};

use crate::{
    contents::{places, Contents, Place},
    plan::Plan,
    tags::tag,
};

pub const IS_MODEL: bool = true;

thread_local! {
    static NUMBERS: RefCell<HashMap<(String, String), usize>> = RefCell::default();
    static CHILDREN: RefCell<Vec<ContainerID>> = RefCell::default();
    static WRITES: Cell<Option<u64>> = Cell::default();
}

/// Unpatched Loro confuses two ops that write equal values to a key, so the model numbers its
/// writes. But not for undo and revert, to which showing the same child again is no change.
pub fn start_history(plan: Plan) {
    CHILDREN.take();
    WRITES.set((!plan.goes_back).then_some(0));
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
    if let Some(id) = shown.filter(|id| id.container_type() == kind) {
        return Ok(doc.get_container(id).unwrap());
    }
    let parent = tag(map).map_or_else(|| map.id().to_string(), |tag| format!("{tag:?}"));
    let number = NUMBERS.with_borrow_mut(|numbers| {
        let next = numbers.len();
        *numbers.entry((parent, key.into())).or_insert(next)
    });
    let id = ContainerID::new_root(&format!("child-{number}-{kind}"), kind);
    if !CHILDREN.with_borrow(|children| children.contains(&id)) {
        CHILDREN.with_borrow_mut(|children| children.push(id.clone()));
    }
    WRITES.set(WRITES.get().map(|writes| writes + 1));
    map.insert(key, format!("{id} {}", WRITES.get().unwrap_or(0)))?;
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

/// What every child holds, hidden ones too, so that the model can be held to its own past.
pub fn describe_children(doc: &LoroDoc) -> String {
    let mut ids = CHILDREN.with_borrow(Clone::clone);
    let roots = doc.get_value().into_map().unwrap();
    ids.retain(|id| roots.contains_key(id.name().as_str()));
    let contents = Contents::read(doc, ids.iter().cloned());
    let described = ids.iter().map(|id| (id, contents.describe(id)));
    described
        .filter(|(id, held)| *held != Contents::default().describe(id))
        .map(|(id, held)| format!("{}:{held} ", id.name()))
        .collect()
}

/// Histories write no other strings.
fn marked(value: &ValueOrContainer) -> Option<ContainerID> {
    let (id, _) = value.as_value()?.as_string()?.split_once(' ')?;
    id.try_into().ok()
}
