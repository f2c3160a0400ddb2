//! Runs the steps of one history. `histories.md` says what each does.

use std::collections::BTreeMap;

use loro::{
    Container, ContainerTrait, ContainerType, ExportMode, Frontiers, Index, LoroDoc, LoroError,
    LoroResult, LoroValue, PeerID, UndoManager,
};

use crate::{
    children::{self, IS_MODEL},
    contents::{describe, describe_one, open, places, root_id, Place, ROOTS},
    edits::edit,
    ensured::{Child, Ensured},
    exports::{export, through_older_client, Message},
    mirror::Mirror,
    replica::{expect_same, Replica},
    step::Words,
    views, Outcome,
};

const SKIPPED: &str = "skipped";
/// Above the peer of any replica.
const FIRST_OTHER_PEER: PeerID = 1000;
/// Reverting a tree replays every earlier revert, so that their ops grow exponentially.
const MAX_OPS_TO_GO_BACK: usize = 300;

#[derive(Default)]
pub struct World {
    replicas: BTreeMap<usize, Replica>,
    mailbox: Vec<Message>,
    /// Each with what the document held then.
    versions: Vec<(Frontiers, String)>,
    ensured: Ensured,
    steps: u64,
    has_ordinary_parent: bool,
    has_movable_list: bool,
    has_gone_back: bool,
}

