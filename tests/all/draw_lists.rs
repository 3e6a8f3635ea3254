//! What a caller's renderer gets from a `DrawList`.

use rockfall::{
    Body, DrawList, Grid, Particles, Shape, World, Zone,
    glam::{Quat, Vec3},
    wgpu,
};

use crate::support::*;

fn read(buffer: &wgpu::Buffer) -> Vec<u32> {
    let (device, usage) = (gpu().device(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let size = buffer.size();
    let copy = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let (mut encoder, (done, mapped)) =
        (device.create_command_encoder(&Default::default()), std::sync::mpsc::channel());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, size);
    gpu().queue().submit([encoder.finish()]);
    copy.map_async(wgpu::MapMode::Read, .., move |outcome| done.send(outcome).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    copy.get_mapped_range(..).unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Fills a list of a model with 36 vertices, after one recorded step if `stepping`, and returns its instances.
fn drawn<const WORDS: usize>(world: &mut World, list: &mut DrawList, stepping: bool) -> Vec<[u32; WORDS]> {
    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    assert!(!stepping || world.record(&mut encoder).unwrap());
    world.fill(list, &mut encoder).unwrap();
    gpu().queue().submit([encoder.finish()]);
    let [36, count, 0, 0, 0] = read(list.arguments())[..] else { panic!("{:?}", read(list.arguments())) };
    read(list.instances()).as_chunks().0[..count as usize].to_vec()
}

fn vector(words: &[u32]) -> Vec3 {
    Vec3::from_slice(bytemuck::cast_slice(words))
}

#[test]
fn bodies_are_listed_by_layer_with_both_poses_as_the_world_grows() {
    let plank = Body::dynamic(Shape::cuboid([2.0, 0.2, 0.4])).name("plank").position([100.0, 5.0, 0.0]).layers(2);
    let post = Body::fixed(Shape::capsule(0.1, 1.0)).name("post").position([90.0, 0.0, 0.0]).layers(6);
    let scene = weightless().body(plank.velocity([6.0, 0.0, 0.0]).angular_velocity([0.0, 1.0, 0.0])).body(post);
    let mut world = World::with_gpu(&scene.body(ball("ball", 0.3, [80.0; 3])).zone(Zone::everywhere()), gpu()).unwrap();
    let (mut list, mut posts) = (DrawList::bodies(gpu(), 2, 36), DrawList::bodies(gpu(), 4, 36));

    let (before, instances) = (world.the("plank"), drawn::<20>(&mut world, &mut list, true));
    let (after, origin, slot) = (world.the("plank"), world.origin(), world.slot(before.id).unwrap());
    let plank = instances.iter().find(|instance| instance[19] == slot).unwrap();
    assert_eq!((instances.len(), plank[3], vector(&plank[16..])), (2, 3, Vec3::new(1.0, 0.1, 0.2)));
    for (words, state) in [(&plank[..8], after), (&plank[8..16], before)] {
        near((origin + vector(words).as_dvec3()).distance(state.position), 0.0, 1e-4);
        assert!(Quat::from_slice(bytemuck::cast_slice(&words[4..])).abs_diff_eq(state.rotation, 1e-6));
    }
    near(f32::from_bits(plank[11]), 6.0, 1e-4);
    let [post] = drawn::<20>(&mut world, &mut posts, false)[..] else { panic!("one body is on layer 2") };
    assert_eq!((post[3], vector(&post[16..])), (1, Vec3::new(0.1, 0.5, 0.1)));

    // Edits show with no step between.
    let ids = world.spawn_all([cube("crate", 0.5, [0.0; 3]).layers(2).grid(Grid::new([10; 3], [2.0; 3]))]).unwrap();
    world.remove_all([before.id, ids[0]]).unwrap();
    let mut slots: Vec<_> = drawn::<20>(&mut world, &mut list, false).iter().map(|instance| instance[19]).collect();
    slots.sort_unstable();
    let wanted = [world.id("post")].into_iter().chain(ids[1..].iter().copied()).map(|id| world.slot(id).unwrap());
    assert_eq!(slots, wanted.collect::<Vec<_>>());
}

#[test]
fn particles_are_listed_as_they_come_and_go() {
    let mut world = World::with_gpu(&weightless(), gpu()).unwrap();
    let mut list = DrawList::particles(gpu(), 36);
    assert!(drawn::<8>(&mut world, &mut list, false).is_empty());
    let red = Particles::new(0.1).color([1.0, 0.0, 0.0]).position([0.0, -3.0, 0.0]).velocity([0.0, 0.0, 6.0]);
    world.spawn_particles(red).unwrap();
    let [one] = drawn::<8>(&mut world, &mut list, true)[..] else { panic!("there is one particle") };
    near(vector(&one).distance(Vec3::new(0.0, -3.0, 0.1)), 0.0, 1e-4);
    assert_eq!((f32::from_bits(one[3]), vector(&one[4..]), one[7]), (0.1, Vec3::Z * 6.0, 0xff00_00ff));

    let cloud = world.spawn_particles(Particles::new(0.1).grid(Grid::new([10; 3], [1.0; 3]))).unwrap();
    let visible = |instances: Vec<[u32; 8]>| instances.iter().filter(|instance| instance[3] != 0).count();
    assert_eq!(visible(drawn(&mut world, &mut list, false)), 1001);
    world.remove_particles(cloud).unwrap();
    assert_eq!(visible(drawn(&mut world, &mut list, false)), 1);
    assert_eq!(drawn::<8>(&mut world, &mut list, true).len(), 1);
}

#[test]
fn the_cpu_backend_says_what_to_draw_from() {
    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    let error = on_cpu(&awake()).fill(&mut DrawList::particles(gpu(), 3), &mut encoder).unwrap_err();
    assert!(error.to_string().contains("interpolated_states"));
}

#[test]
fn thousands_of_models_are_listed_each_with_its_own_draw() {
    let model_of = |index: u32| index * index % 3001;
    let body = |index: u32| cube("crate", 0.5, [f64::from(index), 0.0, 0.0]).model(model_of(index));
    let mut world = World::with_gpu(&(0..2000).map(body).fold(weightless(), rockfall::Scene::body), gpu()).unwrap();
    let mut list = rockfall::ModelList::new(gpu());
    (0..3001).for_each(|number| list.set_model(number, number..number + 36, -7).unwrap());
    let ids = Vec::from_iter(world.bodies_named("crate"));
    world.set_model(ids[5], 3000).unwrap();
    world.set_model(ids[6], 5000).unwrap();
    world.remove(ids[7]).unwrap();
    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    world.fill_models(&mut list, &mut encoder).unwrap();
    gpu().queue().submit([encoder.finish()]);

    let (draws, starts, instances) = (read(list.arguments()), read(list.starts()), read(list.instances()));
    let mut listed = std::collections::BTreeSet::new();
    for (number, &[indices, count, first, base, _]) in (0..list.draw_count()).zip(draws.as_chunks().0) {
        assert_eq!((indices, first, base as i32), (36, number, -7));
        for instance in &instances.as_chunks::<20>().0[starts[number as usize] as usize..][..count as usize] {
            let id = world.body_in_slot(instance[19]).unwrap();
            assert!(world.body(id).unwrap().model() == number && listed.insert(id));
        }
    }
    assert_eq!(listed.len(), 1998);
}

#[test]
fn a_list_is_precise_near_its_own_origin() {
    let far = cube("far", 0.5, [50_000.123_4, 0.0, 0.0]).velocity([0.06, 0.0, 0.0]).layers(2);
    let mut world = World::with_gpu(&weightless().body(far).body(ball("ball", 0.1, [-50_000.0; 3])), gpu()).unwrap();
    let mut list = DrawList::bodies(gpu(), 2, 36);
    list.set_origin([50_000.0, 0.0, 0.0]);
    let [far] = drawn::<20>(&mut world, &mut list, true)[..] else { panic!("one body is on layer 1") };
    near(vector(&far).x, 0.1244, 1e-5);
    near(vector(&far[8..]).x, 0.1234, 1e-5);
}

#[test]
fn people_are_listed_with_their_ids_and_groups() {
    use rockfall::{Area, Crowd, Group};
    let area = |from: f64, to: f64| Area::rectangle([from, 0.0], [to, 4.0]).unwrap();
    let crowd = Crowd::new().walkable(area(0.0, 20.0)).goal("end", area(19.0, 20.0));
    let crowd = crowd.group(Group::at([[1.0, 1.0]]).goal("end")).group(Group::at([[5.0, 1.0], [5.0, 3.0]]).goal("end"));
    let scene = awake().body(ground()).crowd(crowd).particles(Particles::new(0.1).position([0.0, 9.0, 0.0]));
    let mut world = World::with_gpu(&scene, gpu()).unwrap();
    let mut people = drawn::<16>(world.run_to(0.5), &mut DrawList::people(gpu(), 36), true);
    people.sort_by_key(|person| person[10]);
    let agents = world.agents().unwrap();
    assert_eq!(Vec::from_iter(people.iter().map(|person| person[12])), [0, 1, 1]);
    for (person, agent) in people.iter().zip(agents) {
        assert_eq!(u64::from(person[10]) | u64::from(person[11]) << 32, agent.id.to_bits());
        near(world.origin().x + f64::from(vector(person).x), agent.position.x, 1e-3);
    }
}
