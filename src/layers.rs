//! Holds the crate's modules in their layers, by reading the paths in its source. Test modules are exempt.

use std::{collections::BTreeMap, fs, path::PathBuf};

/// From the lowest up. A module may use those of earlier lines, and no other on its own line.
const LAYERS: &[&[&str]] = &[
    &["error", "id", "portable", "staged"],
    &["blocking", "layout", "memory"],
    &["geometry"],
    &["dynamics"],
    &["scene"],
    &["bake", "navigation"],
    &["backend", "cpu", "gpu"],
    &["world"],
    &["snapshot"],
    &["render", "verify"],
    &["export", "report"],
    &["viewer"],
    &["cli", "page"],
];

fn may_use(user: &str, used: &str) -> bool {
    let rank = |module| {
        let found = LAYERS.iter().position(|layer| layer.contains(&module));
        found.unwrap_or_else(|| panic!("the module `{module}` has no place in LAYERS"))
    };
    match (user, used) {
        _ if user == used => true,
        // The interface calls both backends, and they work on its state. Nothing else reaches either.
        ("backend", "cpu" | "gpu") | ("cpu" | "gpu", "backend") => true,
        (_, "cpu" | "gpu") => false,
        // An error's message quotes a limit.
        ("error", "scene") => true,
        _ => rank(used) < rank(user),
    }
}

/// A source file, without its comments and its tests.
struct Module {
    /// From the crate's root, which has none.
    path: Vec<String>,
    code: String,
}

fn modules(path: Vec<String>) -> Vec<Module> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src").join(path.join("/"));
    let files = [folder.join("lib.rs"), folder.join("mod.rs"), folder.with_extension("rs")];
    let text = files.iter().find_map(|file| fs::read_to_string(file).ok()).expect("every module has a file");
    let (mut children, mut code, mut is_test) = (Vec::new(), String::new(), false);
    for line in text.lines().map(|line| line.split("//").next().unwrap_or_default()) {
        let declared = line.split_once("mod ").filter(|(before, _)| before.is_empty() || before.starts_with("pub"));
        match declared.map(|(_, rest)| rest.strip_suffix(';')) {
            // Tests come last in a file.
            Some(None) if is_test => break,
            Some(Some(name)) if !is_test => children.extend(modules([&path[..], &[name.into()]].concat())),
            _ => code.extend([line, "\n"]),
        }
        is_test = line.starts_with("#[cfg(test)]") || line.starts_with("#[cfg(all(test");
    }
    std::iter::once(Module { path, code }).chain(children).collect()
}

/// The paths that the start of `text` spells: one, or one for each leaf of a `use` tree.
fn paths(text: &mut &str) -> Vec<Vec<String>> {
    *text = text.trim_start();
    if let Some(rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        *text = rest;
        while !text.trim_start().starts_with('}') {
            all.extend(paths(text));
            *text = text[text.find([',', '}']).expect("a group is closed")..].trim_start_matches(',');
        }
        *text = &text.trim_start()[1..];
        return all;
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"_*".contains(c)).unwrap_or(0));
    *text = rest.strip_prefix("::").unwrap_or(rest);
    let tails = if text.len() < rest.len() { paths(text) } else { vec![Vec::new()] };
    tails.into_iter().map(|tail| [vec![name.into()], tail].concat()).collect()
}

/// The paths that follow each `opening` in some code.
fn paths_after(opening: &str, code: &str) -> Vec<Vec<String>> {
    code.match_indices(opening).flat_map(|(at, _)| paths(&mut &code[at + opening.len()..])).collect()
}

/// The entry of `LAYERS` that a path lies in.
fn layer_of(path: &[String]) -> &str {
    match path {
        [outer, inner, ..] if outer == "backend" && (inner == "cpu" || inner == "gpu") => inner,
        _ => &path[0],
    }
}

/// The module that each name at the crate's root comes from.
fn exports(all: &[Module]) -> BTreeMap<String, String> {
    let mut owners = BTreeMap::new();
    for path in paths_after("pub use ", &all[0].code) {
        let names = match &path[..] {
            [owner @ .., _api, glob] if glob == "*" => {
                let module = all.iter().find(|module| module.path == owner).expect("a glob is of an inline module");
                paths_after("pub use ", &module.code)
            }
            _ => vec![path.clone()],
        };
        owners.extend(names.into_iter().filter_map(|mut name| Some((name.pop()?, path[0].clone()))));
    }
    // The handle of a device is public, and anything above the backends may hold one.
    owners.insert("Gpu".into(), "backend".into());
    owners
}

