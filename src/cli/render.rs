//! `rockfall render`.

use std::path::PathBuf;

use clap::Args;
use glam::DVec3;

use super::{
    console,
    failure::{Failure, Result},
    inputs, interrupt,
    options::{self, BackendOption, Length, SceneOptions},
};
use crate::{
    Coloring, HazardBand, Overlay, Picture, Scene, World,
    blocking::block_on,
    export::files,
    render::{
        self, Camera, Framing, Insight, Staging, Studio,
        movie::{Gif, Movie, Mp4},
    },
    scene::check::Check,
};

/// How many instants of a movie, after its first, its camera takes in.
const INSTANTS: u64 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
    Mp4,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    backend: BackendOption,
    #[command(flatten)]
    length: Length,
    /// A .png of the last frame, or a .gif or .mp4 of the whole run
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Width and height in pixels [default: 1280x720, and 640x360 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = width_and_height)]
    size: Option<[u32; 2]>,
    /// Where the camera stands [default: where it frames the bodies]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What the camera faces [default: the middle of the bodies]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// Degrees that the camera goes round its target by the last frame
    #[arg(long, value_name = "DEGREES", default_value = "0", allow_negative_numbers = true)]
    orbit: f32,
    /// A movie's frames a second [default: 25 for a GIF, 30 for an MP4]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Seconds simulated in a second of a movie
    #[arg(long, value_name = "X", default_value = "1", allow_negative_numbers = true)]
    pace: f64,
    /// What decides the colour of moving bodies
    #[arg(long, value_enum, value_name = "BY", default_value = "own", ignore_case = true)]
    color: Coloring,
    /// Colour the terrain by this band of its hazard map
    #[arg(long, value_enum, value_name = "BAND", ignore_case = true)]
    band: Option<HazardBand>,
    /// Lines to draw over the scene; may be repeated
    #[arg(long, value_enum, value_name = "OVERLAY", value_delimiter = ',', ignore_case = true)]
    show: Vec<Overlay>,
    /// Draw only this storey of the crowd's building
    #[arg(long, value_name = "NAME")]
    storey: Option<String>,
    /// Print how much of the moving bodies and particles was drawn in the last frame, as JSON
    #[arg(long)]
    json: bool,
}

fn width_and_height(text: &str) -> std::result::Result<[u32; 2], String> {
    let sides = text.split_once(['x', 'X']).and_then(|(a, b)| Some([a.parse().ok()?, b.parse().ok()?]));
    let size = sides.ok_or("it must be two whole numbers, as in 1280x720")?;
    Picture::check_size(size).map_err(|error| error.to_string())?;
    Ok(size)
}

fn point(text: &str) -> std::result::Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point.filter(|point| point.is_finite()).ok_or("it must be three numbers, as in 20,8,-15")
}

impl Render {
    pub fn execute(&self) -> Result<()> {
        self.backend.start_threads()?;
        let (scene, inputs) = self.scene.load_with_inputs()?;
        inputs::protect(&inputs, [&self.out])?;
        // Nobody would drain the events.
        let hazard_map = scene.hazard_map.clone().or(self.band.map(|_| "".into()));
        let scene = Scene { events: None, hazard_map, ..scene };
        let steps = self.length.steps(&scene)?;
        let format = files::format(&self.out, &[("png", Format::Png), ("gif", Format::Gif), ("mp4", Format::Mp4)])?;
        let (size, fps, fastest) = match format {
            Format::Gif => ([640, 360], 25.0, Gif::FASTEST),
            _ => ([1280, 720], 30.0, 240.0),
        };
        let (size, fps, check) = (self.size.unwrap_or(size), self.fps.unwrap_or(fps), Check::new("option", ""));
        check.within("--fps", fps, 1.0..=fastest)?;
        check.within("--pace", self.pace, 1e-4..=1e4)?;
        check.within("--orbit", self.orbit, -1e5..=1e5)?;
        let placed = self.eye.zip(self.target);
        placed.map(|(eye, target)| Camera::looking(eye, target, DVec3::ZERO)).transpose()?;

        let file = files::create(&self.out)?;
        let gpu = self.backend.adapter.open()?;
        let mut studio = Studio::new(&gpu, size)?;
        let build = || render::world_to_draw(&scene, self.backend.choice(), &gpu);
        let mut world = build()?;
        self.storey.iter().try_for_each(|name| world.elevation_of(name).map(drop))?;
        options::announce(&world);
        if format != Format::Png {
            interrupt::listen();
        }
        let mut movie: Box<dyn Movie> = match format {
            Format::Gif => Box::new(files::written(&self.out, Gif::start(file, size, fps))?),
            Format::Mp4 => Box::new(files::written(&self.out, Mp4::start(file, size, fps))?),
            Format::Png => {
                console::progress(steps).wrap_iter(0..steps).try_for_each(|_| world.step())?;
                let camera = self.aim(block_on(Framing::of(&mut world))?.camera(studio.aspect()), &world)?;
                let staging = self.staging(&world, camera, 1.0);
                let picture = block_on(studio.take(&mut world, &staging))?;
                files::written(&self.out, picture.write_png(file))?;
                return self.summarise(&studio);
            }
        };

        let mut framing = Framing::default();
        if placed.is_none() {
            framing = rehearse(world, steps)?;
            world = build()?;
        }
        if interrupt::requested() {
            return Err(Failure::Other("interrupted before the first frame, so nothing is written".into()));
        }
        let camera = self.aim(framing.camera(studio.aspect()), &world)?;
        let steps_per_frame = self.pace * scene.settings.rate / fps;
        let mut frames = 0_u64;
        let filmed = self.film(&mut world, steps, steps_per_frame, camera, |world, staging| {
            files::written(&self.out, movie.add(&block_on(studio.take(world, staging))?))?;
            frames += 1;
            Ok(())
        });
        let loss = match filmed {
            Err(Failure::DeviceLost(why)) if frames > 0 => Some(why),
            filmed => filmed.map(|()| None)?,
        };
        files::written(&self.out, movie.finish())?;
        if let Some(why) = loss {
            return Err(Failure::DeviceLost(format!("{why}; the movie ends after {frames} frames")));
        }
        if interrupt::requested() {
            return Err(Failure::Other(format!("interrupted at {:.2} s; the movie ends there", world.time())));
        }
        self.summarise(&studio)
    }

