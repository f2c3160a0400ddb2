//! The sentences of the instruction that no history reaches. Each panics if it does not hold.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use loro::{
    cursor::Side,
    event::{Diff, DiffBatch, MapDelta},
    json, ContainerID, ContainerTrait, ContainerType, ExportMode, JsonMapOp, JsonOpContent,
    LoroDoc, LoroError, LoroMap, ToJson, ValueOrContainer, VersionRange, VersionVector,
};
use serde_json::json;

use crate::{
    children::ensure,
    edits::edit,
    parents::{ParentPlace, PARENT_PLACES},
    undo_contracts,
};

pub fn run(name: &str, seed: u64) {
    let key = format!("key{seed}");
    match name {
        "errors" => errors(&key),
        "reserved-values" => reserved_values(&key),
        "one-op" => one_op(&key),
        "ids" => ids(),
        "long-keys" => long_keys(),
        "depth" => depth(&key),
        "garbage" => PARENT_PLACES
            .into_iter()
            .for_each(|place| garbage(place, &key, seed)),
        "copies" => copies(&key),
        "diff-for-hidden" => diff_for_hidden(&key),
        "redaction" => redaction(&key),
        "subscribers" => subscribers(&key),
        "queries" => queries(&key),
        _ => undo_contracts::run(name, &key),
    }
    println!("kept {name} {seed}");
}

fn errors(key: &str) {
    let doc = LoroDoc::new();
    let map = doc.get_map("m");
    map.insert("string", "cid:root-m:Map").unwrap();
    map.insert("bytes", vec![0u8; 8]).unwrap();
    map.insert("false", false).unwrap();
    for kind in ContainerType::ALL_TYPES {
        let detached = ensure(&doc, &LoroMap::new(), key, kind);
        assert!(
            matches!(detached, Err(LoroError::MisuseDetachedContainer { .. })),
            "{detached:?}"
        );
        for taken in ["string", "bytes", "false"] {
            let refused = ensure(&doc, &map, taken, kind);
            assert!(
                matches!(refused, Err(LoroError::ArgErr(_))),
                "{taken}: {refused:?}"
            );
        }
    }
    assert_eq!(ops(&doc), 3, "a refused call wrote something");
    let hidden = map.ensure_mergeable_map(key).unwrap();
    map.delete(key).unwrap();
    let refused = hidden.ensure_mergeable_text(key);
    assert!(
        matches!(refused, Err(LoroError::ContainerDeleted { .. })),
        "{refused:?}"
    );
}

/// What JSON updates write to a child's key is refused as a value, or means the same everywhere.
fn reserved_values(key: &str) {
    let doc = LoroDoc::new();
    doc.get_map("m").ensure_mergeable_text(key).unwrap();
    doc.commit();
    let updates = doc
        .export_json_updates_without_peer_compression(&VersionVector::default(), &doc.oplog_vv());
    let JsonOpContent::Map(JsonMapOp::Insert { value, .. }) = &updates.changes[0].ops[0].content
    else {
        return;
    };
    let docs = [(); 3].map(|()| LoroDoc::new());
    let _ = docs[0].get_map("m").insert(key, value.clone());

    let detached = LoroMap::new();
    let _ = detached.insert(key, value.clone());
    let _ = docs[1].get_list("l").push_container(detached);

    let entry = (
        key.to_string().into(),
        Some(ValueOrContainer::Value(value.clone())),
    );
    let updated = [entry].into_iter().collect();
    let mut batch = DiffBatch::default();
    let _ = batch.push(docs[2].get_map("m").id(), Diff::Map(MapDelta { updated }));
    let _ = docs[2].apply_diff(batch);
    for doc in docs {
        // So that the root is in every export.
        doc.get_map("m").insert("filled", true).unwrap();
        assert_survives_reloads(&doc);
    }
}

fn one_op(key: &str) {
    let doc = LoroDoc::new();
    for (count, kind) in (1..).zip(ContainerType::ALL_TYPES) {
        for _ in 0..2 {
            ensure(&doc, &doc.get_map("m"), key, kind).unwrap();
            assert_eq!(ops(&doc), count, "ops after ensuring a {kind}");
        }
    }
}

