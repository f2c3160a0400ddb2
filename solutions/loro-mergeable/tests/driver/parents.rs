//! The places in which an ordinary map can be a parent. Each holds one at a time.

use loro::{LoroDoc, LoroMap};

#[derive(Clone, Copy, Debug)]
pub enum ParentPlace {
    Map,
    List,
    MovableList,
    TreeNode,
}

pub const PARENT_PLACES: [ParentPlace; 4] = [
    ParentPlace::Map,
    ParentPlace::List,
    ParentPlace::MovableList,
    ParentPlace::TreeNode,
];

impl ParentPlace {
    pub fn new_parent(self, doc: &LoroDoc) -> LoroMap {
        let tree = doc.get_tree("t");
        match self {
            Self::Map => doc.get_map("m").insert_container("p", LoroMap::new()),
            Self::List => doc.get_list("l").push_container(LoroMap::new()),
            Self::MovableList => doc.get_movable_list("v").push_container(LoroMap::new()),
            Self::TreeNode => tree.get_meta(tree.create(None).unwrap()),
        }
        .unwrap()
    }

    pub fn parent(self, doc: &LoroDoc) -> LoroMap {
        let tree = doc.get_tree("t");
        let held = match self {
            Self::Map => doc.get_map("m").get("p"),
            Self::List => doc.get_list("l").get(0),
            Self::MovableList => doc.get_movable_list("v").get(0),
            Self::TreeNode => return tree.get_meta(tree.roots()[0]).unwrap(),
        };
        held.unwrap().into_container().unwrap().into_map().unwrap()
    }

    /// In a transaction that ends with it.
    pub fn delete_parent(self, doc: &LoroDoc) {
        let tree = doc.get_tree("t");
        match self {
            Self::Map => doc.get_map("m").delete("p"),
            Self::List => doc.get_list("l").delete(0, 1),
            Self::MovableList => doc.get_movable_list("v").delete(0, 1),
            Self::TreeNode => tree.delete(tree.roots()[0]),
        }
        .unwrap();
        doc.commit();
    }
}
