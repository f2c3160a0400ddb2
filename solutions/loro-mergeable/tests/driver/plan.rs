//! What a history will do, as far as its first steps depend on that.

use std::collections::HashSet;

use crate::step::Words;

#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// Whether it uses undo, redo or revert.
    pub goes_back: bool,
    pub has_one_replica: bool,
}

impl Plan {
    pub fn of(steps: &[String]) -> Self {
        let (mut replicas, mut goes_back) = (HashSet::new(), false);
        for mut words in steps.iter().map(|step| Words::new(step)) {
            replicas.insert(words.number());
            goes_back |= matches!(words.word(), "track" | "revert");
        }
        Self {
            goes_back,
            has_one_replica: replicas.len() == 1,
        }
    }

    pub fn has_tags(self) -> bool {
        self.goes_back && self.has_one_replica
    }
}