/// A line for each path that reaches into a layer that it may not use.
fn breaches(all: &[Module]) -> Vec<String> {
    let (owners, mut found) = (exports(all), Vec::new());
    for Module { path, code } in &all[1..] {
        let from_root = ["crate::".into(), format!("\nuse {}", "super::".repeat(path.len()))];
        for used in from_root.iter().flat_map(|opening| paths_after(opening, code)) {
            let layer = owners.get(&used[0]).map_or(layer_of(&used), String::as_str);
            if !may_use(layer_of(path), layer) {
                found.push(format!("{} uses {}, of `{layer}`", path.join("::"), used.join("::")));
            }
        }
    }
    found
}

/// The modules, of those that pass a test, whose code has a word.
fn naming(word: &str, passes: impl Fn(&[String]) -> bool) -> Vec<String> {
    let has_word = |code: &str| code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word);
    let all = modules(Vec::new()).into_iter().filter(|module| passes(&module.path) && has_word(&module.code));
    all.map(|module| module.path.join("::")).collect()
}

#[test]
fn each_module_uses_only_the_layers_below_it() {
    assert_eq!(breaches(&modules(Vec::new())), [""; 0]);
}

#[test]
fn a_path_into_a_higher_layer_is_found_however_it_is_spelt() {
    for (path, code, breach) in [
        ("bake::body", "use crate::{\n    Result,\n    {layout::*, world::{self}},\n};", "of `world`"),
        ("bake::body", "fn f(_: &crate::World) {}", "of `world`"),
        ("world::hits", "use crate::{Gpu, Snapshot};", "of `snapshot`"),
        ("world", "\nuse super::gpu::Simulation;", "of `gpu`"),
        ("gpu::jobs", "\nuse super::super::cpu;", "of `cpu`"),
        ("geometry::tree", "use crate::dynamics::motion;", "of `dynamics`"),
    ] {
        let mut all = modules(Vec::new());
        let before = breaches(&all).len();
        all.push(Module { path: path.split("::").map(String::from).collect(), code: code.into() });
        let found = breaches(&all).split_off(before);
        assert!(matches!(&found[..], [one] if one.ends_with(breach)), "{code}: {found:?}");
    }
}

#[test]
fn the_parts_of_a_world_do_not_know_its_facade() {
    let is_part = |path: &[String]| matches!(path, [world, part, ..] if world == "world" && part != "facade");
    assert_eq!(naming("World", is_part), [""; 0]);
}

#[test]
fn neither_the_world_nor_a_snapshot_asks_which_backend_it_has() {
    let all = modules(Vec::new());
    let users = all[1..].iter().filter(|module| ["world", "snapshot"].contains(&layer_of(&module.path)));
    let asking = users.filter(|module| module.code.contains("Engine::Cpu") || module.code.contains("Engine::Gpu"));
    assert_eq!(asking.map(|module| module.path.join("::")).collect::<Vec<_>>(), [""; 0]);
}

/// In a browser, that would fail whenever the GPU had work left.
#[test]
fn no_async_function_calls_a_blocking_twin() {
    let all = modules(Vec::new());
    let functions = || all.iter().flat_map(|module| module.code.split(" fn ").zip(module.code.split(" fn ").skip(1)));
    let twins: Vec<_> =
        functions().filter_map(|(_, function)| function.split_once(['(', '<'])?.0.strip_suffix("_async")).collect();
    assert!(twins.len() > 30);
    for (_, function) in functions().filter(|(before, _)| before.ends_with("async")) {
        let code: String = function.split_whitespace().collect();
        // A method of another type may have the same name, and is then awaited.
        let is_called = |name: &&&str| {
            let is_blocking = |rest: &str| rest.split(['?', ';']).next().is_some_and(|call| !call.contains(".await"));
            ["self", "world"].iter().any(|owner| code.split(&format!("{owner}.{name}(")).skip(1).any(is_blocking))
        };
        assert_eq!(twins.iter().find(is_called), None, "{function}");
    }
}
