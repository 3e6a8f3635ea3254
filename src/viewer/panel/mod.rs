//! The panel of controls and figures.

mod elements;
mod figures;

use egui::{CollapsingHeader, ComboBox, Context, Grid, RichText, Slider, Ui, Window};
use figures::Figures;

use super::{
    capture::Saving,
    controls::{COLORINGS, CONTROLS, Command, FREE_CONTROLS, OVERLAYS},
    playback::Playback,
    source::Source,
};
use crate::{
    Coloring, HazardBand, Result, SceneFile, World,
    render::{Insight, Typical},
};

/// In points.
const WIDTH: f32 = 240.0;
const MARGIN: f32 = 8.0;
/// From the window's left edge to the panel's right one.
pub const REACH: f32 = WIDTH + 3.0 * MARGIN;

pub struct Panel {
    pub shown: bool,
    pub insight: Insight,
    /// A page has a gallery of its own, and a game's code is for its own scene.
    pub picks_scenes: bool,
    pub figures: Figures,
}

impl Panel {
    pub fn new(is_game: bool) -> Self {
        Self { shown: !is_game, picks_scenes: !is_game, insight: Insight::default(), figures: Figures::default() }
    }

    /// What a key could also ask for is added to `commands`.
    pub fn show(
        &mut self,
        context: &Context,
        playback: &mut Playback,
        source: &Source,
        typical: Typical,
        commands: &mut Vec<Command>,
    ) -> Result<()> {
        if !self.shown {
            return Ok(());
        }
        let window = Window::new("Rockfall").title_bar(false).resizable(false).fade_in(false).fixed_pos([MARGIN; 2]);
        let tallest = (context.content_rect().height() - 4.0 * MARGIN).max(MARGIN);
        let response = window.max_height(tallest).default_size([WIDTH, tallest]).show(context, |ui| {
            ui.set_width(WIDTH);
            let contents = |ui: &mut Ui| self.contents(ui, playback, source, typical, commands);
            egui::ScrollArea::vertical().auto_shrink([false, true]).show(ui, contents).inner
        });
        response.and_then(|response| response.inner).unwrap_or(Ok(()))
    }

    fn contents(
        &mut self,
        ui: &mut Ui,
        playback: &mut Playback,
        source: &Source,
        typical: Typical,
        commands: &mut Vec<Command>,
    ) -> Result<()> {
        if self.picks_scenes {
            commands.extend(scene_picker(ui, source));
        }
        commands.extend(transport(ui, playback));
        section(ui, "Look", true, |ui| {
            self.look(ui, typical);
            self.storey_picker(ui, &playback.session.world);
            self.band_picker(ui, &mut playback.session.world, typical);
            Ok(())
        })?;
        section(ui, "Counts", true, |ui| {
            self.figures.counts(ui, playback);
            Ok(())
        })?;
        section(ui, "Gravity, wind and water", false, |ui| {
            elements::show(ui, &mut playback.session.world, &playback.session.camera)
        })?;
        section(ui, "Go back and save", false, |ui| {
            commands.extend(scrubber(ui, playback).into_iter().chain(save_buttons(ui)));
            Ok(())
        })?;
        section(ui, "Time per stage", false, |ui| {
            self.figures.stages(ui, playback);
            Ok(())
        })?;
        section(ui, "Keys", false, |ui| {
            keys(ui, playback.is_game());
            Ok(())
        })
    }

    fn storey_picker(&mut self, ui: &mut Ui, world: &World) {
        let (storeys, shown) = (world.storeys(), &mut self.insight.elevation);
        if storeys.len() < 2 {
            return;
        }
        let name = storeys.iter().find(|storey| Some(storey.elevation) == *shown).map_or("all", |storey| &storey.name);
        ComboBox::from_label("storey").selected_text(name).show_ui(ui, |ui| {
            ui.selectable_value(shown, None, "all");
            storeys
                .iter()
                .rev()
                .for_each(|storey| _ = ui.selectable_value(shown, Some(storey.elevation), &*storey.name));
        });
    }

    fn band_picker(&mut self, ui: &mut Ui, world: &mut World, typical: Typical) {
        let shown = &mut self.insight.band;
        if world.terrains().next().is_none() {
            return;
        }
        ComboBox::from_label("terrain").selected_text(shown.map_or("ground", HazardBand::name)).show_ui(ui, |ui| {
            ui.selectable_value(shown, None, "ground");
            HazardBand::ALL.iter().for_each(|&band| _ = ui.selectable_value(shown, Some(band), band.name()));
        });
        // A scene with no [hazard] table gets its map from now on.
        shown.map(|band| match world.ensure_hazard_map("") {
            Ok(()) => ui.label(format!("yellow at {:.1e} {}; log scale", typical.top_of(band, world), band.unit())),
            Err(error) => ui.label(error.to_string()),
        });
    }

