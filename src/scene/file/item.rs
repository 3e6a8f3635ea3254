//! Walking the tree, so that every mistake knows its key and no key goes unread.

use super::{
    fault::{Fault, Result},
    tree::{Node, Value},
    values::Read,
};
use crate::{Error, scene::check};

/// A key at least this like a missing one, from 0 to 1, is taken for a misspelling of it.
const MISSPELT: f64 = 0.85;

/// A value, and the dotted path of keys that leads to it.
pub struct Item<'a> {
    pub node: &'a Node,
    path: String,
}

impl<'a> Item<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self { node, path: String::new() }
    }

    pub fn read<T: Read>(&self) -> Result<T> {
        T::read(self)
    }

    pub fn fault(&self, problem: impl std::fmt::Display) -> Fault {
        self.node.place.fault(format!("`{}` {problem}", self.path))
    }

    /// For a value that is well formed, but names or describes something that failed to load.
    pub fn unusable(&self, error: Error) -> Fault {
        if error.is_bad_input() { self.fault(format!("cannot be used: {error}")) } else { Fault::Machine(error) }
    }

    pub fn expected(&self, what: &str) -> Fault {
        self.fault(format!("must be {what}, not {}", self.node.describe()))
    }

    /// Places an error from a definition's own checks at the key it names, or as near as the file goes.
    pub fn blame(&self, error: Error) -> Fault {
        let mut node = self.node;
        if let Error::Invalid { key, .. } | Error::UnknownName { key, .. } = &error {
            node = key.split('.').fold(node, |node, step| node.get(step).unwrap_or(node));
        }
        if error.is_bad_input() { node.place.fault(error.to_string()) } else { Fault::Machine(error) }
    }

    pub fn list(&self) -> Option<impl ExactSizeIterator<Item = Self> + use<'a, '_>> {
        let Value::List(items) = &self.node.value else { return None };
        Some(items.iter().map(|node| Self { node, path: self.path.clone() }))
    }

    /// The entries of a table whose keys are the user's own names.
    pub fn entries(&self) -> Result<impl Iterator<Item = (&'a str, Self)> + use<'a, '_>> {
        let Value::Table(entries) = &self.node.value else { return Err(self.expected("a table")) };
        Ok(entries.iter().map(|(key, node)| (key.as_str(), self.child(key, node))))
    }

    /// Reads a table. A key that `read` did not ask for is unknown, and an error.
    pub fn table<T>(&self, read: impl FnOnce(&mut Table<'a, '_>) -> Result<T>) -> Result<T> {
        let mut entries = self.entries()?;
        let mut table = Table { item: self, known: Vec::new() };
        let value = read(&mut table)?;
        match entries.find(|(key, _)| !table.known.contains(key)) {
            Some((key, item)) => Err(table.unknown(key, &item)),
            None => Ok(value),
        }
    }

    /// Picks by a keyword, in any case.
    pub fn keyword<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let words = || choices.iter().map(|(word, _)| *word);
        let all = || words().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(", ");
        let given = self.node.text().ok_or_else(|| self.expected(&format!("one of {}", all())))?;
        let choice = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given)).ok_or_else(|| {
            let nearest = check::nearest(given, words()).unwrap_or_default();
            self.fault(format!("cannot be {given:?}; the nearest is {nearest:?}, of {}", all()))
        })?;
        Ok(choice.1)
    }

    fn child(&self, key: &str, node: &'a Node) -> Self {
        Self { node, path: if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) } }
    }
}

/// A table being read, and the keys asked of it so far.
pub struct Table<'a, 'i> {
    item: &'i Item<'a>,
    known: Vec<&'static str>,
}

impl<'a> Table<'a, '_> {
    pub fn optional(&mut self, key: &'static str) -> Option<Item<'a>> {
        self.known.push(key);
        self.item.node.get(key).map(|node| self.item.child(key, node))
    }

    pub fn required(&mut self, key: &'static str) -> Result<Item<'a>> {
        self.optional(key).ok_or_else(|| self.missing(&[key]))
    }

    /// Leaves `field` at its default if the key is absent.
    pub fn fill<T: Read>(&mut self, key: &'static str, field: &mut T) -> Result<()> {
        if let Some(item) = self.optional(key) {
            *field = item.read()?;
        }
        Ok(())
    }

    /// The tables written as `[[key]]`.
    pub fn tables(&mut self, key: &'static str) -> Result<Vec<Item<'a>>> {
        let Some(item) = self.optional(key) else { return Ok(Vec::new()) };
        let tables = item.list().ok_or_else(|| item.fault(format!("must be written [[{key}]], with two brackets")))?;
        Ok(tables.collect())
    }

    /// The value of whichever of two keys is there. Having both or neither is an error.
    pub fn either(&mut self, first: &'static str, second: &'static str) -> Result<Either<'a>> {
        match (self.optional(first), self.optional(second)) {
            (Some(item), None) => Ok(Either::First(item)),
            (None, Some(item)) => Ok(Either::Second(item)),
            (Some(_), Some(item)) => Err(item.fault(format!("cannot stand beside `{first}`; give one of them"))),
            (None, None) => Err(self.missing(&[first, second])),
        }
    }

    fn missing(&self, keys: &[&str]) -> Fault {
        let misspelt = |given: &str| {
            let alike = |key: &&str| strsim::jaro_winkler(&given.to_lowercase(), key) >= MISSPELT;
            !self.known.contains(&given) && keys.iter().any(alike)
        };
        match self.item.entries().into_iter().flatten().find(|(given, _)| misspelt(given)) {
            Some((given, item)) => self.unknown(given, &item),
            None => self.item.fault(format!("needs the key `{}`", keys.join("` or `"))),
        }
    }

    fn unknown(&self, key: &str, item: &Item) -> Fault {
        let nearest = check::nearest(key, self.known.iter().copied()).unwrap_or_default();
        item.fault(format!("is an unknown key; the nearest known key is `{nearest}`"))
    }
}

pub enum Either<'a> {
    First(Item<'a>),
    Second(Item<'a>),
}
