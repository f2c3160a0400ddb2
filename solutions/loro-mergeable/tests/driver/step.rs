//! The words of one step. `steps.py` holds the grammar, and has checked them.

use loro::ContainerType;

use crate::contents::Place;

pub struct Words<'a>(std::str::SplitWhitespace<'a>);

/// Which container a step is about.
pub enum Target {
    /// `#N`: the Nth that suits the step, counted round from the deepest.
    Any(usize),
    /// `@N`: the same, among those with no ordinary container at or above them but a root.
    Lasting(usize),
    /// `/ROOT/KEY/…`
    Path(Vec<String>),
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(line.split_whitespace())
    }

    pub fn word(&mut self) -> &'a str {
        self.0.next().unwrap()
    }

    pub fn number(&mut self) -> usize {
        self.word().parse().unwrap()
    }

    pub fn key(&mut self) -> String {
        percent_decoded(self.word())
    }

    pub fn kind(&mut self) -> ContainerType {
        match self.word() {
            "movable-list" => ContainerType::MovableList,
            word => word.try_into().unwrap(),
        }
    }

    pub fn target(&mut self) -> Target {
        match self.word().split_at(1) {
            ("#", number) => Target::Any(number.parse().unwrap()),
            ("@", number) => Target::Lasting(number.parse().unwrap()),
            (_, path) => Target::Path(path.split('/').map(percent_decoded).collect()),
        }
    }
}

impl Target {
    pub fn among(&self, mut places: Vec<Place>) -> Option<Place> {
        let number = match self {
            Self::Any(number) => *number,
            Self::Lasting(number) => {
                places.retain(|place| place.is_lasting);
                *number
            }
            Self::Path(keys) => {
                places.retain(|place| {
                    let path = place.path.iter().map(|(_, index)| index.to_string());
                    path.eq(keys.iter().cloned())
                });
                0
            }
        };
        places.reverse();
        Some(places.swap_remove(number.checked_rem(places.len())?))
    }
}

/// A lone `%` is the empty key.
fn percent_decoded(word: &str) -> String {
    let mut parts = word.split('%');
    let mut bytes = parts.next().unwrap().as_bytes().to_vec();
    for part in parts.filter(|part| !part.is_empty()) {
        bytes.push(u8::from_str_radix(&part[..2], 16).unwrap());
        bytes.extend(part[2..].bytes());
    }
    String::from_utf8(bytes).unwrap()
}
