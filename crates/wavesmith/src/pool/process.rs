//! One worker process, and the conversation with it.

use super::{
    failure::{Cause, CrashReport},
    settings::{POLL_PERIOD, PoolSettings},
};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create},
    io::{Errno, fcntl_dupfd_cloexec},
    net::{RecvFlags, SendFlags, recv, send, sockopt::set_socket_send_buffer_size},
};
use std::{
    fs::File,
    io::{self, BufReader, Read},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{fs::FileExt, net::UnixStream, process::CommandExt},
    },
    path::Path,
    process::{Child, Command, ExitStatus},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};
use wavesmith_cache::{Identity, may_write};
use wavesmith_job::{
    Diagnostic, PROTOCOL, Reply, Request, Response, WORKER_SUBCOMMAND,
    mailbox::{self, Mailbox},
    progress::{self, Field},
    read_frame,
};

const MOST_PRINTED: u64 = 64 << 20;
/// With this, a job that has hiprtc's header is sent in one piece.
const SEND_BUFFER: usize = 1 << 20;
/// A worker that takes longer over a request in its mailbox has no core, or has died.
const LONGEST_MAILBOX_WAIT: Duration = Duration::from_millis(1);
/// The environment is otherwise cleared, since variables such as `CPATH` would change what Clang does.
const INHERITED: &[&str] = &["LD_LIBRARY_PATH"];

pub struct Worker {
    pub identity: Option<Identity>,
    pub memory_limit: u64,
    /// Room for a request. For one with hiprtc's header, fresh pages would cost more than sending it.
    pub buffer: Vec<u8>,
    child: Child,
    socket: OwnedFd,
    progress: File,
    mailbox: Option<Mailbox>,
    log: File,
    requests: u64,
}

/// When to stop waiting for an answer: after a time, or once a flag is set.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    started: Instant,
    limit: Duration,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Deadline<'a> {
    pub fn new(limit: Duration, cancel: Option<&'a AtomicBool>) -> Self {
        Self { started: Instant::now(), limit, cancel }
    }
}

impl Worker {
    pub fn start(executable: &Path, settings: &PoolSettings, memory_limit: u64) -> io::Result<Self> {
        // The host may have closed its standard streams. These must not take the numbers 0 to 2.
        let copy = |descriptor: &dyn AsFd| fcntl_dupfd_cloexec(descriptor, 3);
        let memory_file = |name| io::Result::Ok(File::from(copy(&memfd_create(name, MemfdFlags::CLOEXEC)?)?));
        let (socket, theirs) =
            UnixStream::pair().and_then(|(ours, theirs)| Ok((copy(&ours)?, copy(&theirs)?)))?;
        set_socket_send_buffer_size(&socket, SEND_BUFFER)?;
        let (progress, log) = (memory_file("wavesmith-progress")?, memory_file("wavesmith-log")?);
        // A limit on file sizes holds for files in memory too. The worker can do without the page.
        if may_write(mailbox::FILE_SIZE) {
            progress.set_len(mailbox::FILE_SIZE as u64)?;
        }
        fcntl_setfl(&log, OFlags::APPEND)?;
        let idle_ms = settings.idle_timeout.as_millis().clamp(100, u32::MAX.into());
        let mut command = Command::new(executable);
        command.args([WORKER_SUBCOMMAND, PROTOCOL, &idle_ms.to_string(), &memory_limit.to_string()]);
        if let Some(cache) = settings.cache.open() {
            command.arg(cache.store.folder).arg(cache.store.limit.to_string());
        }
        let child = command
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .current_dir("/")
            // Ctrl-C is the host's to handle. If that ends the host, the worker follows.
            .process_group(0)
            .stdin(theirs)
            .stdout(copy(&progress)?)
            .stderr(copy(&log)?)
            .spawn()?;
        Ok(Self {
            identity: Identity::of(executable),
            memory_limit,
            buffer: Vec::new(),
            child,
            socket,
            mailbox: Mailbox::open(progress.as_fd()),
            progress,
            log,
            requests: 0,
        })
    }

    pub fn ask(&mut self, frame: &[u8], deadline: Deadline<'_>) -> Result<Reply, Cause> {
        self.requests += 1;
        let mut connection = Connection { worker: self, deadline, cause: Cause::Died };
        let reply = connection.send(frame).and_then(|()| read_frame(&mut BufReader::new(&mut connection)));
        reply.map_err(|_| connection.cause)
    }

