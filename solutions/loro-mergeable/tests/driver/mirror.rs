//! A copy of a document that is kept from its events alone, as an app's view is.

use std::sync::{Arc, Mutex};

use loro::{
    event::{ContainerDiff, Diff, ListDiffItem},
    ContainerID, ContainerTrait, LoroDoc, LoroValue, Subscription, TextDelta, TreeExternalDiff,
    ValueOrContainer,
};

use crate::contents::{inserted_characters, Contents, Item, Node};

pub struct Mirror {
    contents: Arc<Mutex<Contents>>,
    _subscription: Subscription,
}

impl Mirror {
    pub fn new(doc: &LoroDoc) -> Self {
        doc.commit();
        let roots = doc.get_value().into_map().unwrap();
        let roots = roots
            .values()
            .filter_map(|root| root.as_container().cloned());
        let contents = Arc::new(Mutex::new(Contents::read(doc, roots)));
        let shared = contents.clone();
        let subscription = doc.subscribe_root(Arc::new(move |batch| {
            for event in &batch.events {
                apply(&mut shared.lock().unwrap(), event);
            }
        }));
        Self {
            contents,
            _subscription: subscription,
        }
    }

    pub fn describe(&self) -> String {
        self.contents.lock().unwrap().describe_roots()
    }
}

fn apply(contents: &mut Contents, event: &ContainerDiff) {
    let path = event.path;
    let leads_there = path.last().is_some_and(|(id, _)| id == event.target)
        && (crate::children::IS_MODEL || crate::contents::ROOTS.contains(&&*path[0].1.to_string()))
        && path.windows(2).all(|pair| {
            let parent = contents.0.get(&pair[0].0);
            parent.is_some_and(|parent| parent.children().contains(&pair[1]))
        });
    assert!(leads_there, "the events so far lead to nothing at {path:?}");

    let mut emptied: Vec<ContainerID> = Vec::new();
    let node = contents
        .0
        .entry(event.target.clone())
        .or_insert_with(|| Node::empty(event.target.container_type()));
    let container_id = |value: &ValueOrContainer| value.as_container().map(ContainerTrait::id);
    match (node, &event.diff) {
        (Node::Map(entries), Diff::Map(delta)) => {
            for (key, value) in &delta.updated {
                emptied.extend(value.as_ref().and_then(container_id));
                match value {
                    Some(value) => entries.insert(key.to_string(), Item::from(value)),
                    None => entries.remove(&**key),
                };
            }
        }
        (Node::List(items), Diff::List(delta)) => {
            let mut at = 0;
            for part in delta {
                match part {
                    ListDiffItem::Retain { retain } => at += retain,
                    ListDiffItem::Delete { delete } => drop(items.drain(at..at + delete)),
                    ListDiffItem::Insert { insert, is_move } => {
                        emptied.extend(insert.iter().filter(|_| !is_move).filter_map(container_id));
                        items.splice(at..at, insert.iter().map(Item::from));
                        at += insert.len();
                    }
                }
            }
        }
        (Node::Text(characters), Diff::Text(delta)) => apply_to_text(characters, delta),
        (Node::Tree(children), Diff::Tree(delta)) => {
            for change in delta.iter() {
                let node = change.target;
                for siblings in children.values_mut() {
                    siblings.retain(|sibling| *sibling != node);
                }
                if matches!(change.action, TreeExternalDiff::Create { .. }) {
                    children.remove(&node.into());
                    emptied.push(node.associated_meta_container());
                }
                if let TreeExternalDiff::Create { parent, index, .. }
                | TreeExternalDiff::Move { parent, index, .. } = change.action
                {
                    children.entry(parent).or_default().insert(index, node);
                }
            }
        }
        (Node::Counter(value), Diff::Counter(change)) => *value += change,
        _ => panic!("the event of {:?} is of another kind", event.target),
    }
    for id in emptied {
        contents.0.remove(&id);
    }
}

fn apply_to_text(characters: &mut Vec<(char, bool)>, delta: &[TextDelta]) {
    let mut at = 0;
    for part in delta {
        match part {
            TextDelta::Retain { retain, attributes } => {
                if let Some(bold) = attributes.as_ref().and_then(|styles| styles.get("bold")) {
                    for (_, is_bold) in &mut characters[at..at + retain] {
                        *is_bold = *bold == LoroValue::Bool(true);
                    }
                }
                at += retain;
            }
            TextDelta::Delete { delete } => drop(characters.drain(at..at + delete)),
            TextDelta::Insert { .. } => {
                let inserted = inserted_characters(part);
                let count = inserted.len();
                characters.splice(at..at, inserted);
                at += count;
            }
        }
    }
}
