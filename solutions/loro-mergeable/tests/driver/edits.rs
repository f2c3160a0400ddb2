//! One edit of any container, chosen by a number.

use loro::{Container, LoroMap, LoroResult, LoroTree, TreeParentId};

use crate::contents::{tree_order, Node};

/// Hands out the digits of a number, each in the base that is asked for.
struct Choices(usize);

impl Choices {
    fn below(&mut self, bound: usize) -> usize {
        let choice = self.0 % bound;
        self.0 /= bound;
        choice
    }
}

/// The numbers 0 to 4 put something in, at the start.
pub fn edit(container: &Container, number: usize) -> LoroResult<()> {
    let value = (number % 1000) as i64;
    let mut choices = Choices(number);
    let action = choices.below(10);
    match container {
        Container::Map(map) => {
            let edits = map
                .get("edits")
                .and_then(|count| count.get_deep_value().into_i64().ok());
            map.insert("edits", edits.unwrap_or(0) + 1)
        }
        Container::Counter(counter) => counter.increment((action + 1) as f64),
        Container::Text(text) => match (action, text.len_unicode()) {
            (6 | 7, len @ 1..) => text.delete(choices.below(len), 1),
            (8, len @ 1..) => text.mark(choices.below(len)..len, "bold", true),
            (_, len) => text.insert(choices.below(len + 1), &letters(number)),
        },
        Container::List(list) => match (action, list.len()) {
            (5 | 6, len) => list
                .insert_container(choices.below(len + 1), LoroMap::new())
                .map(drop),
            (7 | 8, len @ 1..) => list.delete(choices.below(len), 1),
            (_, len) => list.insert(choices.below(len + 1), value),
        },
        Container::MovableList(list) => match (action, list.len()) {
            (5 | 6, len) => list
                .insert_container(choices.below(len + 1), LoroMap::new())
                .map(drop),
            (7, len @ 1..) => list.delete(choices.below(len), 1),
            (8, len @ 1..) => list.set(choices.below(len), value),
            (9, len @ 2..) => list.mov(choices.below(len - 1), len - 1),
            (_, len) => list.insert(choices.below(len + 1), value),
        },
        Container::Tree(tree) => edit_tree(tree, action, choices),
        Container::Unknown(_) => unreachable!(),
    }
}

/// Whether `edit` would move a container within a movable list.
pub fn moves_a_container(container: &Container, number: usize) -> bool {
    let mut choices = Choices(number);
    match (container, choices.below(10)) {
        (Container::MovableList(list), 9) if list.len() >= 2 => list
            .get(choices.below(list.len() - 1))
            .is_some_and(|item| item.is_container()),
        _ => false,
    }
}

fn edit_tree(tree: &LoroTree, action: usize, mut choices: Choices) -> LoroResult<()> {
    let Node::Tree(children) = Node::read(&Container::Tree(tree.clone())) else {
        unreachable!()
    };
    let mut nodes = tree_order(&children, TreeParentId::Root);
    if action < 6 || nodes.is_empty() {
        let parent = choices.below(nodes.len() + 1).checked_sub(1);
        return tree.create(parent.map(|index| nodes[index])).map(drop);
    }
    let node = nodes.remove(choices.below(nodes.len()));
    if action < 8 {
        return tree.delete(node);
    }
    let below = tree_order(&children, TreeParentId::Node(node));
    nodes.retain(|other| !below.contains(other));
    tree.mov(node, nodes.get(choices.below(nodes.len() + 1)).copied())
}

fn letters(number: usize) -> String {
    let alphabet: Vec<char> = "abcdefghijklmnopqrstuvwxyzé語🦀".chars().collect();
    let letter = |shift: usize| alphabet[(number >> shift) % alphabet.len()];
    [letter(0), letter(7)].iter().collect()
}