    /// `None` if the request has to go over the socket.
    pub fn ask_by_mailbox(&mut self, request: &Request) -> Option<Response> {
        let mut since = None;
        self.mailbox.as_mut()?.ask(request, || {
            // The worker may be waiting for this core.
            std::thread::yield_now();
            since.get_or_insert_with(Instant::now).elapsed() < LONGEST_MAILBOX_WAIT
        })
    }

    /// Whether the worker got as far as starting on the latest request.
    pub fn began_request(&self) -> bool {
        if !self.has_page() {
            // With no page to ask, assume that only a used worker ends while idle.
            return self.requests == 1;
        }
        Field::Begun.read(&self.page()) == Some(self.requests.to_string())
    }

    /// What the worker has written to its standard streams since the last call.
    pub fn take_printed(&self) -> Option<Diagnostic> {
        let mut bytes = vec![0; self.log.metadata().ok()?.len().min(MOST_PRINTED) as usize];
        if bytes.is_empty() {
            return None;
        }
        self.log.read_exact_at(&mut bytes, 0).and_then(|()| self.log.set_len(0)).ok()?;
        // The user asked for this text, so it bypasses the constructor, which shortens messages.
        let mut note = Diagnostic::note("");
        note.message = format!("LLVM printed:\n{}", String::from_utf8_lossy(&bytes).trim_end());
        Some(note)
    }

    pub fn into_crash_report(mut self, cause: Cause) -> CrashReport {
        if cause != Cause::Died {
            self.kill();
        }
        let status = self.exit_status();
        let page = self.has_page().then(|| self.page());
        CrashReport { page, printed: self.take_printed(), status, began: self.began_request() }
    }

    /// Tries for a moment, since a worker's socket closes just before its status can be read.
    fn exit_status(&mut self) -> Option<ExitStatus> {
        for _ in 0..20 {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        None
    }

    fn has_page(&self) -> bool {
        self.progress.metadata().is_ok_and(|info| info.len() > 0)
    }

    fn page(&self) -> [u8; progress::SIZE] {
        let mut page = [0; progress::SIZE];
        let _ = self.progress.read_exact_at(&mut page, 0);
        page
    }

    /// An error counts as dead. `try_wait` gives one if the host ignores SIGCHLD or has waited for the worker itself.
    fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn kill(&mut self) {
        // Once it has been reaped, its process id may be another's.
        if self.is_alive() && self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A worker's socket, on which reading and writing fail at the deadline.
struct Connection<'a> {
    worker: &'a mut Worker,
    deadline: Deadline<'a>,
    /// Why it failed, if it has.
    cause: Cause,
}

impl Connection<'_> {
    fn send(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            // The host may not survive a SIGPIPE.
            match send(&self.worker.socket, bytes, SendFlags::NOSIGNAL | SendFlags::DONTWAIT) {
                Ok(sent) => bytes = &bytes[sent..],
                Err(Errno::AGAIN | Errno::INTR) => self.wait(PollFlags::OUT)?,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn wait(&mut self, events: PollFlags) -> io::Result<()> {
        let Deadline { started, limit, cancel } = self.deadline;
        // The socket stays open after the worker's death if a child that the host forked holds its end.
        // So the process is checked too, and once it is dead the socket gets one last look.
        let mut alive = true;
        loop {
            let timeout =
                Timespec::try_from(if alive { POLL_PERIOD.min(limit) } else { Duration::ZERO }).ok();
            if poll(&mut [PollFd::new(&self.worker.socket, events)], timeout.as_ref())
                .is_ok_and(|ready| ready > 0)
            {
                return Ok(());
            }
            if !alive {
                self.cause = Cause::Died;
            } else if cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                self.cause = Cause::Cancelled;
            } else if started.elapsed() >= limit {
                self.cause = Cause::TimedOut(limit);
            } else {
                alive = self.worker.is_alive();
                continue;
            }
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
    }
}

impl Read for Connection<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match recv(&self.worker.socket, &mut *buffer, RecvFlags::DONTWAIT) {
                Err(Errno::AGAIN | Errno::INTR) => self.wait(PollFlags::IN)?,
                received => return Ok(received?.0),
            }
        }
    }
}
