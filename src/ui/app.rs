//! The event loop.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::canvas::Canvas;
use super::gallery::Gallery;
use super::layout::Layout;
use super::leaving::Destination;
use super::profiler::HISTORY;
use super::workbench::Workbench;
use crate::gpu::Gpu;
use crate::live::{
    Command, Console, Event, Osc, Request, RunOptions, Session, Settings, read_requests,
};

const DISPLAY_HINT: &str = "Plunge needs X11 or Wayland with libxkbcommon (on Debian: `sudo apt install \
    libxkbcommon-x11-0 libxcursor1 libxi6`). Without a display, use `--headless`, `render` or `sim`.";
/// Panels and readbacks take a few frames to catch up with a change. After them a paused window
/// idles.
const SETTLING_FRAMES: u32 = 12;
/// Drawing frames would disturb the timing of modules.
const ESTIMATING_PAUSE: Duration = Duration::from_millis(400);
const HIDDEN_FRAME_TIME: Duration = Duration::from_millis(16);

enum Wake {
    Built,
    /// `None` at the end of standard input.
    Request(Option<Request>),
}

struct Open {
    canvas: Canvas,
    session: Session,
    workbench: Workbench,
    frames_wanted: u32,
    next_frame: Instant,
    /// When the last frame began, if the scene was playing.
    last_frame: Option<Instant>,
}

struct App {
    options: RunOptions,
    proxy: EventLoopProxy<Wake>,
    open: Option<Open>,
    failure: Option<String>,
}

/// Runs until the window closes. An error means that there is no display or no adapter.
pub fn open(options: RunOptions) -> Result<(), String> {
    let no_display = |error: winit::error::EventLoopError| {
        // winit's message starts with a place in its own source.
        let cause = error
            .to_string()
            .rsplit(": ")
            .next()
            .unwrap_or("")
            .trim_end_matches('.')
            .to_owned();
        format!("cannot open a window: {cause}. {DISPLAY_HINT}")
    };
    let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
    let mut app = App {
        options,
        proxy: event_loop.create_proxy(),
        open: None,
        failure: None,
    };
    event_loop.run_app(&mut app).map_err(no_display)?;
    app.failure.map_or(Ok(()), Err)
}

fn title(scene: &Path) -> String {
    format!(
        "{} - Plunge",
        scene.file_name().unwrap_or_default().to_string_lossy()
    )
}

fn watch(
    gpu: &Gpu,
    scene: &Path,
    settings: Settings,
    proxy: &EventLoopProxy<Wake>,
) -> Result<Session, String> {
    let proxy = proxy.clone();
    let mut session = Session::live(gpu, scene, settings, move || {
        _ = proxy.send_event(Wake::Built)
    })?;
    session.has_frames = true;
    Ok(session)
}

impl App {
    fn start(&self, event_loop: &ActiveEventLoop) -> Result<Open, String> {
        let attributes = Window::default_attributes()
            .with_title(title(&self.options.scene))
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .map_err(|error| format!("cannot open a window: {error}"))?,
        );
        let mut canvas = Canvas::new(window)?;
        let gpu = canvas.gpu.clone();
        let mut session = watch(
            &gpu,
            &self.options.scene,
            self.options.settings,
            &self.proxy,
        )?;
        let proxy = self.proxy.clone();
        session.osc = self
            .options
            .osc
            .map(|address| Osc::listen(address, move || _ = proxy.send_event(Wake::Built)))
            .transpose()?;
        if self.options.console.stdio {
            let proxy = self.proxy.clone();
            read_requests(move |request| _ = proxy.send_event(Wake::Request(request)));
        }
        let mut gallery = Gallery::new(&self.options.scene);
        gallery.is_open = self.options.shows_gallery;
        let mut workbench = Workbench::new(&gpu, Layout::load(), gallery);
        workbench.layout.exchange(&mut canvas.imgui, false);
        Ok(Open {
            canvas,
            workbench,
            last_frame: None,
            session,
            frames_wanted: SETTLING_FRAMES,
            next_frame: Instant::now(),
        })
    }
}

impl App {
    /// Does some work on the open window. If the device is lost meanwhile, this moves to a new one
    /// and returns `None`.
    fn with_device<T>(&mut self, work: impl FnOnce(&mut Open) -> T) -> Option<T> {
        let open = self.open.as_mut()?;
        let (gpu, step) = (open.session.gpu.clone(), open.session.steps_taken());
        let result = gpu.unless_lost(|| work(open));
        if result.is_none() {
            self.open = self
                .open
                .take()?
                .on_new_device(step)
                .map_err(|why| self.failure = Some(why))
                .ok();
        }
        result
    }

    fn announce(&mut self) {
        self.open
            .iter_mut()
            .for_each(|open| open.announce(&mut self.options.console));
    }
}

impl Open {
    fn on_new_device(mut self, step: u64) -> Result<Self, String> {
        let window = self.canvas.window.clone();
        self.workbench.layout.exchange(&mut self.canvas.imgui, true);
        // Only one imgui context can exist, and only one swap chain per window.
        self.session.gpu.unless_lost(|| drop(self.canvas));
        self.canvas = Canvas::new(window)?;
        self.workbench.move_to(&self.canvas.gpu, Layout::load());
        self.workbench
            .layout
            .exchange(&mut self.canvas.imgui, false);
        self.session.move_to(&self.canvas.gpu, step);
        Ok(self)
    }

    fn announce(&mut self, console: &mut Console) {
        for event in std::mem::take(&mut self.session.events) {
            console.announce(&event);
            self.workbench.note(&event);
            self.frames_wanted = self.frames_wanted.max(SETTLING_FRAMES);
        }
    }

