use loro_internal::{handler::HandlerTrait, ContainerType};

#[cfg(feature = "counter")]
use crate::LoroCounter;
use crate::{ContainerTrait, LoroList, LoroMap, LoroMovableList, LoroResult, LoroText, LoroTree};

/// # Mergeable children
///
/// When two peers call [`LoroMap::insert_container`] at one key concurrently, each makes a
/// container of its own, and one of them is lost. The same map, key and kind give the same
/// *mergeable* child on every peer, so both peers' edits end up in it.
///
/// ```
/// # use loro::{ExportMode, LoroDoc};
/// let (a, b) = (LoroDoc::new(), LoroDoc::new());
/// a.get_map("days").ensure_mergeable_list("monday").unwrap().push("shop").unwrap();
/// b.get_map("days").ensure_mergeable_list("monday").unwrap().push("cook").unwrap();
/// a.import(&b.export(ExportMode::all_updates()).unwrap()).unwrap();
/// assert_eq!(a.get_map("days").ensure_mergeable_list("monday").unwrap().len(), 2);
/// ```
///
/// The key is an ordinary entry, which the last writer wins. Deleting or overwriting it, also with
/// a child of another kind, only hides the child. Ensuring it again brings its content back, and
/// the event for that holds the whole content. To be rid of the content, clear the child first.
///
/// ## Errors
///
/// - `ArgErr` if the key holds anything but null or a mergeable child, or if the keys that lead to
///   the child from the nearest ordinary container take more than about 16 kB.
/// - `MisuseDetachedContainer` if the map is not in a document.
impl LoroMap {
    /// Get the [mergeable](#mergeable-children) map at `key`, and show it if it is not shown.
    pub fn ensure_mergeable_map(&self, key: &str) -> LoroResult<LoroMap> {
        self.ensure_mergeable(key, ContainerType::Map)
    }

    /// Get the [mergeable](#mergeable-children) list at `key`, and show it if it is not shown.
    pub fn ensure_mergeable_list(&self, key: &str) -> LoroResult<LoroList> {
        self.ensure_mergeable(key, ContainerType::List)
    }

    /// Get the [mergeable](#mergeable-children) movable list at `key`, and show it if it is not shown.
    pub fn ensure_mergeable_movable_list(&self, key: &str) -> LoroResult<LoroMovableList> {
        self.ensure_mergeable(key, ContainerType::MovableList)
    }

    /// Get the [mergeable](#mergeable-children) text at `key`, and show it if it is not shown.
    pub fn ensure_mergeable_text(&self, key: &str) -> LoroResult<LoroText> {
        self.ensure_mergeable(key, ContainerType::Text)
    }

    /// Get the [mergeable](#mergeable-children) tree at `key`, and show it if it is not shown.
    pub fn ensure_mergeable_tree(&self, key: &str) -> LoroResult<LoroTree> {
        self.ensure_mergeable(key, ContainerType::Tree)
    }

    /// Get the [mergeable](#mergeable-children) counter at `key`, and show it if it is not shown.
    #[cfg(feature = "counter")]
    pub fn ensure_mergeable_counter(&self, key: &str) -> LoroResult<LoroCounter> {
        self.ensure_mergeable(key, ContainerType::Counter)
    }

    fn ensure_mergeable<C: ContainerTrait>(&self, key: &str, kind: ContainerType) -> LoroResult<C> {
        let child = self.handler.ensure_mergeable(key, kind)?;
        let child = C::Handler::from_handler(child).expect("the child has the kind asked for");
        Ok(C::from_handler(child))
    }
}
