//! Tests that need the backend's insides.

mod batches;
mod budgets;
mod capacities;
mod compilers;
mod hazards;

use super::Simulation;
use crate::{World, backend::Engine};

fn simulation(world: &mut World) -> &mut Simulation {
    let Engine::Gpu(simulation) = &mut world.engine else { panic!("the world is not on a GPU") };
    simulation
}
