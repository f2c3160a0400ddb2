//! Holds the document's other views of itself against a walk from its roots.

use loro::{Container, ContainerTrait, Index, LoroDoc, LoroValue, ValueOrContainer};

use crate::{
    children::{self, IS_MODEL},
    contents::{is_mergeable, open, places, Place, ROOTS},
    Outcome,
};

/// Which of the containers are mergeable.
pub fn look(doc: &LoroDoc) -> Outcome {
    check_roots(doc)?;
    let mut kinds = String::new();
    for place in places(doc) {
        check_path(doc, &place)?;
        if let [.., (parent, _), (id, index)] = &place.path[..] {
            let parent = open(doc, parent);
            kinds.push(if is_mergeable(doc, &parent, id, index) {
                'm'
            } else {
                '-'
            });
            if children::steps_above_root(&place) + 1 < place.path.len() {
                check_values(&parent, index, &place.container)?;
            }
        }
    }
    Ok(kinds)
}

fn check_roots(doc: &LoroDoc) -> Outcome<()> {
    for value in [
        doc.get_value(),
        doc.get_deep_value(),
        doc.get_deep_value_with_id(),
    ] {
        let roots = value.into_map().unwrap();
        if let Some(name) = roots
            .keys()
            .find(|name| !IS_MODEL && !ROOTS.contains(&name.as_str()))
        {
            return Err(format!("the document has a root {name:?}").into());
        }
    }
    Ok(())
}

fn check_path(doc: &LoroDoc, place: &Place) -> Outcome<()> {
    let id = place.container.id();
    let mut path = place.path[children::steps_above_root(place)..].to_vec();
    path[0].1 = Index::Key(path[0].0.name().clone());
    let found = doc.get_path_to_container(&id);
    if found.as_ref() != Some(&path) {
        return Err(format!("get_path_to_container gives {found:?}, not {path:?}").into());
    }
    let indices: Vec<_> = path.into_iter().map(|(_, index)| index).collect();
    let found = doc.get_by_path(&indices);
    if found.as_ref().and_then(children::child_id) != Some(id) {
        return Err(format!("get_by_path gives {found:?} for {indices:?}").into());
    }
    Ok(())
}

fn check_values(parent: &Container, index: &Index, child: &Container) -> Outcome<()> {
    let (Container::Map(map), Index::Key(key)) = (parent, index) else {
        return Ok(());
    };
    let at_key = |value: LoroValue| value.into_map().unwrap().get(key.as_str()).cloned();
    let deep_value = match child {
        Container::Tree(tree) => tree.get_value_with_meta(),
        other => ValueOrContainer::Container(other.clone()).get_deep_value(),
    };
    let is_right = map.get(key).as_ref().and_then(children::child_id) == Some(child.id())
        && map
            .values()
            .any(|value| children::child_id(&value) == Some(child.id()))
        && at_key(map.get_value()) == Some(LoroValue::Container(child.id()))
        && at_key(map.get_deep_value()) == Some(deep_value);
    if !is_right {
        return Err(format!("get, values, get_value and get_deep_value differ at {key:?}").into());
    }
    Ok(())
}
