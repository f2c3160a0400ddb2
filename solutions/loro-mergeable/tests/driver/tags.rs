//! Tells which map is which, though undo or revert made it anew under another id.
//!
//! Each ordinary map gets a number of its own as an entry, which is made anew with it.

use loro::{ContainerTrait, LoroDoc, LoroMap, LoroResult, LoroValue};

use crate::contents::{is_mergeable, open, places};

/// No history can name it, since a key's word is never this character.
const TAG_KEY: &str = "\u{fffd}";

/// Tags the ordinary map that the last step made, if it made one.
pub fn tag_new_map(doc: &LoroDoc, number: u64) -> LoroResult<()> {
    for place in places(doc) {
        let (Some(map), [.., (parent, _), (id, index)]) = (place.container.as_map(), &*place.path)
        else {
            continue;
        };
        if tag(map).is_none() && !is_mergeable(doc, &open(doc, parent), id, index) {
            return map.insert(TAG_KEY, number as i64);
        }
    }
    Ok(())
}

pub fn tag(map: &LoroMap) -> Option<LoroValue> {
    map.get(TAG_KEY)?.into_value().ok()
}

/// The nearest tag at or above a shown map, with the keys from there. Without a tag, its id.
pub fn identity(doc: &LoroDoc, map: &LoroMap) -> String {
    let mut keys = Vec::new();
    let path = doc.get_path_to_container(&map.id()).unwrap_or_default();
    for (id, index) in path.iter().rev() {
        match open(doc, id).as_map().and_then(tag) {
            Some(tag) => return format!("{tag:?} {keys:?}"),
            None => keys.push(index.to_string()),
        }
    }
    map.id().to_string()
}
