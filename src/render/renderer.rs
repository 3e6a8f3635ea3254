//! One frame: shadows, then what is opaque, then what is translucent.

use wgpu::{BindingResource, BufferUsages, LoadOp, StoreOp};

use super::{
    batches::{Batches, list_scenery},
    camera::Camera,
    catalog::Catalog,
    culling::Culled,
    flow,
    insight::{Census, Insight, Overlay, Typical},
    joints,
    meshes::Look,
    particles::ParticleDraw,
    paths,
    pipelines::{Painter, Pass, Pipelines},
    probe::Probe,
    rays,
    targets::{self, DEPTH_FORMAT, SHADOW_SIZE, Targets, upload},
    terrain::{TerrainDraw, Terrains},
};
use crate::{Gpu, Result, Sketch, World, blocking::block_on};

/// Metres from a storey's elevation: what is drawn of it. Walls are cut low, so that people show above them.
const SLICE: glam::Vec2 = glam::Vec2::new(-0.8, 1.0);

/// How a world is shown in one frame.
pub struct Staging<'a> {
    pub camera: Camera,
    /// From the previous poses, at 0, to the current ones, at 1.
    pub blend: f32,
    pub insight: Insight,
    pub sketches: &'a [&'a Sketch],
}

impl Staging<'_> {
    pub fn new(camera: Camera) -> Self {
        Self { camera, blend: 1.0, insight: Insight::default(), sketches: &[] }
    }
}

/// Draws one world. A world on the GPU backend must be on the renderer's device.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    shadow_map: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    targets: Option<Targets>,
    catalog: Catalog,
    typical: Typical,
    /// The lines of the overlays that were read back for the next frame.
    overlays: Vec<Sketch>,
    /// The instances of statics and zones, and room for those of the bodies and particles that are in view.
    scenery: Option<wgpu::Buffer>,
    visible: Option<wgpu::Buffer>,
    visible_particles: [Option<wgpu::Buffer>; 2],
    /// The last frame's draws of bodies, and of particles.
    draws: [Option<wgpu::Buffer>; 2],
    terrains: Terrains,
}

/// What the passes of one frame draw into and bind.
struct Frame<'a> {
    encoder: wgpu::CommandEncoder,
    groups: [wgpu::BindGroup; 3],
    shadow_map: &'a wgpu::TextureView,
    targets: &'a Targets,
    output: &'a wgpu::TextureView,
    terrains: &'a [TerrainDraw],
    /// Only one storey is drawn; and it lies under y = 0, where a ground plane would hide it.
    is_sliced: bool,
    is_underground: bool,
}

