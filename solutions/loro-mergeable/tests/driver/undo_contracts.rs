//! What undo and revert do where the model has no answer. Each panics if it does not hold.

use loro::{ExportMode, LoroDoc, LoroMap, LoroText, ToJson, UndoManager};
use serde_json::json;

use crate::parents::{ParentPlace, PARENT_PLACES};

pub fn run(name: &str, key: &str) {
    let contract = match name {
        "excluded-origin" => excluded_origin,
        "undo-group" => undo_group,
        "undo-among-peers" => undo_among_peers,
        "recreated-parent" => recreated_parent,
        "recreated-hidden" => recreated_hidden,
        "recreated-untouched" => recreated_untouched,
        "recreated-late-edit" => recreated_late_edit,
        "recreated-shared" => recreated_shared,
        _ => panic!("no contract {name}"),
    };
    for place in PARENT_PLACES {
        eprintln!("with the parent in a {place:?}");
        let doc = LoroDoc::new();
        let parent = place.new_parent(&doc);
        type_into(&parent, key, "old");
        doc.commit();
        contract(&doc, place, key);
    }
}

fn excluded_origin(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let (parent, mut undo) = (place.parent(doc), UndoManager::new(doc));
    undo.add_exclude_origin_prefix("sys");
    type_into(&parent, key, "mine ");
    doc.commit();
    type_into(&parent, key, "kept ");
    parent.delete(key).unwrap();
    doc.set_next_commit_origin("sys");
    doc.commit();
    let child = text(&parent, key);
    doc.set_next_commit_origin("sys");
    doc.commit();
    undo.undo().unwrap();
    assert_eq!(child.to_string(), "kept old");
}

/// Another replica's edit of a container ends a group that edited it, as it does for a root.
fn undo_group(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let (parent, other, mut undo) = (place.parent(doc), doc.fork(), UndoManager::new(doc));
    undo.group_start().unwrap();
    type_into(&parent, key, "first ");
    parent.delete(key).unwrap();
    doc.commit();
    text(&place.parent(&other), key).insert(3, "!").unwrap();
    pull(doc, &other);
    type_into(&parent, key, "second ");
    doc.commit();
    undo.group_end();
    undo.undo().unwrap();
    assert_eq!(text(&parent, key).to_string(), "first old!");
}

fn undo_among_peers(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let (parent, mut undo) = (place.parent(doc), UndoManager::new(doc));
    type_into(&parent, key, "mine ");
    doc.commit();
    let other = doc.fork();
    parent.delete(key).unwrap();
    type_into(&place.parent(&other), key, "theirs ");
    pull(doc, &other);
    for expected in ["theirs mine old", "theirs old"] {
        undo.undo().unwrap();
        assert_holds(&parent, json!({key: expected}));
    }
}

/// The children of a map that undo made anew merge like any others.
fn recreated_parent(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let mut undo = UndoManager::new(doc);
    place.delete_parent(doc);
    undo.undo().unwrap();
    let other = doc.fork();
    for doc in [doc, &other] {
        place.parent(doc).delete(key).unwrap();
        type_into(&place.parent(doc), key, "new ");
    }
    pull(doc, &other);
    assert_holds(&place.parent(doc), json!({key: "new new old"}));
}

/// A child that is hidden when its map is made anew is still edited by undo.
fn recreated_hidden(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let (parent, mut undo) = (place.parent(doc), UndoManager::new(doc));
    parent.delete(key).unwrap();
    doc.commit();
    type_into(&parent, key, "new ");
    parent.delete(key).unwrap();
    place.delete_parent(doc);
    for expected in [json!({}), json!({key: "old"})] {
        undo.undo().unwrap();
        assert_holds(&place.parent(doc), expected);
    }
}

/// Hidden children that no step speaks of go along too, and a shallow snapshot keeps them.
fn recreated_untouched(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let parent = place.parent(doc);
    let outer = parent.ensure_mergeable_map("outer").unwrap();
    let inner = outer.ensure_mergeable_map("inner").unwrap();
    let ordinary = inner.insert_container("ordinary", LoroMap::new()).unwrap();
    type_into(&ordinary, key, "deep");
    for (map, hidden) in [
        (&ordinary, key),
        (&outer, "inner"),
        (&parent, "outer"),
        (&parent, key),
    ] {
        map.delete(hidden).unwrap();
    }
    doc.commit();
    let version = doc.oplog_frontiers();
    let assert_comes_back = |doc: LoroDoc| {
        let parent = place.parent(&doc);
        assert_holds(&parent, json!({}));
        assert_eq!(text(&parent, key).to_string(), "old");
        let outer = parent.ensure_mergeable_map("outer").unwrap();
        let inner = outer.ensure_mergeable_map("inner").unwrap();
        let ordinary = inner.get_or_create_container("ordinary", LoroMap::new());
        assert_eq!(text(&ordinary.unwrap(), key).to_string(), "deep");
    };

    let mut undo = UndoManager::new(doc);
    place.delete_parent(doc);
    let reverted = reloaded(doc, ExportMode::Snapshot);
    reverted.revert_to(&version).unwrap();
    assert_comes_back(reverted);
    for _ in 0..2 {
        undo.undo().unwrap();
        assert_comes_back(doc.fork());
        assert_comes_back(reloaded(doc, ExportMode::state_only(None)));
        undo.redo().unwrap();
    }
}

fn recreated_late_edit(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let mut undo = UndoManager::new(doc);
    type_into(&place.parent(doc), key, "new");
    doc.commit();
    let other = doc.fork();
    place.delete_parent(doc);
    undo.undo().unwrap();
    type_into(&place.parent(&other), key, "far");
    pull(doc, &other);
    assert_holds(&place.parent(doc), json!({key: "newold"}));
    undo.undo().unwrap();
    assert_holds(&place.parent(doc), json!({key: "old"}));
}

/// Undo passes over what others typed, into the old child or into the new one.
fn recreated_shared(doc: &LoroDoc, place: ParentPlace, key: &str) {
    let mut undo = UndoManager::new(doc);
    type_into(&place.parent(doc), key, "first ");
    doc.commit();
    let other = doc.fork();
    place.delete_parent(doc);
    type_into(&place.parent(&other), key, "early ");
    pull(doc, &other);
    undo.undo().unwrap();
    type_into(&place.parent(doc), key, "second ");
    pull(&other, doc);
    text(&place.parent(&other), key)
        .insert(13, "late ")
        .unwrap();
    pull(doc, &other);
    for expected in ["early late first old", "early late old"] {
        undo.undo().unwrap();
        assert_holds(&place.parent(doc), json!({key: expected}));
    }
}

fn text(parent: &LoroMap, key: &str) -> LoroText {
    parent.ensure_mergeable_text(key).unwrap()
}

fn type_into(parent: &LoroMap, key: &str, start: &str) {
    text(parent, key).insert(0, start).unwrap();
}

fn pull(doc: &LoroDoc, other: &LoroDoc) {
    doc.commit();
    let updates = other.export(ExportMode::all_updates()).unwrap();
    doc.import(&updates).unwrap();
}

fn reloaded(doc: &LoroDoc, mode: ExportMode) -> LoroDoc {
    LoroDoc::from_snapshot(&doc.export(mode).unwrap()).unwrap()
}

#[track_caller]
fn assert_holds(parent: &LoroMap, expected: serde_json::Value) {
    assert_eq!(parent.get_deep_value().to_json_value(), expected);
}
