//! What the gates on cost count. Each prints its results, so that none can leave out work.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    io::{read_to_string, stdin},
    sync::Arc,
};

use loro::{Container, ContainerTrait, ContainerType, ExportMode, LoroDoc, LoroMap, ToJson};

use crate::children;

type MakeChild = fn(&LoroDoc, &LoroMap, &str, ContainerType) -> Container;

const CHILDREN_A_COMMIT: usize = 10;

pub fn run(name: &str, size: usize) -> String {
    match name {
        "trace" => trace(size),
        "ordinary" => many_children(size, |_, map, key, kind| {
            map.insert_container(key, Container::new(kind)).unwrap()
        }),
        "mergeable" => many_children(size, |doc, map, key, kind| {
            children::ensure(doc, map, key, kind).unwrap()
        }),
        _ => id_bytes(size).to_string(),
    }
}

/// Standard input has a line for each edit: its position, what it deletes, and a character's code.
fn trace(edits: usize) -> String {
    let doc = replica(1);
    let text = doc.get_text("text");
    for line in read_to_string(stdin()).unwrap().lines().take(edits) {
        let mut numbers = line.split(' ').map(|word| word.parse::<usize>().unwrap());
        let (position, deleted) = (numbers.next().unwrap(), numbers.next().unwrap());
        text.delete(position, deleted).unwrap();
        let inserted: String = numbers
            .filter_map(|code| char::from_u32(code as u32))
            .collect();
        text.insert(position, &inserted).unwrap();
        doc.commit();
    }
    report(&doc)
}

/// Two watched replicas each make half of the children, and merge.
fn many_children(count: usize, make: MakeChild) -> String {
    let docs = [replica(1), replica(2)];
    let _subscriptions = docs
        .each_ref()
        .map(|doc| doc.subscribe_root(Arc::new(|_| ())));
    for number in 0..count {
        let doc = &docs[number % 2];
        let kind = [ContainerType::Text, ContainerType::Map, ContainerType::List][number % 3];
        match make(doc, &doc.get_map("notes"), &format!("note-{number}"), kind) {
            Container::Text(text) => text.insert(0, "hello"),
            Container::Map(map) => map.insert("done", true),
            list => list.into_list().unwrap().push(number as i64),
        }
        .unwrap();
        if number / 2 % CHILDREN_A_COMMIT == 0 {
            doc.commit();
        }
    }
    docs[0]
        .import(&docs[1].export(ExportMode::all_updates()).unwrap())
        .unwrap();
    report(&docs[0])
}

/// Saves and reloads. Gives the digest of the value, that of the bytes, and the snapshot's size.
fn report(doc: &LoroDoc) -> String {
    let exports =
        [ExportMode::Snapshot, ExportMode::all_updates()].map(|mode| doc.export(mode).unwrap());
    let mut value = LoroDoc::from_snapshot(&exports[0])
        .unwrap()
        .get_deep_value()
        .to_json_value();
    value.sort_all_objects();
    format!(
        "{} {} {}",
        digest(value.to_string()),
        digest(&exports),
        exports[0].len()
    )
}

/// The length of the id of a child that is `depth` maps down, under keys that need escaping.
fn id_bytes(depth: usize) -> usize {
    let doc = replica(1);
    let mut map = doc.get_map("top");
    for _ in 0..depth {
        let child = children::ensure(&doc, &map, "k/:\\%\"~", ContainerType::Map).unwrap();
        map = child.into_map().unwrap();
    }
    map.id().to_bytes().len()
}

fn replica(peer: u64) -> LoroDoc {
    let doc = LoroDoc::new();
    doc.set_peer_id(peer).unwrap();
    doc
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
