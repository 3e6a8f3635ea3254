//! A force that the user writes.

use rockfall::{Error, Force, Scene, glam::Vec3};

use crate::support::*;

const SPRING: &str = "struct Uniforms { stiffness: f32 }
fn force(body: ForceInput, uniforms: Uniforms) -> Wrench {
    let pull = -uniforms.stiffness * body.mass * body.position;
    return Wrench(pull, vec3f(0.0, 0.0, 0.1));
}";

fn spring(wgsl: &str) -> rockfall::Result<Force> {
    Force::new(wgsl, 4.0_f32, |body, stiffness| [-stiffness * body.mass * body.position, Vec3::Z * 0.1])
}

#[test]
fn a_force_acts_with_its_uniforms_until_it_is_removed() {
    let scene = weightless()
        .body(ball("bob", 0.5, [1.0, 0.0, 0.0]).mass(10.0))
        .body(ball("twin", 0.1, [-1.0, 9.0, 0.0]).mask(0));
    on_both(&scene, |world| {
        let (force, origin) = (spring(SPRING).unwrap(), world.origin());
        let start = world.the("bob").position - origin;
        world.set_own_force(Some(force.clone())).unwrap();
        let bob = world.run_to(0.5).the("bob");
        near((bob.position - origin).distance(start * 1.0_f64.cos()) / start.length(), 0.0, 0.01);
        near(bob.angular_velocity.z, 0.05, 1e-4);
        world.set_own_force(Some(force.uniforms(0.0_f32).unwrap())).unwrap();
        let coasting = world.run_to(1.0).the("bob");
        assert_eq!(coasting.velocity, bob.velocity);
        world.set_own_force(None).unwrap();
        near(world.run_to(1.2).the("bob").angular_velocity.z, 0.1, 1e-4);
    });
}

#[test]
fn a_force_wakes_a_sleeper() {
    on_both(
        &Scene::new().body(ground().material(slick())).body(cube("crate", 1.0, [3.0, 0.5, 0.0]).material(slick())),
        |world| {
            assert!(!world.run_to(1.0).the("crate").awake);
            let wgsl = "struct Uniforms { push: f32 }
            fn force(body: ForceInput, u: Uniforms) -> Wrench { return Wrench(vec3f(u.push * body.mass, 0, 0), vec3f()); }";
            let push = Force::new(wgsl, 2.0_f32, |body, push| [Vec3::X * push * body.mass, Vec3::ZERO]).unwrap();
            world.set_own_force(Some(push)).unwrap();
            near(world.run_to(1.5).the("crate").velocity.x, 1.0, 0.04);
        },
    );
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    let line = |wgsl: &str| match spring(wgsl) {
        Err(Error::Shader { line, .. }) => line,
        other => panic!("{other:?}"),
    };
    assert_eq!(line(&SPRING.replace("body.mass", "body.weight")), Some(3));
    assert_eq!(line(&SPRING.replace("Wrench(pull,", "Wrench(pull.x,")), Some(4));
    assert_eq!(line(&SPRING.replace("position;", "position")), Some(4));
    assert_eq!(line(&format!("{SPRING}\n@group(0) @binding(5) var<uniform> own: f32;")), Some(6));
    assert_eq!(line(""), None);
    assert!(matches!(spring(&SPRING.replace("f32 }", "f32, more: f32 }")), Err(Error::Invalid { .. })));
}
