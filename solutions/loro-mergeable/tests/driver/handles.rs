//! The steps that keep handles to containers, and use them once they may be hidden.

use loro::{ContainerTrait, ContainerType, Index, LoroError};

use crate::{
    children::{self, IS_MODEL},
    contents::{places, Place},
    edits::edit,
    replica::Replica,
    step::Words,
    world::{from_the_end, SKIPPED},
    Outcome,
};

/// Keeps handles to what is shown, deletes a container's key, and tells which handles are deleted.
pub fn hide(replica: &mut Replica, words: &mut Words) -> Outcome {
    let mut places = places(&replica.doc);
    for place in places
        .iter()
        .filter(|place| never_comes_back_by_a_move(place))
    {
        if replica
            .held
            .iter()
            .all(|held| held.id() != place.container.id())
        {
            replica.held.push(place.container.clone());
        }
    }
    places.retain(|place| matches!(place.path[..], [_, .., (_, Index::Key(_))]));
    let path = words.target().among(places).map(|place| place.path);
    let Some([.., (parent, _), (_, Index::Key(key))]) = path.as_deref() else {
        return Ok(SKIPPED.into());
    };
    replica.doc.get_map(parent.clone()).delete(key)?;
    Ok(format!(
        "{:?}",
        children::are_deleted(&replica.doc, &replica.held)
    ))
}

pub fn touch(replica: &Replica, number: usize) -> Outcome {
    let Some(container) = from_the_end(&replica.held, number) else {
        return Ok(SKIPPED.into());
    };
    let deleted = children::are_deleted(&replica.doc, &replica.held);
    let is_deleted = *from_the_end(&deleted, number).unwrap();
    let is_refused = (IS_MODEL && is_deleted)
        || match edit(container, 0) {
            Err(LoroError::ContainerDeleted { .. }) => true,
            other => other.map(|()| false)?,
        };
    let has_path = match IS_MODEL {
        true => !is_deleted,
        false => replica.doc.get_path_to_container(&container.id()).is_some(),
    };
    Ok(format!(
        "refused {is_refused}, has a path {has_path}, deleted {deleted:?}"
    ))
}

/// Unpatched Loro goes on calling a container deleted after a concurrent move brought it back.
fn never_comes_back_by_a_move(place: &Place) -> bool {
    let mut above = place
        .path
        .iter()
        .rev()
        .skip(1)
        .map(|(id, _)| id.container_type());
    above.all(|kind| matches!(kind, ContainerType::Map | ContainerType::List))
}
