//! Runs the steps of one history. `histories.md` says what each does.

use std::collections::BTreeMap;

use loro::{
    Container, ContainerType, ExportMode, LoroDoc, LoroError, LoroValue, PeerID, UndoManager,
};

use crate::{
    children,
    contents::{describe_one, places, Place},
    edits::{edit, moves_a_container},
    ensured::{Child, Ensured},
    exports::Message,
    handles::{hide, touch},
    mirror::Mirror,
    plan::Plan,
    replica::Replica,
    step::Words,
    tags,
    transfers::pull,
    versions::Mark,
    Outcome,
};

pub const SKIPPED: &str = "skipped";
/// Above the peer of any replica.
const FIRST_OTHER_PEER: PeerID = 1000;

#[derive(Default)]
pub struct World {
    plan: Plan,
    pub replicas: BTreeMap<usize, Replica>,
    mailbox: Vec<Message>,
    pub versions: Vec<Mark>,
    pub ensured: Ensured,
    pub steps: u64,
    has_ordinary_parent: bool,
    has_movable_list: bool,
    pub has_gone_back: bool,
}

impl World {
    pub fn new(plan: Plan) -> Self {
        children::start_history(plan);
        let mut world = Self {
            plan,
            ..Self::default()
        };
        world.ensured.has_tags = plan.has_tags();
        world
    }

    pub fn run(&mut self, words: &mut Words) -> Outcome {
        self.steps += 1;
        let number = words.number();
        if !self.replicas.contains_key(&number) {
            let replica = Replica::new(LoroDoc::new(), number as PeerID + 1);
            self.replicas.insert(number, replica);
        }
        let verb = words.word();
        let shown = self.run_on(number, verb, words)?;
        if self.ensured.has_tags && matches!(verb, "create" | "edit" | "touch") {
            tags::tag_new_map(&self.replicas[&number].doc, self.steps)?;
        }
        // Undo passes over a transaction in which it finds nothing to change, and whether the child
        // of a deleted map counts is left open. So each transaction changes a root too.
        let replica = &self.replicas[&number];
        if replica.undo.is_some()
            && self.has_ordinary_parent
            && replica.doc.get_pending_txn_len() > 0
        {
            self.stamp(number)?;
        }
        // The model's child outlives a parent that is made anew, so others could still edit it. And
        // the order of a movable list's events, and so of its undo, depends on the ids of the ops.
        let is_open = self.has_ordinary_parent || self.has_movable_list;
        if self.has_gone_back && is_open && self.replicas.len() > 1 {
            return Err("with ordinary parents or movable lists, undo needs one replica".into());
        }
        if self.has_gone_back && self.has_ordinary_parent {
            // For the same reason, an older handle of the model's may work again.
            self.replicas.get_mut(&number).unwrap().held.clear();
        }
        Ok(shown)
    }