fn ids() {
    let words = [
        "", "a", "a/a", "/", "\\", "\\/", "%2F", "~1", ">", "a:Map", "0@1", "\0", "é",
    ];
    let all_ids = |doc: LoroDoc| {
        doc.set_peer_id(1).unwrap();
        let mut ids = Vec::new();
        let ordinary = PARENT_PLACES.map(|place| place.new_parent(&doc));
        // Some of the roots are named as the first ordinary parent might be.
        let roots = [
            "",
            "a",
            "a/a",
            "a:Map",
            "0@1",
            "1@0",
            "1:0",
            "0:1",
            "@1:0",
            "~@1:0",
            "cid:0@1:Map",
        ];
        for parent in roots.map(|root| doc.get_map(root)).iter().chain(&ordinary) {
            for outer in words {
                ids.push(parent.ensure_mergeable_text(outer).unwrap().id());
                let map = parent.ensure_mergeable_map(outer).unwrap();
                ids.push(map.id());
                ids.extend(words.map(|inner| map.ensure_mergeable_map(inner).unwrap().id()));
            }
        }
        assert_survives_reloads(&doc);
        ids
    };
    let ids = all_ids(LoroDoc::new());
    assert!(
        ids == all_ids(LoroDoc::new()),
        "two replicas differ in their ids"
    );
    let mut seen = HashSet::new();
    for id in ids {
        assert_eq!(
            ContainerID::try_from(id.to_string().as_str()),
            Ok(id.clone())
        );
        assert_eq!(ContainerID::from_bytes(&id.to_bytes()), id);
        assert!(seen.insert(id.clone()), "two children have the id {id:?}");
    }
}

fn long_keys() {
    for (bytes, levels) in [(3998, 1), (998, 4), (70_000, 1), (7000, 10)] {
        let doc = LoroDoc::new();
        let mut map = doc.get_map("m");
        map.insert("filled", true).unwrap();
        for _ in 0..levels {
            match map.ensure_mergeable_map(&"k/".repeat(bytes / 2)) {
                Err(LoroError::ArgErr(_)) if bytes * levels > 4000 => break,
                child => map = child.unwrap(),
            }
            map.insert("filled", true).unwrap();
        }
        assert_survives_reloads(&doc);
    }
}

fn depth(key: &str) {
    let docs = [LoroDoc::new(), LoroDoc::new()];
    let counters = docs.each_ref().map(|doc| {
        let down = |map: LoroMap, _| map.ensure_mergeable_map("k").unwrap();
        let counter = (0..99)
            .fold(doc.get_map("m"), down)
            .ensure_mergeable_counter(key)
            .unwrap();
        counter.increment(1.0).unwrap();
        counter
    });
    docs[0]
        .import(&docs[1].export(ExportMode::all_updates()).unwrap())
        .unwrap();
    assert_eq!(counters[0].get(), 2.0);
    assert_survives_reloads(&docs[0]);
}

fn garbage(place: ParentPlace, key: &str, seed: u64) {
    let next = |x: &u64| Some(x.wrapping_mul(6364136223846793005).wrapping_add(1));
    let noise = std::iter::successors(Some(seed), next).map(|x| (x >> 56) as u8);
    let noise: Vec<u8> = noise.take(100_000).collect();
    let doc = LoroDoc::new();
    let child = place.new_parent(&doc).ensure_mergeable_map(key).unwrap();
    child
        .ensure_mergeable_list(key)
        .unwrap()
        .push(noise)
        .unwrap();
    place.delete_parent(&doc);
    let version = doc.oplog_frontiers();
    for mode in [
        ExportMode::shallow_snapshot(&version),
        ExportMode::state_only(None),
    ] {
        let bytes = doc.export(mode).unwrap().len();
        assert!(
            bytes < 10_000,
            "{bytes} bytes hold the child of a deleted map"
        );
    }
}

fn copies(key: &str) {
    for kind in ContainerType::ALL_TYPES {
        let doc = LoroDoc::new();
        let original = doc.get_map("m").ensure_mergeable_map("original").unwrap();
        let hidden = original.ensure_mergeable_text("hidden").unwrap();
        hidden.insert(0, "x").unwrap();
        original.delete("hidden").unwrap();
        let inner = original.ensure_mergeable_map("inner").unwrap();
        let child = ensure(&doc, &inner, key, kind).unwrap();
        // A tree's value holds the ids of its nodes, which a copy does not share.
        if kind != ContainerType::Tree {
            edit(&child, 0).unwrap();
        }
        let before = original.get_deep_value();

        let copy = doc.get_list("l").push_container(original.clone()).unwrap();
        assert_eq!(copy.get_deep_value(), before, "a copy with a {kind}");
        let inner = copy.ensure_mergeable_map("inner").unwrap();
        edit(&ensure(&doc, &inner, key, kind).unwrap(), 1).unwrap();
        assert_ne!(copy.get_deep_value(), before, "the edited copy");
        assert_eq!(original.get_deep_value(), before, "the original");
        assert_survives_reloads(&doc);
    }
}

