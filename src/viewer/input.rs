//! What the mouse, the fingers and the keys do.

use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};

use super::{
    app::{App, Shown},
    controls::{self, COLORINGS, Command},
    hand,
    key::Keys,
    panel,
    playback::Playback,
    touch::{Fingers, Gesture},
};
use crate::{Result, render::Framing};

/// Pixels of a touchpad's scroll that count as a notch of a wheel.
const NOTCH: f32 = 40.0;
/// In window heights: a press that is dragged less far is a click.
const CLICK: f32 = 0.006;
/// The pace of slow motion.
const SLOW: f64 = 0.2;

#[derive(Default)]
pub struct Pointer {
    /// In window heights from the window's middle, rightward and downward.
    place: Option<Vec2>,
    button: Option<MouseButton>,
    /// How far it has been dragged with that button.
    dragged: f32,
    control: bool,
    fingers: Fingers,
}

impl App<'_> {
    pub async fn handle(&mut self, event: WindowEvent) -> Result<()> {
        let Some(Shown { screen, gui, .. }) = &mut self.shown else { return Ok(()) };
        let for_panel = gui.offer(&screen.window, &event);
        let size = screen.window.inner_size();
        let (is_game, middle) = (self.playback.is_game(), Vec2::new(size.width as f32, size.height as f32) / 2.0);
        let place_of = |pixel: Vec2| (pixel - middle) / size.height.max(1) as f32;
        let Playback { session, hand, inspector, .. } = &mut self.playback;
        let (pointer, play) = (&mut self.pointer, &mut session.play);
        if let WindowEvent::MouseInput { state, button, .. } = event
            && !(for_panel && state.is_pressed())
            && let Some(key) = controls::mouse_key(button)
        {
            play.keyboard.hold(play.keyboard.held.with(key, state.is_pressed()));
        }
        let is_taken = for_panel || play.takes_input;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if !(for_panel && event.state.is_pressed()) =>
            {
                self.key(&event).await?
            }
            WindowEvent::ModifiersChanged(modifiers) => pointer.control = modifiers.state().control_key(),
            // No release will come for the keys that are down.
            WindowEvent::Focused(false) => session.play.keyboard.hold(Keys::default()),
            WindowEvent::MouseInput { state, .. } if !state.is_pressed() => {
                // In a game, a click is likely to be meant for that.
                if pointer.button.take() == Some(MouseButton::Left) && pointer.dragged < CLICK && !is_game {
                    inspector.click(&mut session.world, &session.camera, pointer.place.unwrap_or_default())?;
                }
                hand.release();
            }
            WindowEvent::MouseInput { button: MouseButton::Left, .. } if pointer.control && !is_taken => {
                hand.grab(&mut session.world, &session.camera, pointer.place.unwrap_or_default()).await?
            }
            WindowEvent::MouseInput { button, .. } if !is_taken => {
                (pointer.button, pointer.dragged) = (Some(button), 0.0);
                self.saved.clear();
            }
            WindowEvent::CursorMoved { position, .. } => {
                let place = place_of(Vec2::new(position.x as f32, position.y as f32));
                let drag = place - pointer.place.replace(place).unwrap_or(place);
                hand.move_to(place);
                pointer.dragged += drag.length();
                (play.mouse.place, play.mouse.motion) = (place, play.mouse.motion + drag);
                match pointer.button {
                    Some(MouseButton::Left) => session.camera.orbit(drag),
                    Some(_) => session.camera.pan(drag),
                    None if self.panel.shown || inspector.chosen().is_some() => {}
                    None => return Ok(()),
                }
            }
            WindowEvent::Touch(Touch { id, phase, location, .. }) => {
                let pixel = Vec2::new(location.x as f32, location.y as f32);
                let is_ours = phase != TouchPhase::Started || !gui.covers(pixel);
                match is_ours.then(|| pointer.fingers.take(id, phase, place_of(pixel))).flatten() {
                    Some(Gesture::Tap(place)) if !is_game => {
                        inspector.click(&mut session.world, &session.camera, place)?
                    }
                    Some(Gesture::Orbit(drag)) => session.camera.orbit(drag),
                    Some(Gesture::Pinch(drag, times)) => {
                        session.camera.pan(drag);
                        session.camera.magnify(times);
                    }
                    _ => {}
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !for_panel => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / NOTCH,
                };
                play.mouse.notches += notches;
                session.camera.zoom(if is_taken { 0.0 } else { notches });
            }
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) | WindowEvent::CursorLeft { .. } => {}
            _ if for_panel => {}
            _ => return Ok(()),
        }
        self.request_frame();
        Ok(())
    }

    async fn key(&mut self, event: &KeyEvent) -> Result<()> {
        let down = event.state.is_pressed();
        if let Some(key) = controls::game_key(event) {
            let keyboard = &mut self.playback.session.play.keyboard;
            keyboard.hold(keyboard.held.with(key, down));
            let is_played = self.playback.is_game() || self.playback.hand.is_driving();
            if self.playback.session.play.takes_input || is_played && key.is_for_games() {
                return Ok(());
            }
        }
        if let Some(command) = controls::command(event).filter(|_| down) { self.obey(command).await } else { Ok(()) }
    }

    pub async fn obey(&mut self, command: Command) -> Result<()> {
        self.request_frame();
        self.saved.clear();
        let (Some(shown), playback, insight) = (&self.shown, &mut self.playback, &mut self.panel.insight) else {
            return Ok(());
        };
        let (place, typical, is_game) =
            (self.pointer.place.unwrap_or_default(), shown.renderer.typical(), playback.is_game());
        let (world, camera) = (&mut playback.session.world, &mut playback.session.camera);
        let mut edited = Ok(());
        match command {
            Command::Quit => self.is_closed = true,
            Command::Pause => playback.paused ^= true,
            Command::Step => playback.single_step().await?,
            Command::SlowMotion => playback.pace = if playback.pace == 1.0 { SLOW } else { 1.0 },
            Command::Reset => edited = playback.reset(),
            Command::Frame => self.frame_scene().await?,
            Command::Zoom(notches) => camera.zoom(notches),
            Command::Panel => self.panel.shown ^= true,
            Command::NextColoring => insight.coloring = COLORINGS[(insight.coloring as usize + 1) % COLORINGS.len()].0,
            Command::NextStorey => {
                let mut elevations = playback.session.world.storeys().into_iter().map(|storey| storey.elevation);
                insight.elevation =
                    elevations.find(|&elevation| insight.elevation.is_none_or(|shown| elevation > shown));
            }
            Command::Toggle(overlay) => *insight = insight.with(overlay, !insight.shows(overlay)),
            Command::Shoot => edited = hand::shoot(world, camera, place, typical).await,
            Command::Blast => edited = hand::blast(world, camera, place, typical).await,
            Command::Drive if is_game => {}
            Command::Drive => edited = playback.hand.drive_next(world),
            Command::Scrub(step, further) => {
                let step = step.unwrap_or(world.step_count());
                edited = playback.scrub(step, further);
            }
            Command::Save(saving) => self.capture.wanted.push(saving),
            Command::Pick(picked) => self.reframe |= self.load(picked),
        }
        self.excuse(edited)
    }

    pub async fn frame_scene(&mut self) -> Result<()> {
        let (Some(Shown { screen, .. }), session) = (&self.shown, &mut self.playback.session) else { return Ok(()) };
        // In window heights. The scene goes beside the panel, if that leaves it most of the window.
        let (window, aspect) = (&screen.window, screen.aspect());
        let covered = panel::REACH * window.scale_factor() as f32 / window.inner_size().height.max(1) as f32;
        let covered = if self.panel.shown && covered < aspect / 3.0 { covered } else { 0.0 };
        session.camera = Framing::of(&mut session.world).await?.camera(aspect - covered);
        session.camera.pan(Vec2::X * covered / 2.0);
        Ok(())
    }
}