    fn serve(&mut self, request: &Request) -> String {
        let Ok(Command::Screenshot { file, size }) = request.command.as_deref() else {
            return self.session.serve(request);
        };
        self.session.poll();
        let (session, workbench) = (&mut self.session, &mut self.workbench);
        let saved = match size {
            Some(size) => session.save_image(file, *size, workbench.viewport.camera),
            None => session
                .inputs()
                .map_or(Ok(()), |inputs| inputs.check_output(file))
                .and_then(|()| {
                    self.canvas
                        .screenshot(file, |frame| workbench.show(frame, session, true))
                }),
        };
        request.reply(saved.map(|()| self.session.position()))
    }

    fn frame(&mut self) {
        let started = Instant::now();
        self.workbench.advance(&mut self.session);
        let advancing = started.elapsed();
        let shown = self
            .canvas
            .present(|frame| self.workbench.show(frame, &mut self.session, false));
        if std::mem::take(&mut self.canvas.has_new_surface) {
            self.session.events.push(Event::Recovered(
                "the window's surface was lost, and has been made anew".into(),
            ));
        }
        if !shown {
            // When nothing is presented, only this wait stops steps from piling up in the queue.
            self.session.gpu.wait();
        }
        let profiler = &mut self.workbench.profiler;
        if let Some(last) = std::mem::replace(
            &mut self.last_frame,
            self.session.playing.then_some(started),
        ) {
            profiler
                .wall_frames
                .push((started - last).as_secs_f64() * 1e3, HISTORY);
            profiler
                .cpu_frames
                .push((advancing + self.canvas.busy).as_secs_f64() * 1e3, HISTORY);
        }
        self.workbench
            .layout
            .exchange(&mut self.canvas.imgui, false);
        self.frames_wanted = self.frames_wanted.saturating_sub(1);
        self.next_frame = (self.next_frame
            + if shown {
                self.canvas.frame_time()
            } else {
                HIDDEN_FRAME_TIME
            })
        .max(Instant::now());
        if self.workbench.profiler.is_estimating() {
            self.next_frame += ESTIMATING_PAUSE;
        }
    }
}

impl ApplicationHandler<Wake> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match self.start(event_loop) {
                Ok(open) => self.open = Some(open),
                Err(failure) => {
                    self.failure = Some(failure);
                    event_loop.exit();
                }
            }
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, wake: Wake) {
        if event_loop.exiting() {
            return;
        }
        self.with_device(|open| {
            open.frames_wanted = open.frames_wanted.max(SETTLING_FRAMES);
            open.session.poll();
        });
        self.announce();
        match wake {
            Wake::Built => {}
            Wake::Request(None) => event_loop.exit(),
            Wake::Request(Some(request)) => {
                let reply = self
                    .with_device(|open| open.serve(&request))
                    .unwrap_or_else(|| request.lost());
                self.announce();
                self.options.console.print(&reply);
                if request.is_quit() {
                    event_loop.exit();
                }
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::CloseRequested => {
                open.workbench.leaving.ask_for(Destination::Exit);
                open.frames_wanted = open.frames_wanted.max(SETTLING_FRAMES);
            }
            // Frames are normally drawn below, because a hidden window gets no redraw requests and
            // must still simulate. But during a resize, Windows and macOS send only this event.
            WindowEvent::RedrawRequested if !cfg!(target_os = "linux") => {
                _ = self.with_device(Open::frame)
            }
            WindowEvent::RedrawRequested => open.frames_wanted = open.frames_wanted.max(1),
            event => {
                // imgui handles one key per frame, so fast typing needs extra frames.
                let queued = if matches!(event, WindowEvent::KeyboardInput { .. }) {
                    2
                } else {
                    0
                };
                open.canvas.handle(event);
                open.frames_wanted = SETTLING_FRAMES.max(open.frames_wanted + queued);
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() {
            return;
        }
        self.with_device(|open| {
            if open.session.playing || open.workbench.is_animating(&open.session) {
                open.frames_wanted = open.frames_wanted.max(SETTLING_FRAMES);
            }
            if open.frames_wanted > 0 && Instant::now() >= open.next_frame {
                open.frame();
            }
        });
        let Some(open) = &mut self.open else {
            return event_loop.exit();
        };
        let destination = open.workbench.leaving.take(&open.session);
        if let Some(Destination::Exit) = destination {
            event_loop.exit();
        } else if let Some(Destination::Scene(scene)) = destination {
            let settings = Settings {
                paused: false,
                on_reload: open.session.on_reload,
                ..self.options.settings
            };
            match watch(&open.session.gpu, &scene, settings, &self.proxy) {
                Ok(mut session) => {
                    session.osc = open.session.osc.take();
                    open.session = session;
                    open.canvas.window.set_title(&title(&scene));
                    open.workbench.forget_scene(&open.session.gpu);
                }
                Err(why) => open.session.events.push(Event::Notice(why)),
            }
        }
        open.announce(&mut self.options.console);
        if let Err(failure) = open.session.gpu.health()
            && open.session.gpu.loss().is_none()
        {
            self.failure = Some(failure);
        }
        if self.failure.is_some() || self.options.console.failure.is_some() {
            event_loop.exit();
        }
        event_loop.set_control_flow(if open.frames_wanted > 0 {
            ControlFlow::WaitUntil(open.next_frame)
        } else {
            ControlFlow::Wait
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open
            .iter_mut()
            .for_each(|open| open.workbench.layout.exchange(&mut open.canvas.imgui, true));
        // The surface must be dropped before the display connection.
        self.open = None;
    }
}
