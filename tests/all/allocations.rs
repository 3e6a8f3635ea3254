//! A world of bodies that has settled allocates nothing in a step on the CPU.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    sync::atomic::{AtomicUsize, Ordering},
};

use rockfall::{rayon::ThreadPoolBuilder, *};

use crate::support::*;

thread_local! {
    static COUNTER: Cell<Option<&'static AtomicUsize>> = const { Cell::new(None) };
}

/// Counts on the threads that have a counter. Growing goes through `alloc` too.
struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNTER.get().inspect(|count| _ = count.fetch_add(1, Ordering::Relaxed));
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// In the fourth second.
fn allocations(scene: &Scene) -> usize {
    let count: &AtomicUsize = Box::leak(Box::default());
    let pool = ThreadPoolBuilder::new().num_threads(2).start_handler(move |_| COUNTER.set(Some(count)));
    pool.build().unwrap().install(|| {
        let mut world = on_cpu(scene);
        world.run_to(3.0);
        assert!(count.swap(0, Ordering::Relaxed) > 0);
        world.run_to(4.0);
        count.load(Ordering::Relaxed)
    })
}

fn stacks() -> Body {
    cube("cube", 0.5, [0.0, 0.25, 0.0]).grid(Grid::new([12, 3, 12], [0.8, 0.5, 0.8]))
}

#[test]
fn stacks_allocate_nothing_awake_or_asleep() {
    for scene in [awake(), Scene::new()] {
        assert_eq!(allocations(&scene.body(ground()).body(stacks())), 0);
    }
}

#[test]
fn nor_do_joints_zones_meshes_and_events() {
    let floor = Body::fixed(terrain([4, 4], 4.0, |_, _| 0.0)).position([-3.0, 0.0, -3.0]);
    let scene = Scene::new().events(EventFilter::default()).body(floor).body(stacks());
    let scene =
        scene.body(cube("door", 0.5, [0.0, 5.0, 0.0])).joint(Joint::hinge("door", [0.0, 1.0, 0.0]).motor(90.0, 1e4));
    let pond = Zone::new(Shape::cuboid([3.0; 3])).position([20.0, 0.0, 0.0]).water(Water::default());
    let float = cube("float", 0.4, [20.0, 1.5, 0.0]).material(Material::default().density(500.0));
    assert_eq!(allocations(&scene.zone(pond).body(float)), 0);
}
