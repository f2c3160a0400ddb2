//! One copy of the document, with what its app keeps beside it.

use loro::{Container, LoroDoc, PeerID, UndoManager, VersionVector};

use crate::{contents::describe, exports::Message, mirror::Mirror, views, Outcome};

pub struct Replica {
    pub doc: LoroDoc,
    pub mirror: Option<Mirror>,
    pub undo: Option<UndoManager>,
    /// Handles that were taken earlier, and may have been hidden since.
    pub held: Vec<Container>,
    pub posted: VersionVector,
}

impl Replica {
    pub fn new(doc: LoroDoc, peer: PeerID) -> Self {
        doc.set_peer_id(peer).unwrap();
        Self {
            doc,
            mirror: None,
            undo: None,
            held: Vec::new(),
            posted: VersionVector::default(),
        }
    }

    /// A mirror that is there before the import gets the whole document as events.
    pub fn load(message: &Message, peer: PeerID, is_watched: bool) -> Outcome<Self> {
        let mut replica = Self::new(LoroDoc::new(), peer);
        replica.mirror = is_watched.then(|| Mirror::new(&replica.doc));
        message.import_into(&replica.doc)?;
        Ok(replica)
    }

    pub fn look(&self) -> Outcome {
        self.doc.commit();
        let (kinds, contents) = (views::look(&self.doc)?, describe(&self.doc));
        if let Some(mirrored) = self.mirror.as_ref().map(Mirror::describe) {
            expect_same("the events", &mirrored, &contents)?;
        }
        Ok(format!("{contents} {kinds}"))
    }
}

pub fn expect_same(source: &str, found: &str, expected: &str) -> Outcome<()> {
    if found != expected {
        return Err(format!("{source} gave {found}, not {expected}").into());
    }
    Ok(())
}