    fn run_on(&mut self, number: usize, verb: &str, words: &mut Words) -> Outcome {
        let replica = self.replicas.get_mut(&number).unwrap();
        let doc = replica.doc.clone();
        match verb {
            "ensure" | "create" | "set" | "delete" => return self.write(&doc, verb, words),
            "edit" => {
                let mut places = places(&doc);
                places.retain(|place| !place.container.is_map());
                let Some(place) = words.target().among(places) else {
                    return Ok(SKIPPED.into());
                };
                let number = words.number();
                // Unpatched Loro may panic as it takes such a move back, by the ids of the ops.
                if self.plan.goes_back && moves_a_container(&place.container, number) {
                    return Ok(SKIPPED.into());
                }
                edit(&place.container, number)?;
            }
            "again" => {
                let Some(child) = from_the_end(&self.ensured.children, words.number()).cloned()
                else {
                    return Ok(SKIPPED.into());
                };
                return match places(&doc)
                    .iter()
                    .find(|place| self.ensured.identity(&doc, &place.container) == child.parent)
                {
                    Some(parent) => self.ensure(&doc, parent, child.key, child.kind),
                    None => Ok(SKIPPED.into()),
                };
            }
            "hide" => return hide(replica, words),
            "touch" => return touch(replica, words.number()),
            "commit" => doc.commit(),
            "watch" => replica.mirror = Some(Mirror::new(&doc)),
            "track" => {
                doc.commit();
                replica.undo = Some(UndoManager::new(&doc));
            }
            "look" => return replica.look(),
            "mark" => {
                doc.commit();
                self.versions.push(Mark::new(&doc));
            }
            "post" => {
                doc.commit();
                let since = std::mem::replace(&mut replica.posted, doc.oplog_vv());
                self.mailbox.push(match words.word() {
                    "json" => Message::json(&doc, &since)?,
                    "snapshot" => Message::Binary(doc.export(ExportMode::Snapshot)?),
                    _ => Message::Binary(doc.export(ExportMode::updates(&since))?),
                });
            }
            "receive" => {
                if let Some(message) = from_the_end(&self.mailbox, words.number()) {
                    message.import_into(&doc)?;
                }
            }
            "receive-all" => {
                let binary = self
                    .mailbox
                    .iter()
                    .rev()
                    .filter_map(|message| match message {
                        Message::Binary(bytes) => Some(bytes.clone()),
                        Message::Json(_) => None,
                    });
                doc.import_batch(&binary.collect::<Vec<_>>())?;
            }
            "pull" => {
                if let Some(other) = self.replicas.get(&words.number()) {
                    pull(&doc, &other.doc)?;
                }
            }
            "sync" => self.sync()?,
            "reload" => self.reload(number, words.word())?,
            "relay" => self.relay(number, words.word(), words.word())?,
            "reveal" => return Ok(self.ensured.reveal(&doc.fork())?),
            "undo" | "redo" => {
                return self.go_back(number, |replica| match &mut replica.undo {
                    Some(manager) if verb == "undo" => Ok(manager.undo()?.to_string()),
                    Some(manager) => Ok(manager.redo()?.to_string()),
                    None => Ok(SKIPPED.into()),
                })
            }
            _ => return self.use_version(number, verb, words),
        }
        Ok(String::new())
    }

    fn write(&mut self, doc: &LoroDoc, verb: &str, words: &mut Words) -> Outcome {
        let mut places = places(doc);
        places.retain(|place| place.container.is_map());
        let Some(place) = words.target().among(places) else {
            return Ok(SKIPPED.into());
        };
        let (map, key) = (place.container.as_map().unwrap(), words.key());
        match verb {
            "set" => map.insert(
                &key,
                words.word().parse().map_or(LoroValue::Null, LoroValue::I64),
            )?,
            "delete" => map.delete(&key)?,
            _ => {
                let kind = words.kind();
                self.has_movable_list |= kind == ContainerType::MovableList;
                if verb == "ensure" {
                    return self.ensure(doc, &place, key, kind);
                }
                map.insert_container(&key, Container::new(kind))?;
            }
        }
        Ok(String::new())
    }

    fn ensure(
        &mut self,
        doc: &LoroDoc,
        parent: &Place,
        key: String,
        kind: ContainerType,
    ) -> Outcome {
        self.has_ordinary_parent |= !parent.is_lasting;
        let map = parent.container.as_map().unwrap();
        let child = children::ensure(doc, map, &key, kind);
        self.ensured.add(Child {
            parent: self.ensured.identity(doc, &parent.container),
            key,
            kind,
        });
        match child {
            Ok(child) => Ok(describe_one(doc, &child)),
            Err(LoroError::ArgErr(_)) => Ok("ArgErr".into()),
            Err(error) => Err(error.into()),
        }
    }

    pub fn other_peer(&self) -> PeerID {
        FIRST_OTHER_PEER + self.steps
    }
}

pub fn from_the_end<T>(items: &[T], number: usize) -> Option<&T> {
    items.iter().rev().nth(number.checked_rem(items.len())?)
}