fn diff_for_hidden(key: &str) {
    let doc = LoroDoc::new();
    let child = doc.get_map("m").ensure_mergeable_text(key).unwrap();
    child.insert(0, "old").unwrap();
    doc.commit();
    let (before, other) = (doc.oplog_frontiers(), doc.fork());
    child.insert(0, "new").unwrap();
    doc.get_map("m").insert("plain", 1).unwrap();
    doc.commit();
    let map = other.get_map("m");
    map.delete(key).unwrap();
    let diff = doc.diff(&before, &doc.oplog_frontiers()).unwrap();
    other.apply_diff(diff).unwrap();
    assert_eq!(map.get_deep_value().to_json_value(), json!({"plain": 1}));
    assert_eq!(map.ensure_mergeable_text(key).unwrap().to_string(), "old");
}

fn redaction(key: &str) {
    let doc = LoroDoc::new();
    let child = doc.get_map("m").ensure_mergeable_map(key).unwrap();
    child.insert("secret", 1).unwrap();
    doc.commit();
    let mut range = VersionRange::new();
    range.insert(doc.peer_id(), 0, 2);
    child.insert("public", 2).unwrap();
    doc.commit();
    let mut updates = doc
        .export_json_updates_without_peer_compression(&VersionVector::default(), &doc.oplog_vv());
    json::redact(&mut updates, range).unwrap();
    let redacted = LoroDoc::new();
    redacted.import_json_updates(updates).unwrap();
    assert_eq!(
        value(&redacted),
        json!({"m": {key: {"secret": null, "public": 2}}})
    );
}

fn subscribers(key: &str) {
    let (doc, other) = (LoroDoc::new(), LoroDoc::new());
    let [(map, text), (_, other_text)] = [&doc, &other].map(|doc| {
        let map = doc.get_map("m").ensure_mergeable_map(key).unwrap();
        let text = map.ensure_mergeable_text(key).unwrap();
        (map, text)
    });
    doc.commit();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listeners = [
        doc.get_map("m").id(),
        map.id(),
        text.id(),
        doc.get_map("n").id(),
    ];
    let _subscriptions = [0, 1, 2, 3].map(|number| {
        let (heard, text) = (heard.clone(), text.id());
        doc.subscribe(
            &listeners[number],
            Arc::new(move |batch| {
                if batch.events.iter().any(|event| *event.target == text) {
                    heard.lock().unwrap().push(number);
                }
            }),
        )
    });
    other_text.insert(0, "x").unwrap();
    doc.import(&other.export(ExportMode::all_updates()).unwrap())
        .unwrap();
    heard.lock().unwrap().sort();
    assert_eq!(
        *heard.lock().unwrap(),
        [0, 1, 2],
        "the subscribers that heard of the edit"
    );
}

fn queries(key: &str) {
    let doc = LoroDoc::new();
    let map = doc.get_map("m").ensure_mergeable_map("inner").unwrap();
    let text = map.ensure_mergeable_text(key).unwrap();
    text.insert(0, "ac").unwrap();
    let cursor = text.get_cursor(1, Side::Middle).unwrap();
    text.insert(1, "b-").unwrap();
    let at_deleted = text.get_cursor(2, Side::Middle).unwrap();
    text.delete(2, 1).unwrap();
    let doc = doc.fork();
    assert!(doc.has_container(&text.id()));
    for cursor in [cursor, at_deleted] {
        assert_eq!(doc.get_cursor_pos(&cursor).unwrap().current.pos, 2);
    }
    let by_path = doc.get_by_str_path(&format!("m/inner/{key}")).unwrap();
    let by_query = doc.jsonpath(&format!("$..{key}")).unwrap();
    assert_eq!(by_query.len(), 1, "matches of a recursive JSONPath");
    for found in [&by_path, &by_query[0]] {
        assert_eq!(found.get_deep_value().to_json_value(), json!("abc"));
    }
}

fn assert_survives_reloads(doc: &LoroDoc) {
    doc.commit();
    let version = doc.oplog_frontiers();
    for mode in [
        ExportMode::Snapshot,
        ExportMode::all_updates(),
        ExportMode::shallow_snapshot(&version),
    ] {
        let copy = LoroDoc::new();
        copy.import(&doc.export(mode.clone()).unwrap()).unwrap();
        assert!(value(&copy) == value(doc), "the value changed in {mode:?}");
    }
}

fn value(doc: &LoroDoc) -> serde_json::Value {
    doc.get_deep_value().to_json_value()
}

fn ops(doc: &LoroDoc) -> usize {
    doc.commit();
    doc.len_ops()
}
