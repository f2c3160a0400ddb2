//! Each way to make a new document from an old one.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use loro::{ExportMode, Frontiers, LoroDoc, PeerID, VersionVector};

use crate::Outcome;

/// Imports from standard input, makes an edit of its own, and exports to standard output.
const OLDER_CLIENT: &str = "
import sys
from loro import ExportMode, LoroDoc, VersionVector
doc = LoroDoc()
doc.import_(sys.stdin.buffer.read())
doc.peer_id = int(sys.argv[2])
doc.get_deep_value()
doc.get_map('old').insert('peer', int(sys.argv[2]))
doc.commit()
modes = {
    'snapshot': ExportMode.Snapshot(),
    'updates': ExportMode.Updates(VersionVector()),
    'snapshot-at': ExportMode.SnapshotAt(doc.oplog_frontiers),
    'state-only': ExportMode.StateOnly(doc.oplog_frontiers),
    'shallow': ExportMode.ShallowSnapshot(doc.oplog_frontiers),
}
sys.stdout.buffer.write(doc.export(modes[sys.argv[1]]))
";

#[derive(Clone)]
pub enum Message {
    Binary(Vec<u8>),
    Json(String),
}

impl Message {
    pub fn json(doc: &LoroDoc, since: &VersionVector) -> Outcome<Self> {
        let updates = doc.export_json_updates(since, &doc.oplog_vv());
        Ok(Self::Json(serde_json::to_string(&updates)?))
    }

    pub fn import_into(&self, doc: &LoroDoc) -> Outcome<()> {
        match self {
            Self::Binary(bytes) => doc.import(bytes)?,
            Self::Json(text) => doc.import_json_updates(text)?,
        };
        Ok(())
    }
}

/// `version` is where a shallow snapshot starts, and where the modes that have no later ops end.
pub fn export(doc: &LoroDoc, mode: &str, version: &Frontiers) -> Outcome<Message> {
    Ok(Message::Binary(doc.export(match mode {
        "snapshot" => ExportMode::Snapshot,
        "updates" => ExportMode::all_updates(),
        "shallow" => ExportMode::shallow_snapshot(version),
        "state-only" => ExportMode::state_only(Some(version)),
        "snapshot-at" => ExportMode::snapshot_at(version),
        _ => return Message::json(doc, &VersionVector::default()),
    })?))
}

pub fn drops_history(mode: &str) -> bool {
    matches!(mode, "shallow" | "state-only")
}

/// What a client from before the feature exports in `mode`, after it imported `message`.
pub fn through_older_client(message: Message, mode: &str, peer: PeerID) -> Outcome<Message> {
    let Message::Binary(bytes) = message else {
        unreachable!()
    };
    let mut client = Command::new("/usr/local/bin/python3")
        .args(["-I", "-c", OLDER_CLIENT, mode, &peer.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    client.stdin.take().unwrap().write_all(&bytes)?;
    let output = client.wait_with_output()?;
    if !output.status.success() {
        let error = String::from_utf8_lossy(&output.stderr);
        return Err(format!("the older client failed: {error}").into());
    }
    Ok(Message::Binary(output.stdout))
}
