//! A caller's choice of threads.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use rockfall::{rayon::ThreadPoolBuilder, *};

use crate::support::*;

#[test]
fn a_bad_count_changes_nothing() {
    let mut world = on_cpu(&Scene::new());
    world.set_thread_count(3).unwrap();
    for count in [0, 1 << 20] {
        assert!(world.set_thread_count(count).unwrap_err().to_string().contains("threads"));
    }
    assert_eq!(world.thread_count(), 3);
}

#[test]
fn a_step_runs_on_the_callers_pool() {
    static SEEN: AtomicBool = AtomicBool::new(false);
    let mut world = on_cpu(&Scene::new().body(ball("ball", 0.1, [0.0; 3])));
    let pool = ThreadPoolBuilder::new().num_threads(2).thread_name(|_| "mine".into()).build().unwrap();
    world.set_thread_pool(Arc::new(pool));
    let wgsl = "struct Uniforms { unused: f32 }
    fn force(body: ForceInput, u: Uniforms) -> Wrench { return Wrench(); }";
    let force = Force::new(wgsl, 0.0_f32, |_, _| {
        SEEN.store(std::thread::current().name() == Some("mine"), Ordering::Relaxed);
        Default::default()
    });
    world.set_own_force(Some(force.unwrap())).unwrap();
    world.step().unwrap();
    assert!(SEEN.load(Ordering::Relaxed));
}