impl Renderer {
    /// `format` is the sRGB form of that of the images to be drawn into.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let device = gpu.device();
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let shadow_map = targets::image(gpu, "shadow map", [SHADOW_SIZE; 2], DEPTH_FORMAT, 1, usage)?;
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(device, format),
            shadow_map,
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("shadow map"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            targets: None,
            catalog: Catalog::default(),
            typical: Census::default().typical(),
            overlays: Vec::new(),
            scenery: None,
            visible: None,
            visible_particles: [None, None],
            draws: [None, None],
            terrains: Terrains::default(),
        })
    }

    /// Waits for all that the next frame's overlays need of the GPU. With none, it does not wait.
    pub async fn read_overlays(&mut self, world: &mut World, staging: &Staging<'_>) -> Result<()> {
        let Staging { camera, insight, .. } = *staging;
        self.catalog.refresh(&self.gpu, world)?;
        (self.typical, self.overlays) = (self.catalog.typical(world), Vec::new());
        if insight.shows(Overlay::Rays) {
            self.overlays.push(rays::beams(world, &camera).await?);
        }
        if insight.shows(Overlay::Paths) {
            self.overlays.push(paths::paths(world, self.typical).await?);
        }
        if insight.shows(Overlay::Joints) {
            self.overlays.push(joints::joints(world, self.typical).await?);
        }
        if insight.shows(Overlay::Stress) {
            self.overlays.push(joints::stress(world).await?);
        }
        if insight.needs_contacts() { world.wait_async().await } else { Ok(()) }
    }

    /// Submits a frame, right after `read_overlays`. It never waits, since a browser's canvas gives its image only
    /// until the page's task ends.
    pub fn draw(&mut self, world: &mut World, staging: &Staging, output: &wgpu::TextureView) -> Result<()> {
        let Staging { camera, blend, insight, sketches } = *staging;
        let gpu = &self.gpu;
        let size = [output.texture().width(), output.texture().height()];
        let targets = self.targets.take().filter(|targets| targets.size == size);
        let targets = targets.map_or_else(|| Targets::new(gpu, output.texture()), Ok)?;
        let mut particles = ParticleDraw::new(gpu, world, &mut self.visible_particles)?;
        world.flush()?;
        let poses = match world.poses() {
            Some(buffer) => buffer.clone(),
            None => upload(gpu, "poses", &block_on(world.render_poses())?, BufferUsages::STORAGE)?,
        };
        let catalog = &mut self.catalog;
        let scenery = self.scenery.take().filter(|_| !std::mem::take(&mut catalog.scenery_changed));
        let scenery = scenery.map_or_else(|| list_scenery(gpu, catalog), Ok)?;
        let (styles, facets) = (catalog.styles.buffer(gpu, "styles")?, catalog.facets.buffer(gpu)?);
        let (slots, culled) = (catalog.slots.buffer(gpu, "slots")?, Culled::new(gpu, catalog, &mut self.visible)?);
        let time = world.time() - f64::from(1.0 - blend) / world.settings().rate;
        let mut view = camera.view(size.map(|side| side as f32).into(), blend, time as f32);
        if let Some(elevation) = insight.elevation {
            view.slice = (elevation - world.origin().y) as f32 + SLICE;
        }
        let (slice, view) = (view.slice, upload(gpu, "view", &[view], BufferUsages::UNIFORM)?);

        let terrains = self.terrains.prepare(
            (gpu, &self.pipelines),
            world,
            (&view, camera.eye()),
            (insight.band, self.typical),
        )?;
        let probe = Probe::new(gpu, world, insight, self.typical)?;
        let flow = insight.shows(Overlay::Flow).then(|| flow::arrows(world, &camera, slice));
        let sketches = flow.iter().chain(&self.overlays).chain(sketches.iter().copied());
        let lines: Vec<_> = sketches.flat_map(|sketch| sketch.lines(world.origin())).collect();
        let (line_count, lines) = (lines.len() as u32, upload(gpu, "lines", &lines, BufferUsages::STORAGE)?);
        let shadows = [BindingResource::TextureView(&self.shadow_map), BindingResource::Sampler(&self.shadow_sampler)];
        let Probe { uniform, contacts, bounds, loads, .. } = &probe;
        let buffers = [&view, &poses, &styles, &lines, &facets, uniform, contacts, bounds, loads];
        let mut frame = Frame {
            encoder: gpu.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") }),
            groups: [
                self.bind(0, &buffers.map(wgpu::Buffer::as_entire_binding)),
                self.bind(1, &shadows),
                self.bind(2, &[BindingResource::TextureView(&targets.depth)]),
            ],
            shadow_map: &self.shadow_map,
            targets: &targets,
            output: targets.resolved.as_ref().unwrap_or(output),
            terrains: &terrains,
            is_sliced: insight.elevation.is_some(),
            is_underground: insight.elevation.is_some_and(|elevation| elevation < f64::from(-SLICE.y)),
        };
        probe.sum_loads(&mut frame.encoder, &mut self.pipelines);
        culled.record(&mut frame.encoder, &mut self.pipelines, [&view, &poses, &styles, &slots]);
        particles
            .iter_mut()
            .for_each(|particles| particles.cull(&mut frame.encoder, &mut self.pipelines, [&view, uniform]));
        let batches = Batches { catalog: &self.catalog, scenery: &scenery, culled: &culled };
        frame.record(&mut self.pipelines, &batches, particles.as_ref(), &probe, line_count);
        if let Some(resolved) = targets.resolved.as_ref().map(wgpu::TextureView::texture) {
            frame.encoder.copy_texture_to_texture(
                resolved.as_image_copy(),
                output.texture().as_image_copy(),
                resolved.size(),
            );
        }
        self.gpu.queue().submit([frame.encoder.finish()]);
        (self.targets, self.scenery) = (Some(targets), Some(scenery));
        self.draws = [Some(culled.arguments), particles.map(|particles| particles.arguments)];
        self.gpu.health()
    }

    /// Makes ready to draw another world, whose journal says nothing of this one's.
    #[cfg(feature = "viewer")]
    pub fn forget_world(&mut self) {
        self.catalog = Catalog::default();
    }

    /// Of the world as it was last drawn.
    #[cfg(feature = "viewer")]
    pub fn typical(&self) -> Typical {
        self.typical
    }

    #[cfg(feature = "viewer")]
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Starts to look for the contacts of a slot.
    #[cfg(feature = "viewer")]
    pub fn touches(&mut self, world: &World, slot: u32) -> Result<super::Touches> {
        super::Touches::ask(&self.gpu, &mut self.pipelines, world, slot)
    }

    /// The draw calls, triangles and points of the last frame's moving bodies and particles, shadows included. It waits.
    #[cfg(feature = "cli")]
    pub fn tally(&self) -> Result<[u64; 3]> {
        let mut tally = [0; 3];
        for (buffer, of_particles) in self.draws.iter().flatten().zip([false, true]) {
            let download = crate::backend::Download::of(&self.gpu, self.gpu.encoder(), buffer, 0, buffer.size())?;
            block_on(download.wait(&self.gpu))?;
            let draws = download.records::<super::culling::Draw>(&self.gpu)?;
            for (index, draw) in draws.iter().enumerate().filter(|(_, draw)| of_particles || draw.corners > 0) {
                let corners = u64::from(draw.corners) * u64::from(draw.instances);
                let are_points = if of_particles { index % 2 == 1 } else { draw.corners == 1 };
                tally[0] += 1;
                if are_points { tally[2] += corners } else { tally[1] += corners / 3 }
            }
        }
        Ok(tally)
    }

    fn bind(&self, group: usize, resources: &[BindingResource]) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        self.gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("frame"),
            layout: &self.pipelines.layouts[group],
            entries: &resources.iter().cloned().zip(0..).map(entry).collect::<Vec<_>>(),
        })
    }
}