    fn summarise(&self, studio: &Studio) -> Result<()> {
        if self.json {
            let [draws, triangles, points] = studio.tally()?;
            console::say(serde_json::json!({ "draws": draws, "triangles": triangles, "points": points }))?;
        }
        Ok(())
    }

    /// Changes the camera that frames the world as the options ask.
    fn aim(&self, framed: Camera, world: &World) -> Result<Camera> {
        let target = self.target.unwrap_or(world.origin() + framed.focus.as_dvec3());
        let eye = self.eye.unwrap_or(target + (framed.eye() - framed.focus).as_dvec3());
        Ok(if self.eye.or(self.target).is_some() { Camera::looking(eye, target, world.origin())? } else { framed })
    }

    /// `progress` runs from 0 at the first frame to 1 at the last.
    fn staging(&self, world: &World, camera: Camera, progress: f32) -> Staging<'static> {
        let mut insight =
            self.show.iter().fold(Insight::from(self.color), |insight, &overlay| insight.with(overlay, true));
        insight.band = self.band;
        insight.elevation = self.storey.as_ref().and_then(|name| world.elevation_of(name).ok());
        Staging { insight, ..Staging::new(Camera { yaw: camera.yaw + progress * self.orbit.to_radians(), ..camera }) }
    }

    /// A frame that falls between two steps blends them, so motion is even at any rate.
    fn film(
        &self,
        world: &mut World,
        steps: u64,
        steps_per_frame: f64,
        camera: Camera,
        mut shoot: impl FnMut(&mut World, &Staging) -> Result<()>,
    ) -> Result<()> {
        const ROUNDING: f64 = 1e-6;
        let (last, progress) = ((steps as f64 / steps_per_frame + ROUNDING) as u64, console::progress(steps));
        for frame in 0..=last {
            let due = frame as f64 * steps_per_frame;
            while (world.step_count() as f64) < due - ROUNDING {
                world.step()?;
            }
            let blend = (1.0 + due - world.step_count() as f64) as f32;
            let staging = Staging { blend, ..self.staging(world, camera, frame as f32 / last.max(1) as f32) };
            shoot(world, &staging)?;
            progress.set_position(world.step_count());
            if interrupt::requested() {
                break;
            }
        }
        Ok(())
    }
}

/// Runs a world through once without drawing, to see where its bodies go.
fn rehearse(mut world: World, steps: u64) -> Result<Framing> {
    let mut framing = Framing::default();
    block_on(framing.add(&mut world))?;
    for step in console::progress(steps).wrap_iter(0..steps).take_while(|_| !interrupt::requested()) {
        world.step()?;
        if (steps - 1 - step).is_multiple_of(steps.div_ceil(INSTANTS)) {
            block_on(framing.add(&mut world))?;
        }
    }
    Ok(framing)
}
