//! The motion of one body, apart from its contacts: forces, edits and the integrator. The host and the CPU backend
//! both use them.

pub mod edits;
pub mod forces;
pub mod freedom;
pub mod integrate;
pub mod joint;
pub mod motion;
pub mod particle_pair;
mod solver_body;
mod tumbling;

pub use solver_body::SolverBody;
