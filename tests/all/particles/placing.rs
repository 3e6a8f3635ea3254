//! Particles from a list, and poured into a shape.

use rockfall::{
    Emitter, Grid, ListedParticle, Particles, Radii, Scene, Shape,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

#[test]
fn a_list_is_placed_in_order_about_its_position() {
    let list = [
        ListedParticle::new([1.0, 0.0, 0.0]).radius(0.2).velocity([1.0, 0.0, 0.0]),
        ListedParticle::new([0.0, 3.0, 0.0]).radius(0.1),
    ];
    let set = Particles::new(1.0).list(list).position([1e6, 0.0, 0.0]).velocity([0.0, 2.0, 0.0]);
    on_both(&Scene::new().particles(set.rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2))), |world| {
        let [first, second] = world.particles().unwrap()[..] else { panic!("there should be two") };
        assert!(first.position.abs_diff_eq(DVec3::new(1e6, 0.0, -1.0), 1e-6) && first.radius == 0.2, "{first:?}");
        assert!(first.velocity.abs_diff_eq(Vec3::new(0.0, 2.0, -1.0), 1e-6) && second.radius == 0.1, "{first:?}");
    });
}

#[test]
fn a_poured_shape_holds_a_random_packing_with_no_overlap() {
    let shapes = [
        (Shape::cuboid([1.2; 3]), 1.728, 0.5),
        (Shape::sphere(0.7), 1.437, 0.44),
        (Shape::cylinder(0.6, 1.2), 1.357, 0.48),
        (Shape::capsule(0.5, 2.0), 1.309, 0.44),
        (Shape::hull([[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]]).unwrap(), 1.333, 0.4),
    ];
    for (shape, volume, least) in shapes {
        let sand = Particles::new(Radii::uniform(0.04, 0.06)).fill(shape.clone());
        let grains = on_cpu(&Scene::new().particles(sand)).particles().unwrap();
        let filled: f32 = grains.iter().map(|grain| 4.189 * grain.radius.powi(3)).sum();
        assert!((least..0.6).contains(&(filled / volume)), "{} of {shape:?}", filled / volume);
        for (index, a) in grains.iter().enumerate() {
            assert!(
                grains[..index].iter().all(|b| a.position.distance(b.position) > 0.99 * f64::from(a.radius + b.radius))
            );
        }
    }
}

#[test]
fn what_cannot_be_placed_is_refused() {
    let sand = || Particles::new(0.05);
    let refusal = |scene: Scene| scene.validate().unwrap_err().to_string();
    let cases = [
        (sand().fill(Shape::plane()), "must be a box"),
        (sand().fill(Shape::sphere(0.04)), "too small"),
        (sand().fill(Shape::cuboid([900.0; 3])), "particles"),
        (sand().fill(Shape::sphere(1.0)).grid(Grid::new([2, 1, 1], [1.0; 3])), "grid"),
        (sand().list([ListedParticle::new([0.0; 3]).radius(0.1), [1.0; 3].into()]), "all of a list"),
    ];
    for (particles, cause) in cases {
        let problem = refusal(Scene::new().particles(particles));
        assert!(problem.contains(cause), "{problem}");
    }
    assert!(
        refusal(Scene::new().emitter(Emitter::particles(sand().list([[0.0; 3]])).per_second(1.0))).contains("no place")
    );
}

#[cfg(feature = "import")]
#[test]
fn a_scene_reads_a_list_from_csv_or_numpy() {
    let folder = tempfile::tempdir().unwrap();
    let npy = |fields: &str, numbers: &[f32]| {
        let header = format!("{{'descr': '<f4', {fields}, }}\n");
        let numbers = numbers.iter().flat_map(|number| number.to_le_bytes());
        b"\x93NUMPY\x01\x00"
            .iter()
            .copied()
            .chain([header.len() as u8, 0])
            .chain(header.bytes())
            .chain(numbers)
            .collect::<Vec<_>>()
    };
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path().join("list"), bytes).unwrap();
        std::fs::write(folder.path().join("scene.toml"), "[[particles]]\nfile = \"list\"").unwrap();
        Scene::load(folder.path().join("scene.toml")).map_err(|error| error.to_string())
    };
    let by_rows = npy("'fortran_order': False, 'shape': (2, 4)", &[1.0, 2.0, 3.0, 0.25, 4.0, 5.0, 6.0, 0.5]);
    let by_columns = npy("'fortran_order': True, 'shape': (2, 4)", &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0, 0.25, 0.5]);
    for bytes in [b"x,y,z,radius\n1,2,3,0.25\n4,5,6,0.5", &by_rows[..], &by_columns] {
        let grains = on_cpu(&load(bytes).unwrap()).particles().unwrap();
        assert_eq!((grains.len(), grains[1].position, grains[1].radius), (2, DVec3::new(4.0, 5.0, 6.0), 0.5));
    }
    assert!(load(&by_rows[..by_rows.len() - 1]).unwrap_err().contains("cut short"));
    assert!(load(b"x,y,z,radius\n1,2,3,0.25\n4,5,six,0.5").unwrap_err().contains("list: line 3"));
    assert!(load(b"x,y,z\n#N/A,2,3\n4,5,6").unwrap_err().contains("list: line 2"));
    assert!(load(b"1,2,3").unwrap_err().contains("`radius`"));
}
