//! An X server without a screen, for benchmarks of the window.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{PLUNGE, Result};

pub struct Display {
    server: Child,
    name: String,
    settings: tempfile::TempDir,
}

impl Display {
    pub fn open() -> Result<Self> {
        let mut server = Command::new("Xvfb")
            .args("-displayfd 1 -nolisten tcp -screen 0 1280x720x24".split(' '))
            .stdout(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(server.stdout.take().ok_or("no output")?).lines();
        Ok(Self {
            name: format!(":{}", lines.next().ok_or("no display")??),
            server,
            settings: tempfile::tempdir()?,
        })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("DISPLAY", &self.name)
            .env("XDG_CONFIG_HOME", self.settings.path());
        command
    }

    pub fn window(&self, scene: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.command(PLUNGE);
        command.arg("run").arg(scene).arg("--stdio");
        command
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
