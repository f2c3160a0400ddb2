//! The steps that use a marked version, or go back to an earlier state.

use loro::{Frontiers, LoroDoc};

use crate::{
    children::{describe_children, IS_MODEL},
    contents::{describe, ROOTS},
    exports::export,
    replica::{expect_same, Replica},
    step::Words,
    world::{from_the_end, World, SKIPPED},
    Outcome,
};

/// Reverting a tree replays every earlier revert, so that their ops grow exponentially.
const MAX_OPS_TO_GO_BACK: usize = 300;

/// A version, with what the document held then.
#[derive(Clone)]
pub struct Mark {
    version: Frontiers,
    shown: String,
    children: String,
}

impl Mark {
    pub fn new(doc: &LoroDoc) -> Self {
        Self {
            version: doc.oplog_frontiers(),
            shown: describe(doc),
            children: describe_children(doc),
        }
    }

    /// Unpatched Loro can lose what a deleted container held, and does so in hidden children too.
    pub fn expect_in(&self, doc: &LoroDoc, source: &str) -> Outcome<()> {
        expect_same(source, &describe(doc), &self.shown)?;
        expect_same(source, &describe_children(doc), &self.children)
    }
}

impl World {
    pub fn use_version(&mut self, number: usize, verb: &str, words: &mut Words) -> Outcome {
        let replica = &self.replicas[&number];
        let doc = replica.doc.clone();
        doc.commit();
        let step = self.steps as i64;
        let mut known = self.versions.clone();
        known.retain(|mark| can_check_out(&doc, &mark.version));
        let Some(then @ Mark { version, .. }) = from_the_end(&known, words.number()) else {
            return Ok(SKIPPED.into());
        };
        match verb {
            "checkout" => {
                doc.checkout(version)?;
                let shown = replica.look()?;
                then.expect_in(&doc, "checkout")?;
                doc.checkout_to_latest();
                Ok(format!("{shown} {}", replica.look()?))
            }
            "revert" => self.go_back(number, |_| {
                doc.revert_to(version)?;
                then.expect_in(&doc, "revert_to")?;
                doc.get_map(ROOTS[2]).insert("step", step)?;
                Ok(String::new())
            }),
            // Loro cannot fork a shallow document at a version.
            _ if doc.is_shallow() => Ok(SKIPPED.into()),
            "export" => {
                let mode = words.word();
                let copy = Replica::load(&export(&doc, mode, version)?, self.other_peer(), true)?;
                if mode == "shallow" {
                    Mark::new(&doc).expect_in(&copy.doc, mode)?;
                    copy.doc.checkout(version)?;
                }
                then.expect_in(&copy.doc, mode)?;
                copy.doc.checkout_to_latest();
                Ok([copy.look()?, self.ensured.reveal(&copy.doc)?, copy.look()?].join(" "))
            }
            _ => {
                let start = from_the_end(&known, words.number()).unwrap();
                let mut shown = String::new();
                for start in [start.version.clone(), Frontiers::default()] {
                    let copy = Replica::new(doc.fork_at(&start)?, self.other_peer());
                    copy.doc.apply_diff(doc.diff(&start, version)?)?;
                    expect_same("apply_diff", &describe(&copy.doc), &then.shown)?;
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
