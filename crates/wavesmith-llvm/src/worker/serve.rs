//! Answers requests until the caller goes away or sends no more.

use super::{crash, huge_pages, memory};
use crate::{disk_cache::DiskCache, ffi, progress, session::Session, stack};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, getppid},
};
use std::{
    ffi::OsString,
    io::{self, Write},
    os::{fd::AsFd, unix::net::UnixStream},
    thread,
    time::{Duration, Instant},
};
use wavesmith_cache::Store;
use wavesmith_job::{
    PROTOCOL, Reply, Request, Response, encode_frame, mailbox::Mailbox, progress::Field, read_frame,
};

/// A worker ends after its job if its own memory has grown beyond this, and beyond a 32nd of its limit.
const LARGEST_IDLE_SIZE: u64 = 128 << 20;
/// How long a client of comgr takes from one step to the next.
const LONGEST_PAUSE: Duration = Duration::from_micros(500);
/// So many requests may come by mailbox before the worker's size is checked again.
const MOST_BY_MAILBOX: usize = 10_000;
/// How often the worker looks at its parent and its own size.
const WATCH_PERIOD: Duration = Duration::from_millis(50);

/// Serves the caller that started this process, and never returns. `arguments` are those after the worker subcommand.
pub fn serve(arguments: &[OsString]) -> ! {
    let number = |word: &OsString| word.to_string_lossy().parse().unwrap_or(0);
    let result = match arguments {
        [protocol, idle_ms, memory_limit, cache @ ..] if protocol == PROTOCOL => {
            let store = cache
                .first_chunk()
                .map(|[folder, limit]| Store { folder: folder.into(), limit: number(limit) });
            start(Duration::from_millis(number(idle_ms)), number(memory_limit), DiskCache::new(store))
        }
        _ => Err(io::Error::other(format!(
            "this worker is from another version of Wavesmith ({PROTOCOL}) than its caller"
        ))),
    };
    if let Err(error) = result {
        let _ = writeln!(io::stderr(), "{error}");
    }
    crash::end_process()
}

fn start(idle_limit: Duration, memory_limit: u64, cache: DiskCache) -> io::Result<()> {
    // SAFETY: nothing here owns a descriptor above 2 yet. The caller's host may have leaked some.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    progress::attach(io::stdout().as_fd())?;
    let mailbox = Mailbox::open(io::stdout().as_fd());
    rustix::stdio::dup2_stdout(io::stderr())?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let parent = getppid();

    crash::install_handlers();
    memory::keep_freed_pages();
    thread::scope(|scope| {
        thread::Builder::new().stack_size(stack::size()).spawn_scoped(scope, || {
            stack::record_top();
            let _ = answer_requests(
                &socket,
                mailbox,
                idle_limit,
                LARGEST_IDLE_SIZE.max(memory_limit / 32),
                cache,
            );
            crash::end_process()
        })?;
        // Only a worker that lasts for a while gains more than this costs.
        if !caller_is_gone(&socket, parent) {
            huge_pages::move_hot_code();
        }
        while !caller_is_gone(&socket, parent) {
            memory::enforce_limit(memory_limit);
        }
        crash::end_process()
    })
}

/// Waits a moment to see whether the caller has closed the socket or died.
///
/// The socket alone cannot tell, since a child that the caller forked may keep it open.
fn caller_is_gone(socket: &UnixStream, parent: Option<Pid>) -> bool {
    getppid() != parent || is_ready(socket, PollFlags::RDHUP, WATCH_PERIOD)
}

fn is_ready(socket: &UnixStream, events: PollFlags, within: Duration) -> bool {
    let timeout = Timespec::try_from(within).ok();
    rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(socket, events)], timeout.as_ref())) != Ok(0)
}

fn answer_requests(
    mut socket: &UnixStream,
    mut mailbox: Option<Mailbox>,
    idle_limit: Duration,
    idle_size: u64,
    cache: DiskCache,
) -> io::Result<()> {
    ffi::wavesmith_initialize(crash::on_fatal_error);
    let mut session = Session::new(cache);
    let mut begun = 0u64;
    while is_ready(socket, PollFlags::IN, idle_limit) {
        let request = read_frame(&mut socket)?;
        begun += 1;
        progress::note(Field::Begun, &begun.to_string());
        progress::note(Field::FirstError, "");
        progress::begin("starting", "");
        let is_compile = matches!(request, Request::Compile(_));
        let is_disassembly = matches!(request, Request::Disassemble(..));
        let response = match request {
            Request::Compile(job) => Response::Compile(session.compile(&job)),
            Request::Decode(request) => Response::Decode(crate::disassemble::decode(&request)),
            Request::Disassemble(processor, code) => {
                Response::Disassemble(crate::disassemble::text(processor, &code))
            }
            Request::Review(request) => Response::Review(crate::review::review(&request)),
            Request::InstructionSet(processor, wave_size) => {
                Response::InstructionSet(crate::disassemble::instruction_set(processor, wave_size))
            }
            Request::Demangle(name) => Response::Demangle(crate::names::demangle(&name)),
            Request::BitcodeNames(bitcode) => Response::BitcodeNames(crate::names::in_bitcode(&bitcode)),
            Request::DeviceLibrary(job) => Response::DeviceLibrary(session.export_library(&job)),
        };
        let is_last = session.must_exit || memory::stays_above(idle_size, || session.leftovers.clear());
        socket.write_all(&encode_frame(&Reply { response, is_last })?)?;
        if is_last {
            break;
        }
        if is_compile {
            let expects_next_step = session.tidy();
            memory::reset_empty_pages();
            if expects_next_step {
                stay_awake(socket, || false);
            }
        } else if let Some(mailbox) = mailbox.as_mut().filter(|_| is_disassembly) {
            listen(socket, mailbox);
        }
    }
    Ok(())
}

/// Serves a debugger that goes through code with only one instruction's bytes at hand, until it pauses.
fn listen(socket: &UnixStream, mailbox: &mut Mailbox) {
    let answer = |request| match request {
        Request::Disassemble(processor, code) => {
            Some(Response::Disassemble(crate::disassemble::text(processor, &code)))
        }
        _ => None,
    };
    mailbox.set_listening(true);
    for _ in 0..MOST_BY_MAILBOX {
        if !mailbox.answer_next(answer) && !stay_awake(socket, || mailbox.answer_next(answer)) {
            break;
        }
    }
    mailbox.set_listening(false);
}

/// Waits a moment for a request without sleeping, since waking a core takes a tenth of a millisecond. Returns whether
/// `has_other_work` has ended the wait.
fn stay_awake(socket: &UnixStream, mut has_other_work: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while started.elapsed() < LONGEST_PAUSE && !is_ready(socket, PollFlags::IN, Duration::ZERO) {
        // The caller may be waiting for this core.
        thread::yield_now();
        if has_other_work() {
            return true;
        }
    }
    false
}
