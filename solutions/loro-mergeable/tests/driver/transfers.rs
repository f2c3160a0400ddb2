//! The steps that bring all replicas up to date, or replace one by its export.

use loro::{ExportMode, LoroDoc, LoroResult};

use crate::{
    contents::{describe_one, open, root_id, ROOTS},
    exports::{drops_history, export, through_older_client},
    replica::{expect_same, Replica},
    versions::Mark,
    world::World,
    Outcome,
};

impl World {
    pub fn sync(&self) -> Outcome<()> {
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

    pub fn stamp(&self, number: usize) -> LoroResult<()> {
        self.replicas[&number]
            .doc
            .get_map(ROOTS[2])
            .insert("step", self.steps as i64)
    }

    pub fn reload(&mut self, number: usize, mode: &str) -> Outcome<()> {
        if drops_history(mode) {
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
        Mark::new(&old.doc).expect_in(&new.doc.fork(), mode)?;
        self.replicas.insert(number, new);
        Ok(())
    }

    pub fn relay(&mut self, number: usize, there: &str, back: &str) -> Outcome<()> {
        let old = &self.replicas[&number];
        if old.doc.is_shallow() {
            return Ok(());
        }
        let is_shallow = [there, back].iter().any(|mode| drops_history(mode));
        if is_shallow {
            self.sync_on_one_op(number)?;
        }
        old.doc.commit();
        let sent = export(&old.doc, there, &old.doc.oplog_frontiers())?;
        let back = if is_shallow && !drops_history(back) {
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
}

pub fn pull(doc: &LoroDoc, other: &LoroDoc) -> Outcome<()> {
    doc.commit();
    doc.import(&other.export(ExportMode::updates(&doc.oplog_vv()))?)?;
    Ok(())
}
