//! What a document holds, in a form that has no ids, since those differ from the model's.

use std::collections::{BTreeMap, HashMap};

use loro::{
    Container, ContainerID, ContainerTrait, ContainerType, Index, LoroDoc, LoroValue, TextDelta,
    TreeID, TreeParentId, ValueOrContainer,
};

use crate::children;

/// The root maps. No step names the last, which takes the edits that a step makes on its own.
pub const ROOTS: [&str; 3] = ["a", "b", "old"];

#[derive(Clone, PartialEq)]
pub enum Item {
    Plain(LoroValue),
    Child(ContainerID),
}

/// One container. A character comes with whether it is bold.
pub enum Node {
    Map(BTreeMap<String, Item>),
    List(Vec<Item>),
    Text(Vec<(char, bool)>),
    Tree(HashMap<TreeParentId, Vec<TreeID>>),
    Counter(f64),
}

#[derive(Default)]
pub struct Contents(pub HashMap<ContainerID, Node>);

/// A container that the document shows.
#[derive(Clone)]
pub struct Place {
    pub container: Container,
    pub path: Vec<(ContainerID, Index)>,
    /// Whether it is a root, or a mergeable child of such a map. Undo never makes one anew.
    pub is_lasting: bool,
}

impl From<&ValueOrContainer> for Item {
    fn from(value: &ValueOrContainer) -> Self {
        children::child_id(value).map_or_else(|| Self::Plain(value.get_deep_value()), Self::Child)
    }
}

impl Node {
    pub fn empty(kind: ContainerType) -> Self {
        match kind {
            ContainerType::Map => Self::Map(BTreeMap::new()),
            ContainerType::List | ContainerType::MovableList => Self::List(Vec::new()),
            ContainerType::Text => Self::Text(Vec::new()),
            ContainerType::Tree => Self::Tree(HashMap::new()),
            ContainerType::Counter => Self::Counter(0.0),
            ContainerType::Unknown(_) => unreachable!(),
        }
    }

    pub fn read(container: &Container) -> Self {
        let mut node = Self::empty(container.get_type());
        match (container, &mut node) {
            (Container::Map(map), Self::Map(entries)) => map.for_each(|key, value| {
                entries.insert(key.into(), Item::from(&value));
            }),
            (Container::List(list), Self::List(items)) => {
                list.for_each(|value| items.push(Item::from(&value)))
            }
            (Container::MovableList(list), Self::List(items)) => {
                list.for_each(|value| items.push(Item::from(&value)))
            }
            (Container::Text(text), Self::Text(characters)) => {
                for delta in text.to_delta() {
                    characters.extend(inserted_characters(&delta));
                }
            }
            (Container::Tree(tree), Self::Tree(children)) => {
                let mut parents = vec![TreeParentId::Root];
                while let Some(parent) = parents.pop() {
                    let nodes = tree.children(parent).unwrap_or_default();
                    parents.extend(nodes.iter().copied().map(TreeParentId::Node));
                    children.insert(parent, nodes);
                }
            }
            (Container::Counter(counter), Self::Counter(value)) => *value = counter.get(),
            _ => unreachable!(),
        }
        node
    }

    /// In the order of the document. A tree's children are its nodes' metadata.
    pub fn children(&self) -> Vec<(ContainerID, Index)> {
        let child = |item: &Item, index| match item {
            Item::Child(id) => Some((id.clone(), index)),
            Item::Plain(_) => None,
        };
        match self {
            Self::Map(entries) => entries
                .iter()
                .filter_map(|(key, item)| child(item, Index::Key(key.as_str().into())))
                .collect(),
            Self::List(items) => (0..)
                .zip(items)
                .filter_map(|(position, item)| child(item, Index::Seq(position)))
                .collect(),
            Self::Tree(children) => tree_order(children, TreeParentId::Root)
                .into_iter()
                .map(|node| (node.associated_meta_container(), Index::Node(node)))
                .collect(),
            Self::Text(_) | Self::Counter(_) => Vec::new(),
        }
    }
}

pub fn tree_order(children: &HashMap<TreeParentId, Vec<TreeID>>, top: TreeParentId) -> Vec<TreeID> {
    let below = |&node| [vec![node], tree_order(children, TreeParentId::Node(node))].concat();
    children
        .get(&top)
        .into_iter()
        .flatten()
        .flat_map(below)
        .collect()
}