impl Frame<'_> {
    fn record(
        &mut self,
        pipelines: &mut Pipelines,
        batches: &Batches,
        particles: Option<&ParticleDraw>,
        probe: &Probe,
        lines: u32,
    ) {
        let Self { is_sliced, is_underground, terrains, .. } = *self;
        let world = self.groups[0].clone();
        let mut pass = self.begin(Pass::Shadow);
        // The storeys that are cut away would darken it.
        if !is_sliced {
            batches.draw(&mut pass, Look::Solid, pipelines, Painter::Shadow);
            batches.draw(&mut pass, Look::Hull, pipelines, Painter::HullShadow);
            batches.draw(&mut pass, Look::TwoSided, pipelines, Painter::Shadow);
        }
        batches.draw(&mut pass, Look::Ball, pipelines, Painter::BallShadow);
        batches.draw_specks(&mut pass, pipelines, Painter::SpeckShadow);
        particles.inspect(|particles| particles.draw(&mut pass, pipelines, Pass::Shadow));
        terrains
            .iter()
            .filter(|_| !is_sliced)
            .for_each(|terrain| terrain.draw(&mut pass, pipelines, Painter::TerrainShadow));
        drop(pass);

        // Nearest first, as a rule, so that fewer hidden pixels are shaded.
        let mut pass = self.begin(Pass::Opaque);
        for (look, whole, sliced) in [
            (Look::Solid, Painter::Solid, Painter::Sliced),
            (Look::Hull, Painter::Hull, Painter::SlicedHull),
            (Look::TwoSided, Painter::TwoSided, Painter::Sliced),
        ] {
            batches.draw(&mut pass, look, pipelines, if is_sliced { sliced } else { whole });
        }
        batches.draw(&mut pass, Look::Ball, pipelines, Painter::Ball);
        batches.draw_specks(&mut pass, pipelines, Painter::Speck);
        particles.inspect(|particles| particles.draw(&mut pass, pipelines, Pass::Opaque));
        terrains.iter().for_each(|terrain| terrain.draw(&mut pass, pipelines, Painter::Terrain));
        pass.set_bind_group(0, &world, &[]);
        if !is_underground {
            batches.draw(&mut pass, Look::Plane, pipelines, Painter::Ground);
        }
        pass.set_pipeline(pipelines.get(Painter::Sky));
        pass.draw(0..3, 0..1);
        drop(pass);

        let mut pass = self.begin(Pass::Translucent);
        batches.draw(&mut pass, Look::Plane, pipelines, Painter::Wall);
        batches.draw(&mut pass, Look::Water, pipelines, Painter::Water);
        batches.draw(&mut pass, Look::Zone, pipelines, Painter::Zone);
        let strokes = [
            (Painter::Cell, 12 * probe.marks(Overlay::Cells)),
            (Painter::Bounds, 12 * probe.marks(Overlay::Bounds)),
            (Painter::Contact, probe.marks(Overlay::Contacts)),
            (Painter::Line, lines),
        ];
        for (painter, lines) in strokes.into_iter().filter(|&(_, lines)| lines > 0) {
            pass.set_pipeline(pipelines.get(painter));
            pass.draw(0..6 * lines, 0..1);
        }
    }

    fn begin(&mut self, kind: Pass) -> wgpu::RenderPass<'_> {
        let last = kind == Pass::Translucent;
        let color = [Some(wgpu::RenderPassColorAttachment {
            view: &self.targets.color,
            depth_slice: None,
            resolve_target: last.then_some(self.output),
            ops: if last {
                wgpu::Operations { load: LoadOp::Load, store: StoreOp::Discard }
            } else {
                wgpu::Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store: StoreOp::Store }
            },
        })];
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(["shadow", "opaque", "translucent"][kind as usize]),
            color_attachments: if kind == Pass::Shadow { &[] } else { &color },
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: if kind == Pass::Shadow { self.shadow_map } else { &self.targets.depth },
                // Read-only in the last pass, where water also samples it.
                depth_ops: (!last).then_some(wgpu::Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        for (group, index) in self.groups[..=kind as usize].iter().zip(0..) {
            pass.set_bind_group(index, group, &[]);
        }
        pass
    }
}
