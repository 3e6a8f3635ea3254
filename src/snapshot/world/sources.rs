//! Checks of saved particles, their families and emitters.

use crate::{
    Particles, Result,
    layout::{NONE, Particle, Tag},
    scene::{Emitted, Form, Sizes, check::Check, limits},
    snapshot::{rows::ParticleRow, stored::ensure},
    world::{emitters::Source, particles::families::Families},
};

pub fn validate_families(families: &Families) -> Result<()> {
    if let Sizes(Some((least, most))) = families.sizes {
        let check = Check::new("particles", "");
        [least, most].into_iter().try_for_each(|radius| check.within("radius", radius, limits::PARTICLE_RADIUS))?;
        ensure(least <= most && most <= 1.001 * limits::RADIUS_RATIO * least, "its particles differ too much in size")?;
    }
    for (_, lineage) in families.iter() {
        let deaths = lineage.deaths.iter().map(|&(_, serial)| serial);
        let blocks = lineage.ids.keys().map(|block| block.saturating_mul(limits::PARTICLES));
        let born = deaths.chain(blocks).chain([lineage.first_alive]).all(|serial| serial <= lineage.born);
        let Particles { body, radii, .. } = &*lineage.definition;
        let fits = |radius| matches!(body.shape.0, Form::Sphere { .. }) || radius == radii.range().0 && radius <= 0.35;
        ensure(fits(radii.range().1) && lineage.definition.stretch() <= 2.0, "an agent is out of range")?;
        ensure(born, "a family of particles counts more than were born")?;
        ensure(lineage.definition.widen(families.sizes)?.0 == families.sizes.0, "a particle is of an unlisted size")?;
    }
    Ok(())
}

pub fn validate_emitter(source: &Source, families: &Families, steps: u64) -> Result<()> {
    source.definition.validate()?;
    Check::new("emitter", &source.definition.body().name).vector("position", source.position, limits::COORDINATE)?;
    Check::new("emitter", "").within("per_second", source.retimed.unwrap_or_default().x, limits::EMISSION)?;
    let in_family = match &source.definition.emits {
        Emitted::Bodies(_) => source.family == NONE,
        Emitted::Particles(own) => families
            .get(source.family)
            .is_some_and(|lineage| lineage.open && lineage.definition.radii.range() == own.radii.range()),
    };
    ensure(in_family && source.added_at <= steps, "an emitter has the wrong family or age")
}

pub fn particles(rows: &[ParticleRow], families: &Families) -> Result<(Vec<Particle>, Vec<Tag>)> {
    ensure(rows.len() as u64 <= limits::PARTICLES, "it has more particles than a world holds")?;
    let ranges: Vec<_> =
        families.lineages.iter().map(|lineage| Some(lineage.as_ref()?.definition.radii.range())).collect();
    let records = |row: &ParticleRow| {
        let range = ranges.get(row.family as usize).copied().flatten();
        let belongs = range.is_some_and(|(least, most)| (0.999 * least..=1.001 * most).contains(&row.radius));
        ensure(belongs, "a particle is of no family")?;
        row.records()
    };
    rows.iter().map(records).collect()
}