impl World {
    pub fn run(&mut self, words: &mut Words) -> Outcome {
        self.steps += 1;
        let number = words.number();
        if !self.replicas.contains_key(&number) {
            let replica = Replica::new(LoroDoc::new(), number as PeerID + 1);
            self.replicas.insert(number, replica);
        }
        let shown = self.run_on(number, words)?;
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

    fn run_on(&mut self, number: usize, words: &mut Words) -> Outcome {
        let replica = self.replicas.get_mut(&number).unwrap();
        let doc = replica.doc.clone();
        match words.word() {
            verb @ ("ensure" | "create" | "set" | "delete") => {
                return self.write(&doc, verb, words)
            }
            "edit" => {
                let mut places = places(&doc);
                places.retain(|place| !place.container.is_map());
                let Some(place) = words.target().among(places) else {
                    return Ok(SKIPPED.into());
                };
                edit(&place.container, words.number())?;
            }
            "again" => {
                let Some(child) = from_the_end(&self.ensured.0, words.number()).cloned() else {
                    return Ok(SKIPPED.into());
                };
                return match places(&doc)
                    .iter()
                    .find(|place| place.container.id() == child.parent)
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
                self.versions.push((doc.oplog_frontiers(), describe(&doc)));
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
            "reveal" => return self.reveal(&doc.fork()),
            verb @ ("undo" | "redo") => {
                return self.go_back(number, |replica| match &mut replica.undo {
                    Some(manager) if verb == "undo" => Ok(manager.undo()?.to_string()),
                    Some(manager) => Ok(manager.redo()?.to_string()),
                    None => Ok(SKIPPED.into()),
                })
            }
            verb => return self.use_version(number, verb, words),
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
        if self.has_gone_back && self.has_ordinary_parent {
            return Err("with ordinary parents, no ensure can follow an undo".into());
        }
        let map = parent.container.as_map().unwrap();
        let child = children::ensure(doc, map, &key, kind);
        self.ensured.add(Child {
            parent: map.id(),
            key,
            kind,
        });
        match child {
            Ok(child) => Ok(describe_one(doc, &child)),
            Err(LoroError::ArgErr(_)) => Ok("ArgErr".into()),
            Err(error) => Err(error.into()),
        }
    }

    fn use_version(&mut self, number: usize, verb: &str, words: &mut Words) -> Outcome {
        let replica = &self.replicas[&number];
        let doc = replica.doc.clone();
        doc.commit();
        let step = self.steps as i64;
        let mut known = self.versions.clone();
        known.retain(|(version, _)| can_check_out(&doc, version));
        let Some((version, then)) = from_the_end(&known, words.number()) else {
            return Ok(SKIPPED.into());
        };
        match verb {
            "checkout" => {
                doc.checkout(version)?;
                let shown = replica.look()?;
                expect_same("checkout", &describe(&doc), then)?;
                doc.checkout_to_latest();
                Ok(format!("{shown} {}", replica.look()?))
            }
            "revert" => self.go_back(number, |_| {
                doc.revert_to(version)?;
                expect_same("revert_to", &describe(&doc), then)?;
                doc.get_map(ROOTS[2]).insert("step", step)?;
                Ok(String::new())
            }),
            // Loro cannot fork a shallow document at a version.
            _ if doc.is_shallow() => Ok(SKIPPED.into()),
            "export" => {
                let mode = words.word();
                let copy = Replica::load(&export(&doc, mode, version)?, self.other_peer(), true)?;
                if mode == "shallow" {
                    expect_same(mode, &describe(&copy.doc), &describe(&doc))?;
                    copy.doc.checkout(version)?;
                }
                expect_same(mode, &describe(&copy.doc), then)?;
                copy.doc.checkout_to_latest();
                Ok([copy.look()?, self.reveal(&copy.doc)?, copy.look()?].join(" "))
            }
            _ => {
                let start = from_the_end(&known, words.number()).unwrap().0.clone();
                let mut shown = String::new();
                for start in [start, Frontiers::default()] {
                    let copy = Replica::new(doc.fork_at(&start)?, self.other_peer());
                    copy.doc.apply_diff(doc.diff(&start, version)?)?;
                    expect_same("apply_diff", &describe(&copy.doc), then)?;
                    shown += &views::look(&copy.doc)?;
                }
                Ok(shown)
            }
        }
    }

    /// Between two syncs, since how many ops it takes would decide later ties.
    fn go_back(&mut self, number: usize, act: impl FnOnce(&mut Replica) -> Outcome) -> Outcome {
        self.has_gone_back = true;
        self.sync()?;
        let replica = self.replicas.get_mut(&number).unwrap();
        let ops = replica.doc.len_ops();
        let answer = act(replica)?;
        replica.doc.commit();
        if IS_MODEL && replica.doc.len_ops() > ops + MAX_OPS_TO_GO_BACK {
            return Err(format!("going back took over {MAX_OPS_TO_GO_BACK} ops").into());
        }
        self.sync()?;
        Ok(format!("{answer} {}", self.replicas[&number].look()?))
    }

    fn sync(&self) -> Outcome<()> {
        let mut docs = self.replicas.values().map(|replica| &replica.doc);
        let first = docs.next().unwrap();
        first.commit();
        docs.clone().try_for_each(|other| pull(first, other))?;
        docs.try_for_each(|other| pull(other, first))
    }

    /// Unpatched Loro often cannot load a shallow snapshot that starts at concurrent ops.
    fn sync_on_one_op(&self, number: usize) -> Outcome<()> {
        self.sync()?;
        self.stamp(number)?;
        self.sync()
    }

    fn stamp(&self, number: usize) -> LoroResult<()> {
        self.replicas[&number]
            .doc
            .get_map(ROOTS[2])
            .insert("step", self.steps as i64)
    }

    fn reload(&mut self, number: usize, mode: &str) -> Outcome<()> {
        if matches!(mode, "shallow" | "state-only") {
            self.sync_on_one_op(number)?;
        }
        let old = &self.replicas[&number];
        old.doc.commit();
        let (peer, version) = (old.doc.peer_id(), old.doc.oplog_frontiers());
        let new = match mode {
            "fork" => Replica::new(old.doc.fork(), peer),
            "updates" | "json" | "snapshot-at" if old.doc.is_shallow() => return Ok(()),
            _ => Replica::load(
                &export(&old.doc, mode, &version)?,
                peer,
                old.mirror.is_some(),
            )?,
        };
        // On a fork, so that the next step finds the replica as it was loaded.
        expect_same(mode, &describe(&new.doc.fork()), &describe(&old.doc))?;
        self.replicas.insert(number, new);
        Ok(())
    }

    fn relay(&mut self, number: usize, there: &str, back: &str) -> Outcome<()> {
        let old = &self.replicas[&number];
        if old.doc.is_shallow() {
            return Ok(());
        }
        let is_shallow = there == "shallow" || back == "shallow";
        if is_shallow {
            self.sync_on_one_op(number)?;
        }
        old.doc.commit();
        let sent = export(&old.doc, there, &old.doc.oplog_frontiers())?;
        let back = if is_shallow && back == "updates" {
            "snapshot"
        } else {
            back
        };
        let returned = through_older_client(sent, back, self.other_peer())?;
        let new = Replica::load(&returned, old.doc.peer_id(), old.mirror.is_some())?;
        for name in &ROOTS[..2] {
            let [after, before] =
                [&new, old].map(|it| describe_one(&it.doc, &open(&it.doc, &root_id(name))));
            expect_same("the older client", &after, &before)?;
        }
        self.replicas.insert(number, new);
        if is_shallow {
            self.sync()?;
        }
        Ok(())
    }

    fn reveal(&self, doc: &LoroDoc) -> Outcome {
        if self.has_gone_back && self.has_ordinary_parent {
            return Ok(SKIPPED.into());
        }
        Ok(self.ensured.reveal(doc)?)
    }

    fn other_peer(&self) -> PeerID {
        FIRST_OTHER_PEER + self.steps
    }
}

/// Keeps handles to what is shown, deletes a container's key, and tells which handles are deleted.
fn hide(replica: &mut Replica, words: &mut Words) -> Outcome {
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

fn touch(replica: &Replica, number: usize) -> Outcome {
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

fn can_check_out(doc: &LoroDoc, version: &Frontiers) -> bool {
    let (known, dropped) = (doc.oplog_vv(), doc.shallow_since_vv().to_vv());
    let is_kept = |id| known.includes_id(id) && !dropped.includes_id(id);
    !version.is_empty() && version.iter().all(is_kept)
}

fn pull(doc: &LoroDoc, other: &LoroDoc) -> Outcome<()> {
    doc.commit();
    doc.import(&other.export(ExportMode::updates(&doc.oplog_vv()))?)?;
    Ok(())
}

fn from_the_end<T>(items: &[T], number: usize) -> Option<&T> {
    items.iter().rev().nth(number.checked_rem(items.len())?)
}
