//! The scenes of `examples/scenes`, embedded so that an installed binary has them.

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../examples/scenes/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "quarry.toml",
    "quarry-grass.obj",
    "quarry-rock.obj",
    "quarry-trees.obj",
    "seams.toml",
    "seams-strip.obj",
    "pyramid.toml",
    "harbour.toml",
    "wind-tunnel.toml",
    "hourglass.toml",
    "hourglass-funnel.obj",
    "avalanche.toml",
    "avalanche-slope.obj",
    "mountainside.toml",
    "mountainside.asc",
    "silo.toml",
    "demolition.toml",
    "ragdolls.toml",
    "machines.toml",
    "stadium.toml",
    "evacuation.toml",
    "office.toml",
    "office-floor.wkt",
    "office-ground.wkt",
];

/// Each scene's name, and the comment on its first line.
pub fn list() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(|(file, text)| {
        Some((file.strip_suffix(".toml")?, text.lines().next()?.trim_start_matches(['#', ' '])))
    })
}

pub fn scene(name: &str) -> Option<&'static str> {
    asset(&format!("{}.toml", name.to_lowercase()))
}

pub fn asset(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(file, _)| *file == name).map(|(_, text)| *text)
}
