//! What many things may share. Each is stored once, and referred to by its index.

use std::{collections::HashMap, sync::Arc};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    definitions::validate_body,
    shapes::{validate_compound, validate_hull, validate_mesh},
    stored::{Stored, damaged},
};
use crate::{
    Body, Heightfield, Keyframe, Particles, Result, Zone,
    scene::{Compound, hull::Hull, mesh::Mesh},
};

/// Each shelf may refer to those before it.
macro_rules! shelves {
    ($($shelf:ident: $type:ty as $owned:ty, $validate:expr;)*) => {
        #[derive(Default, Serialize, Deserialize)]
        pub struct Forms { $(#[serde(default)] $shelf: Vec<<$owned as Stored>::Form>,)* }

        /// What has been read.
        #[derive(Default)]
        pub struct Shelves { $($shelf: Vec<Arc<$type>>,)* }

        impl Shelves {
            pub fn load(forms: Forms) -> Result<Self> {
                let mut shelves = Self::default();
                $(for form in forms.$shelf {
                    let (item, validate): (_, fn(&$owned) -> Result<()>) = (<$owned as Stored>::load(form, &shelves)?, $validate);
                    validate(&item)?;
                    shelves.$shelf.push(item.into());
                })*
                Ok(shelves)
            }
        }

        $(impl Stored for Arc<$type> {
            type Form = u32;

            fn store(&self, library: &mut Library) -> u32 {
                let address = Arc::as_ptr(self).addr();
                if let Some(&index) = library.indices.get(&address) {
                    return index;
                }
                let form = Owned::<$owned>::with(&**self, |item| item.store(library));
                library.forms.$shelf.push(form);
                *library.indices.entry(address).or_insert(library.forms.$shelf.len() as u32 - 1)
            }

            fn load(index: u32, shelves: &Shelves) -> Result<Self> {
                let missing = || damaged(concat!("it refers past the end of its ", stringify!($shelf)));
                shelves.$shelf.get(index as usize).cloned().ok_or_else(missing)
            }
        })*
    };
}

shelves! {
    names: str as String, |_| Ok(());
    fields: [Vec3] as Vec<Vec3>, |_| Ok(());
    keyframes: [Keyframe] as Vec<Keyframe>, |_| Ok(());
    meshes: Mesh as Mesh, validate_mesh;
    hulls: Hull as Hull, validate_hull;
    compounds: Compound as Compound, validate_compound;
    heightfields: Heightfield as Heightfield, Heightfield::validate;
    bodies: Body as Body, validate_body;
    zones: Zone as Zone, Zone::validate;
    particles: Particles as Particles, Particles::validate;
}

/// What is being written. All that is put in must outlive the writing, since it is known by its address.
#[derive(Default)]
pub struct Library {
    pub forms: Forms,
    indices: HashMap<usize, u32>,
}

/// Lends a value as the type that has a form.
trait Owned<T> {
    fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R;
}

impl<T> Owned<T> for T {
    fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        work(self)
    }
}

impl Owned<String> for str {
    fn with<R>(&self, work: impl FnOnce(&String) -> R) -> R {
        work(&self.into())
    }
}

impl<T: Clone> Owned<Vec<T>> for [T] {
    fn with<R>(&self, work: impl FnOnce(&Vec<T>) -> R) -> R {
        work(&self.into())
    }
}
