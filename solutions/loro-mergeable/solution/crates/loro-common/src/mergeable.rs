//! The ids of mergeable children, and the markers that stand for them in encoded documents.
//!
//! A mergeable child has no op that creates it. Its id follows from its parent, its key and its
//! kind, so every peer arrives at the same one. It is a [`ContainerID::Root`], which older
//! versions store and pass on, under a name that [`crate::check_root_container_name`] refuses:
//!
//! ```text
//! name = NUL "/" base ("/" key)+
//! base = root-name | "~@" peer ":" counter
//! ```
//!
//! `base` is the nearest ancestor that is not mergeable. Keys and root names are escaped as in
//! RFC 6901. A child appends its key to its parent's name, so ids grow linearly with depth.

use std::borrow::Cow;

use crate::{ContainerID, ContainerType, LoroValue};

/// Ids are keys of the state's store, whose lengths have 16 bits. The bound also limits the
/// ancestors that a name in an untrusted update can stand for.
pub const MAX_MERGEABLE_NAME_BYTES: usize = 16 * 1024;

const NAME_PREFIX: &str = "\0/";
/// No escaped root name starts so.
const NORMAL_BASE_PREFIX: &str = "~@";
/// Strings, since JSON updates would turn bytes into a list.
const MARKERS: &[(ContainerType, &str)] = &[
    (ContainerType::Map, "\0mergeable:Map"),
    (ContainerType::List, "\0mergeable:List"),
    (ContainerType::Text, "\0mergeable:Text"),
    (ContainerType::Tree, "\0mergeable:Tree"),
    (ContainerType::MovableList, "\0mergeable:MovableList"),
    #[cfg(feature = "counter")]
    (ContainerType::Counter, "\0mergeable:Counter"),
];

impl ContainerID {
    /// The id of the mergeable child of this map at `key`.
    ///
    /// `None` if its name would be longer than [`MAX_MERGEABLE_NAME_BYTES`].
    pub fn mergeable_child(&self, key: &str, kind: ContainerType) -> Option<ContainerID> {
        debug_assert_eq!(self.container_type(), ContainerType::Map);
        let mut name = String::with_capacity(key.len() + 32);
        match self {
            Self::Root { name: parent, .. } if self.is_mergeable() => name.push_str(parent),
            Self::Root { name: root, .. } => {
                name.push_str(NAME_PREFIX);
                name.push_str(&escape(root));
            }
            Self::Normal { peer, counter, .. } => {
                name.push_str(&format!(
                    "{NAME_PREFIX}{NORMAL_BASE_PREFIX}{peer:x}:{counter}"
                ));
            }
        }
        name.push('/');
        name.push_str(&escape(key));
        (name.len() <= MAX_MERGEABLE_NAME_BYTES).then(|| root_named(&name, kind))
    }

    /// Whether this is a mergeable child. [`ContainerID::is_root`] is true of those too.
    #[inline]
    pub fn is_mergeable(&self) -> bool {
        match self {
            Self::Root { name, .. } => {
                let name = name.as_bytes();
                matches!(name, [0, b'/', ..]) && name.len() <= MAX_MERGEABLE_NAME_BYTES
            }
            Self::Normal { .. } => false,
        }
    }

    /// Whether this is a container at the top of the document.
    #[inline]
    pub fn is_top_level(&self) -> bool {
        self.is_root() && !self.is_mergeable()
    }

    /// The map that this mergeable child belongs to.
    ///
    /// A malformed name gives some map that never shows it.
    pub fn mergeable_parent(&self) -> Option<ContainerID> {
        let (parent, _) = self.split_mergeable_name()?;
        let path = parent.get(NAME_PREFIX.len()..).unwrap_or_default();
        Some(match last_slash(path) {
            Some(_) => root_named(parent, ContainerType::Map),
            None => base_named(path),
        })
    }

    /// The nearest ancestor of this mergeable child that is not mergeable.
    pub fn mergeable_base(&self) -> Option<ContainerID> {
        let (parent, _) = self.split_mergeable_name()?;
        let path = parent.get(NAME_PREFIX.len()..).unwrap_or_default();
        path.split('/').next().map(base_named)
    }

    /// The key of this mergeable child in its parent.
    pub fn mergeable_key(&self) -> Option<Cow<'_, str>> {
        Some(unescape(self.split_mergeable_name()?.1))
    }

    fn split_mergeable_name(&self) -> Option<(&str, &str)> {
        let name = self.is_mergeable().then(|| self.name().as_str())?;
        let slash = last_slash(name)?;
        Some((&name[..slash], &name[slash + 1..]))
    }
}

impl LoroValue {
    /// Whether this is a mergeable child.
    #[inline]
    pub fn is_mergeable(&self) -> bool {
        matches!(self, Self::Container(id) if id.is_mergeable())
    }

    /// This value of a map as it is encoded.
    ///
    /// An encoded container always gets the id of its op, so a mergeable child is written as a
    /// marker instead. The marker names only the kind, since the parent and the key give the rest.
    pub fn to_encoded_map_value(&self) -> LoroValue {
        if let Self::Container(id) = self {
            if id.is_mergeable() {
                let marker = MARKERS
                    .iter()
                    .find(|(kind, _)| *kind == id.container_type());
                return marker.map_or(Self::Null, |(_, marker)| (*marker).into());
            }
        }
        self.clone()
    }

    /// The inverse of [`LoroValue::to_encoded_map_value`], for the value at `key` of `map`.
    #[inline]
    pub fn resolve_mergeable_marker(&mut self, map: &ContainerID, key: &str) {
        let child = self
            .mergeable_marker_kind()
            .and_then(|kind| map.mergeable_child(key, kind));
        if let Some(child) = child {
            *self = Self::Container(child);
        }
    }

    /// The kind of child that this value stands for in an encoded map, if it is a marker.
    #[inline]
    pub fn mergeable_marker_kind(&self) -> Option<ContainerType> {
        match self {
            Self::String(text) if text.as_bytes().first() == Some(&0) => {
                let marker = MARKERS.iter().find(|(_, marker)| *marker == text.as_str());
                marker.map(|(kind, _)| *kind)
            }
            _ => None,
        }
    }
}

fn base_named(base: &str) -> ContainerID {
    normal_base(base).unwrap_or_else(|| root_named(&unescape(base), ContainerType::Map))
}

fn normal_base(base: &str) -> Option<ContainerID> {
    let (peer, counter) = base.strip_prefix(NORMAL_BASE_PREFIX)?.split_once(':')?;
    Some(ContainerID::Normal {
        peer: u64::from_str_radix(peer, 16).ok()?,
        counter: counter.parse().ok()?,
        container_type: ContainerType::Map,
    })
}

fn root_named(name: &str, container_type: ContainerType) -> ContainerID {
    ContainerID::Root {
        name: name.into(),
        container_type,
    }
}

/// Keys are short, so this is cheaper than setting up the search of `str::rfind`.
fn last_slash(text: &str) -> Option<usize> {
    text.as_bytes().iter().rposition(|&byte| byte == b'/')
}

fn escape(text: &str) -> Cow<'_, str> {
    if text
        .as_bytes()
        .iter()
        .any(|byte| matches!(byte, b'~' | b'/'))
    {
        return text.replace('~', "~0").replace('/', "~1").into();
    }
    text.into()
}

fn unescape(text: &str) -> Cow<'_, str> {
    if text.as_bytes().contains(&b'~') {
        return text.replace("~1", "/").replace("~0", "~").into();
    }
    text.into()
}
