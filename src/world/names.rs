//! Finding things by name without going through them all.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

/// The keys that have each name.
#[derive(Clone)]
pub struct NameIndex<Key>(HashMap<Arc<str>, BTreeSet<Key>>);

impl<Key> Default for NameIndex<Key> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Key: Copy + Ord> NameIndex<Key> {
    pub fn insert(&mut self, name: &Arc<str>, key: Key) {
        self.0.entry(name.clone()).or_default().insert(key);
    }

    pub fn remove(&mut self, name: &str, key: Key) {
        if self.0.get_mut(name).is_some_and(|keys| keys.remove(&key) && keys.is_empty()) {
            self.0.remove(name);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }

    /// In order.
    pub fn get(&self, name: &str) -> impl Iterator<Item = Key> + use<'_, Key> {
        self.0.get(name).into_iter().flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_goes_with_its_last_key() {
        let (mut index, name) = (NameIndex::default(), Arc::from("crate"));
        [7, 3].into_iter().for_each(|key| index.insert(&name, key));
        assert_eq!(index.get("crate").collect::<Vec<_>>(), [3, 7]);
        index.remove("crate", 3);
        assert_eq!(index.get("crate").collect::<Vec<_>>(), [7]);
        index.remove("crate", 7);
        assert!(index.0.is_empty());
    }
}
