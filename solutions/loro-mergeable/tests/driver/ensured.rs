//! Every child that any replica asked for, and so every child that may be hidden.

use std::collections::HashSet;

use loro::{Container, ContainerID, ContainerTrait, ContainerType, LoroDoc, LoroResult};

use crate::{
    children,
    contents::{describe_one, open, root_id, Node, ROOTS},
    tags,
};

#[derive(Clone, PartialEq)]
pub struct Child {
    /// As `Ensured::identity` gives it.
    pub parent: String,
    pub key: String,
    pub kind: ContainerType,
}

#[derive(Default)]
pub struct Ensured {
    pub children: Vec<Child>,
    pub has_tags: bool,
}

impl Ensured {
    pub fn add(&mut self, child: Child) {
        self.children.retain(|known| *known != child);
        self.children.push(child);
    }

    pub fn identity(&self, doc: &LoroDoc, container: &Container) -> String {
        match container {
            Container::Map(map) if self.has_tags => tags::identity(doc, map),
            _ => container.id().to_string(),
        }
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
        let identity = self.identity(doc, parent);
        for Child { key, kind, .. } in self.children.iter().filter(|it| it.parent == identity) {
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
