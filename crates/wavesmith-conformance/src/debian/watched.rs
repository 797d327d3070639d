//! A running program whose lines are read as they come, and whose time on the processor is known.
//!
//! A limit on that time leaves out the same cases however busy the machine is.

use rustix::process::{Pid, Signal, kill_process};
use std::{
    fs,
    io::{self, BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, RecvTimeoutError, channel},
    thread,
    time::{Duration, Instant},
};

/// Has the program's process say which it is, since `wavesmith exec` stands between.
pub const ANNOUNCE: [&str; 4] = ["sh", "-c", "echo $$; exec \"$@\" 2>&1", "sh"];
const POLL_PERIOD: Duration = Duration::from_millis(20);
/// A program that has neither printed nor used the processor for this long is stuck.
const LONGEST_REST: Duration = Duration::from_secs(60);

pub struct Watched {
    exec: Child,
    process: Pid,
    lines: Receiver<String>,
}

pub enum Next {
    Line(String),
    OutOfTime,
    Stuck,
    Ended,
}

impl Watched {
    /// `command` has [`ANNOUNCE`] before the program.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // At its end `exec` would repeat the reports that are among the program's lines.
        let mut exec = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(exec.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (sender, lines) = channel();
        thread::spawn(move || {
            let mut lines = output.split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        let process = lines.recv().ok().and_then(|line| Pid::from_raw(line.parse().ok()?));
        Ok(Self {
            exec,
            process: process.ok_or_else(|| io::Error::other("the program did not start"))?,
            lines,
        })
    }

    pub fn processor_time(&self) -> Duration {
        let status =
            fs::read_to_string(format!("/proc/{}/stat", self.process.as_raw_nonzero())).unwrap_or_default();
        let user_and_system =
            status.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(2);
        let ticks: u32 = user_and_system.filter_map(|field| field.parse::<u32>().ok()).sum();
        Duration::from_secs(ticks.into()) / rustix::param::clock_ticks_per_second() as u32
    }

    /// Waits until the program has had `limit` on the processor in all.
    pub fn next(&self, limit: Duration) -> Next {
        let (mut used, mut last_change) = (Duration::ZERO, Instant::now());
        loop {
            match self.lines.recv_timeout(POLL_PERIOD) {
                Ok(line) => return Next::Line(line),
                Err(RecvTimeoutError::Disconnected) => return Next::Ended,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if std::mem::replace(&mut used, self.processor_time()) != used {
                last_change = Instant::now();
            }
            if used > limit {
                return Next::OutOfTime;
            }
            if last_change.elapsed() > LONGEST_REST {
                return Next::Stuck;
            }
        }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        if let Ok(None) = self.exec.try_wait() {
            let _ = kill_process(self.process, Signal::KILL);
        }
        let _ = self.exec.wait();
    }
}