pub fn inserted_characters(delta: &TextDelta) -> Vec<(char, bool)> {
    let TextDelta::Insert { insert, attributes } = delta else {
        return Vec::new();
    };
    let bold = attributes.as_ref().and_then(|styles| styles.get("bold"));
    let is_bold = bold == Some(&LoroValue::Bool(true));
    insert
        .chars()
        .map(|character| (character, is_bold))
        .collect()
}

pub fn root_id(name: &str) -> ContainerID {
    ContainerID::new_root(name, ContainerType::Map)
}

pub fn open(doc: &LoroDoc, id: &ContainerID) -> Container {
    doc.get_container(id.clone())
        .unwrap_or_else(|| panic!("get_container does not find {id:?}, which the document shows"))
}

/// Parents come before their children.
pub fn places(doc: &LoroDoc) -> Vec<Place> {
    let mut places: Vec<_> = ROOTS[..2]
        .iter()
        .map(|&name| Place {
            container: doc.get_map(name).to_container(),
            path: vec![(root_id(name), Index::Key(name.into()))],
            is_lasting: true,
        })
        .collect();
    let mut next = 0;
    while let Some(parent) = places.get(next).cloned() {
        next += 1;
        // Reading a text would decode it, and so hide faults of lazy loading.
        if parent.container.is_text() {
            continue;
        }
        for (id, index) in Node::read(&parent.container).children() {
            let is_lasting = parent.is_lasting && is_mergeable(doc, &parent.container, &id, &index);
            places.push(Place {
                container: open(doc, &id),
                path: [&parent.path[..], &[(id, index)]].concat(),
                is_lasting,
            });
        }
    }
    places
}

/// A checked-out document need not answer, and is taken to have none.
pub fn is_mergeable(doc: &LoroDoc, parent: &Container, child: &ContainerID, at: &Index) -> bool {
    match (parent, at) {
        (Container::Map(map), Index::Key(key)) if !doc.is_detached() => {
            children::is_mergeable(doc, map, key, child)
        }
        _ => false,
    }
}

impl Contents {
    pub fn read(doc: &LoroDoc, tops: impl IntoIterator<Item = ContainerID>) -> Self {
        let mut contents = Self::default();
        let mut to_read: Vec<_> = tops.into_iter().collect();
        while let Some(id) = to_read.pop() {
            let node = Node::read(&open(doc, &id));
            to_read.extend(node.children().into_iter().map(|(child, _)| child));
            contents.0.insert(id, node);
        }
        contents
    }

    pub fn describe_roots(&self) -> String {
        ROOTS.map(|name| self.describe(&root_id(name))).join(" ")
    }

    pub fn describe(&self, id: &ContainerID) -> String {
        let empty = Node::empty(id.container_type());
        let item = |item: &Item| match item {
            Item::Plain(LoroValue::I64(number)) => number.to_string(),
            Item::Plain(value) => format!("{value:?}"),
            Item::Child(child) => self.describe(child),
        };
        let parts: Vec<String> = match self.0.get(id).unwrap_or(&empty) {
            Node::Map(entries) => entries
                .iter()
                .map(|(key, value)| format!("{key:?}:{}", item(value)))
                .collect(),
            Node::List(items) => items.iter().map(item).collect(),
            Node::Text(characters) => vec![characters
                .iter()
                .map(|&(character, is_bold)| {
                    format!("{character}{}", if is_bold { "*" } else { "" })
                })
                .collect()],
            Node::Tree(children) => vec![self.describe_nodes(children, TreeParentId::Root)],
            Node::Counter(value) => vec![(*value as i64).to_string()],
        };
        format!("{}({})", id.container_type(), parts.join(","))
    }

    fn describe_nodes(
        &self,
        tree: &HashMap<TreeParentId, Vec<TreeID>>,
        top: TreeParentId,
    ) -> String {
        let node = |&node: &TreeID| {
            let below = self.describe_nodes(tree, TreeParentId::Node(node));
            format!(
                "[{}{below}]",
                self.describe(&node.associated_meta_container())
            )
        };
        tree.get(&top).into_iter().flatten().map(node).collect()
    }
}

pub fn describe(doc: &LoroDoc) -> String {
    Contents::read(doc, ROOTS.map(root_id)).describe_roots()
}

pub fn describe_one(doc: &LoroDoc, container: &Container) -> String {
    Contents::read(doc, [container.id()]).describe(&container.id())
}
