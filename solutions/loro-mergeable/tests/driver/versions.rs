//! The steps that use a marked version, or go back to an earlier state.

use loro::{Frontiers, LoroDoc};

use crate::{
    children::IS_MODEL,
    contents::{describe, ROOTS},
    exports::export,
    replica::{expect_same, Replica},
    step::Words,
    world::{from_the_end, World, SKIPPED},
    Outcome,
};

/// Reverting a tree replays every earlier revert, so that their ops grow exponentially.
const MAX_OPS_TO_GO_BACK: usize = 300;

impl World {
    pub fn use_version(&mut self, number: usize, verb: &str, words: &mut Words) -> Outcome {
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
                Ok([copy.look()?, self.ensured.reveal(&copy.doc)?, copy.look()?].join(" "))
            }
            _ => {
                let start = from_the_end(&known, words.number()).unwrap().0.clone();
                let mut shown = String::new();
                for start in [start, Frontiers::default()] {
                    let copy = Replica::new(doc.fork_at(&start)?, self.other_peer());
                    copy.doc.apply_diff(doc.diff(&start, version)?)?;
                    expect_same("apply_diff", &describe(&copy.doc), then)?;
                    shown += &copy.look()?;
                }
                Ok(shown)
            }
        }
    }

    /// Between two syncs, since how many ops it takes would decide later ties.
    pub fn go_back(&mut self, number: usize, act: impl FnOnce(&mut Replica) -> Outcome) -> Outcome {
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
}

fn can_check_out(doc: &LoroDoc, version: &Frontiers) -> bool {
    let (known, dropped) = (doc.oplog_vv(), doc.shallow_since_vv().to_vv());
    let is_kept = |id| known.includes_id(id) && !dropped.includes_id(id);
    !version.is_empty() && version.iter().all(is_kept)
}
