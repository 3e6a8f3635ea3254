//! Links a shader with what it imports. Imports are WESL's, and `package` is the folder `shaders/`.

use std::borrow::Cow;

use include_dir::{Dir, include_dir};
use wesl::{CompileOptions, ModulePath, NoMangler, ResolveError, Resolver, syntax::PathOrigin};

use crate::layout::{wgsl::record, *};

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// Manifolds are stored in blocks of this many, row by row, so that neighbouring threads read neighbouring bytes.
pub const MANIFOLD_BLOCK: usize = 32;
pub const MANIFOLD_ROWS: usize = size_of::<Manifold>() / 16;

/// The whole WGSL of one entry point, which is in `file` or, if that is not empty, in `main`.
pub fn link(file: &str, main: &str, entry_point: &str) -> Result<String, String> {
    // Names are kept, since a binding gets the buffer of its name. The prelude is unknown to WESL, so naga validates.
    let mut options = CompileOptions { validate: false, keep: Some(vec![entry_point.into()]), ..Default::default() };
    options.features.flags.insert("FOR_PARTICLES".into(), file.starts_with("particles/").into());
    let root = if main.is_empty() { file } else { "main" };
    let root = ModulePath::new(PathOrigin::Absolute, root.split('/').map(String::from).collect());
    let linked = wesl::compile(&root, &Files { main }, &NoMangler, &options).map_err(|error| error.to_string())?;
    let features: String = FEATURES.iter().map(|(name, _)| format!("override {name}: bool = true;\n")).collect();
    Ok(format!("{}{features}{}{linked}", wgsl::declarations(), include_str!("../../shaders/core/uniforms.wgsl")))
}

struct Files<'a> {
    main: &'a str,
}

impl Resolver for Files<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        Ok(match path.components.join("/").as_str() {
            "main" => self.main.into(),
            "generated/geometry" => (binding(40, "read", "geometry") + &wgsl::geometry_loaders()).into(),
            "generated/old_manifolds" => manifolds(41, "read", "old_manifolds", "load_old_manifold").into(),
            "generated/manifolds" => manifolds(42, "read", "manifolds", "load_manifold").into(),
            "generated/writable_manifolds" => writable_manifolds().into(),
            "generated/fresh_manifolds" => fresh_manifolds().into(),
            name => {
                let text = SHADERS.get_file(format!("{name}.wgsl")).and_then(|file| file.contents_utf8());
                text.ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "not in shaders/".into()))?.into()
            }
        })
    }
}

fn binding(number: u32, access: &str, name: &str) -> String {
    format!("@group(0) @binding({number}) var<storage, {access}> {name}: array<vec4u>;\n")
}

/// The place in a buffer of one row of the manifold at index `at`.
fn row_of(buffer: &str, row: usize) -> String {
    let (block, first) = (MANIFOLD_BLOCK, row * MANIFOLD_BLOCK);
    format!("{buffer}[at / {block}u * {}u + {first}u + at % {block}u]", block * MANIFOLD_ROWS)
}

fn manifolds(number: u32, access: &str, buffer: &str, loader: &str) -> String {
    binding(number, access, buffer) + &record("Manifold").loader(loader, |row| row_of(buffer, row))
}

fn fresh_manifolds() -> String {
    let storer =
        record("Manifold").storer("store_fresh_manifold", 0..MANIFOLD_ROWS, |row| row_of("fresh_manifolds", row));
    manifolds(43, "read_write", "fresh_manifolds", "load_fresh_manifold") + &storer
}

fn writable_manifolds() -> String {
    let (impulses, rolling) = (std::mem::offset_of!(Manifold, impulses) / 16, MANIFOLD_ROWS - 1);
    let storers = [
        ("store_manifold", 0..MANIFOLD_ROWS),
        ("store_impulses", impulses..rolling),
        ("store_rolling", rolling..MANIFOLD_ROWS),
    ];
    let storers = storers.map(|(name, rows)| record("Manifold").storer(name, rows, |row| row_of("manifolds", row)));
    manifolds(42, "read_write", "manifolds", "load_manifold") + &storers.concat()
}
