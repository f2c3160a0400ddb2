//! Every child that any replica asked for, and so every child that may be hidden.

use std::collections::HashSet;

use loro::{Container, ContainerID, ContainerTrait, ContainerType, LoroDoc, LoroResult};

use crate::{
    children,
    contents::{describe_one, open, root_id, Node, ROOTS},
};

#[derive(Clone, PartialEq)]
pub struct Child {
    pub parent: ContainerID,
    pub key: String,
    pub kind: ContainerType,
}

#[derive(Default)]
pub struct Ensured(pub Vec<Child>);

impl Ensured {
    pub fn add(&mut self, child: Child) {
        self.0.retain(|known| *known != child);
        self.0.push(child);
    }

    /// Shows each hidden child in turn, and tells what it holds. This edits `doc`.
    pub fn reveal(&self, doc: &LoroDoc) -> LoroResult<String> {
        let (mut shown, mut seen) = (String::new(), HashSet::new());
        for name in &ROOTS[..2] {
            self.reveal_within(doc, &open(doc, &root_id(name)), &mut seen, &mut shown)?;
        }
        Ok(shown)
    }

    fn reveal_within(
        &self,
        doc: &LoroDoc,
        parent: &Container,
        seen: &mut HashSet<ContainerID>,
        shown: &mut String,
    ) -> LoroResult<()> {
        seen.insert(parent.id());
        for (child, _) in Node::read(parent).children() {
            self.reveal_within(doc, &open(doc, &child), seen, shown)?;
        }
        for Child { key, kind, .. } in self.0.iter().filter(|child| child.parent == parent.id()) {
            let map = parent.as_map().unwrap();
            map.delete(key)?;
            let child = children::ensure(doc, map, key, *kind)?;
            if !seen.contains(&child.id()) {
                *shown += &describe_one(doc, &child);
                self.reveal_within(doc, &child, seen, shown)?;
            }
        }
        Ok(())
    }
}
