//! The command's end of the process that holds the GPU. Whatever happens to that process becomes a [`Mishap`].

use super::{
    own_process,
    protocol::{Device, Request},
};
use serde::de::DeserializeOwned;
use std::{
    fs::File,
    io::{self, ErrorKind, Read, Seek, Write},
    net::Shutdown,
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::{Child, ExitStatus},
    thread,
    time::{Duration, Instant},
};
use wavesmith_job::{encode_frame, read_frame};

/// A runtime may compile kernels of its own when it starts, or when it first copies.
const LEAST_TIME_TO_PREPARE: Duration = Duration::from_secs(60);
/// A process that is stuck in the driver cannot even be killed, so no wait is endless.
const TIME_TO_END: Duration = Duration::from_secs(5);
const MOST_PRINTED_LINES: usize = 12;

pub struct Mishap {
    pub is_timeout: bool,
    /// What happened, and then the last lines that the runtime printed.
    pub text: String,
}

pub struct Gpu {
    child: Child,
    socket: UnixStream,
    /// The process's standard output and error.
    printed: File,
    launch_limit: Duration,
}

impl Gpu {
    pub fn start(launch_limit: Duration) -> Result<(Self, Device), String> {
        let mut gpu =
            Self::spawn(launch_limit).map_err(|error| format!("cannot start a process: {error}"))?;
        let device = gpu.ask(&Request::Describe).map_err(|mishap| mishap.text)?;
        Ok((gpu, device))
    }

    fn spawn(launch_limit: Duration) -> io::Result<Self> {
        let ((socket, theirs), printed) = (UnixStream::pair()?, tempfile::tempfile()?);
        let mut command = own_process::command()?;
        // The runtime's own kernels, which copy and fill, are not under test.
        command.args(["selftest", "--serve"]).env_remove("WAVESMITH_BACKEND");
        command.stdin(OwnedFd::from(theirs)).stdout(printed.try_clone()?).stderr(printed.try_clone()?);
        Ok(Self { child: command.spawn()?, socket, printed, launch_limit })
    }

    /// After a mishap the process is gone, since a runtime does not recover from a fault.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, Mishap> {
        let limit = match request {
            Request::Launch { .. } => self.launch_limit,
            _ => self.launch_limit.max(LEAST_TIME_TO_PREPARE),
        };
        let (is_timeout, what) = match self.exchange::<Result<T, String>>(request, limit) {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(message)) => (false, message),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                (true, format!("there was no answer within {} s", limit.as_secs_f64()))
            }
            Err(error) => match self.wait() {
                Some(status) => (false, format!("the process that holds the GPU ended with {status}")),
                None => (false, format!("the process that holds the GPU does not answer: {error}")),
            },
        };
        self.kill();
        Err(Mishap { is_timeout, text: what + &self.last_printed() })
    }

    fn exchange<T: DeserializeOwned>(&mut self, request: &Request, limit: Duration) -> io::Result<T> {
        self.socket.set_write_timeout(Some(limit))?;
        self.socket.set_read_timeout(Some(limit))?;
        self.socket.write_all(&encode_frame(request)?)?;
        read_frame(&mut self.socket)
    }

    fn last_printed(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ = self.printed.rewind().and_then(|()| self.printed.read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let skipped = text.lines().count().saturating_sub(MOST_PRINTED_LINES);
        text.lines().skip(skipped).flat_map(|line| ["\n> ", line]).collect()
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < TIME_TO_END {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            thread::sleep(Duration::from_millis(5));
        }
        None
    }

    fn kill(&mut self) {
        let _ = self.child.kill();
        self.wait();
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        if self.wait().is_none() {
            self.kill();
        }
    }
}
