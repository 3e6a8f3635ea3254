//! `rockfall view`.

use clap::Args;

use super::{
    console,
    failure::{Failure, Result},
    options::{self, BackendOption, SceneOptions},
};
use crate::{Viewer, blocking::block_on, viewer};

#[derive(Args)]
#[command(mut_arg("scene", |scene| scene.required(false).default_value("quarry")), after_help = viewer::key_list())]
pub struct View {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    backend: BackendOption,
}

impl View {
    pub fn execute(&self) -> Result<()> {
        self.backend.start_threads()?;
        let mut viewer = Viewer::new(self.scene.load()?).backend(self.backend.choice()).watching(&self.scene.scene);
        if let Some(gpu) = self.backend.adapter.chosen()? {
            viewer = viewer.gpu(&gpu);
        }
        let read = || self.scene.load().map_err(Failure::message);
        Ok(block_on(viewer.run_with(None, Box::new(read), |world| {
            options::announce(world);
            console::note(viewer::key_list());
        }))?)
    }
}