    fn look(&mut self, ui: &mut Ui, typical: Typical) {
        let insight = &mut self.insight;
        ComboBox::from_label("colour").selected_text(COLORINGS[insight.coloring as usize].1).show_ui(ui, |ui| {
            for (coloring, name) in COLORINGS {
                ui.selectable_value(&mut insight.coloring, coloring, name);
            }
        });
        let legend = match insight.coloring {
            Coloring::Speed => Some(format!("blue at rest, yellow at {:.1} m/s", typical.top_speed())),
            Coloring::Force => {
                Some(format!("blue at 0, yellow at {:.1e} N; log scale", Typical::TOP_LOAD * typical.weight()))
            }
            Coloring::Sleep => Some("orange awake, blue asleep".into()),
            Coloring::Own | Coloring::Material => None,
        };
        legend.map(|legend| ui.label(legend));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 2.8;
            for (overlay, name) in OVERLAYS {
                if ui.selectable_label(insight.shows(overlay), name).clicked() {
                    *insight = insight.with(overlay, !insight.shows(overlay));
                }
            }
        });
    }
}

fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui) -> Result<()>) -> Result<()> {
    let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(open);
    header.show_unindented(ui, body).body_returned.unwrap_or(Ok(()))
}

fn scene_picker(ui: &mut Ui, source: &Source) -> Option<Command> {
    let picker = ComboBox::from_id_salt("scene").width(ui.available_width()).height(400.0).truncate();
    let list = picker.selected_text(RichText::new(source.title()).strong()).show_ui(ui, |ui| {
        let mut command =
            ui.selectable_label(source.picked.is_none(), &source.name).clicked().then_some(Command::Pick(None));
        for (name, about) in SceneFile::built_ins().filter(|(name, _)| *name != source.name) {
            if ui.selectable_label(source.picked == Some(name), name).on_hover_text(about).clicked() {
                command = Some(Command::Pick(Some(name)));
            }
        }
        command
    });
    list.inner.flatten()
}

fn transport(ui: &mut Ui, playback: &mut Playback) -> Vec<Command> {
    let pause = if playback.paused { "Play" } else { "Pause" };
    let buttons =
        [(pause, Command::Pause), ("Step", Command::Step), ("Reset", Command::Reset), ("Frame", Command::Frame)];
    let row = ui.horizontal(|ui| {
        let clicked = |(name, _): &(&str, Command)| ui.add_sized([51.0, 20.0], egui::Button::new(*name)).clicked();
        buttons.into_iter().filter(clicked).map(|(_, command)| command).collect()
    });
    ui.add(Slider::new(&mut playback.pace, 0.01..=4.0).logarithmic(true).max_decimals(2).suffix("×").text("pace"));
    row.inner
}

fn scrubber(ui: &mut Ui, playback: &Playback) -> Option<Command> {
    let world = &playback.session.world;
    let Some([first, last]) = playback.past.range(world) else {
        ui.label("There is nothing to go back to. A game or a very large world keeps no past.");
        return None;
    };
    let (mut step, rate) = (world.step_count(), world.rate());
    let slider = Slider::new(&mut step, first..=last).custom_formatter(|step, _| format!("{:.1} s", step / rate));
    let slider = slider.custom_parser(|text| Some(text.trim_end_matches([' ', 's']).parse::<f64>().ok()? * rate));
    ui.add(slider).changed().then_some(Command::Scrub(Some(step), 0))
}

fn save_buttons(ui: &mut Ui) -> Option<Command> {
    let buttons = [("Picture", Saving::Picture), ("Movie", Saving::Movie), ("Snapshot", Saving::Snapshot)];
    let row =
        ui.horizontal(|ui| buttons.map(|(name, saving)| ui.button(name).clicked().then_some(Command::Save(saving))));
    row.inner.into_iter().flatten().next()
}

fn keys(ui: &mut Ui, is_game: bool) {
    Grid::new("keys").show(ui, |ui| {
        for (keys, effect) in CONTROLS.iter().chain(FREE_CONTROLS.iter().filter(|_| !is_game)) {
            ui.strong(*keys);
            ui.label(*effect);
            ui.end_row();
        }
    });
}
