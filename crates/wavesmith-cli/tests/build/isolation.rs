//! Whatever happens to a worker, the caller gets an error and goes on.

use crate::support::*;
use std::{
    fs,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};
use wavesmith::{Build, Compiler, CompilerBuilder};
use wavesmith_testkit::{Finished, Scratch, compiler};

/// A job that keeps the front end busy for hours.
fn endless() -> Build {
    let source = "constexpr long spin() { long sum = 0; for (long i = 0; i >= 0; i++) sum ^= i; return sum; } constexpr long x = spin();";
    build("endless.hip", source).flags("-nogpuinc -fconstexpr-steps=4000000000")
}

#[track_caller]
fn assert_works(compiler: &Compiler) {
    assert!(compiler.build(&build("k.cl", FILL)).unwrap().bytes.starts_with(b"\x7fELF"));
}

#[track_caller]
fn wait_until<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(5));
    }
}

/// The living processes that have `word` on their command line.
fn processes_with(word: &str) -> Vec<i32> {
    let has_word = |id: &i32| {
        fs::read(format!("/proc/{id}/cmdline"))
            .is_ok_and(|line| line.split(|byte| *byte == 0).any(|found| found == word.as_bytes()))
    };
    fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(has_word)
        .collect()
}

/// A compiler whose workers can be told from all others, by the cache limit on their command line.
struct Watched {
    compiler: Compiler,
    mark: String,
}

impl Watched {
    fn new(builder: CompilerBuilder) -> Self {
        let mark = new_mark();
        Self { compiler: builder.cache_limit(mark).finish(), mark: mark.to_string() }
    }

    fn workers(&self) -> Vec<i32> {
        processes_with(&self.mark)
    }

    fn kill_workers(&self) {
        // SAFETY: these are this compiler's own workers.
        self.workers()
            .into_iter()
            .for_each(|worker| assert_eq!(unsafe { libc::kill(worker, libc::SIGKILL) }, 0));
    }
}

fn new_mark() -> u64 {
    static MADE: AtomicU64 = AtomicU64::new(0);
    (1 << 40) + u64::from(std::process::id()) * 1000 + MADE.fetch_add(1, Ordering::Relaxed)
}

/// Waits until the worker has computed for longer than starting takes.
fn wait_until_busy(mark: &str) {
    let ticks = |worker| {
        fs::read_to_string(format!("/proc/{worker}/stat")).ok()?.split(' ').nth(13)?.parse::<u32>().ok()
    };
    wait_until(|| processes_with(mark).into_iter().find(|worker| ticks(*worker) > Some(20)));
}

/// Runs the calling test again as the only one in its process, where it may fork and change signals.
fn in_own_process(body: impl FnOnce()) {
    const INSIDE: &str = "WAVESMITH_TEST_ALONE";
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", thread::current().name().unwrap()]).env(INSIDE, "1");
    assert_mentions(&Finished::of(&mut again).succeeded(), &["1 passed"]);
}

#[test]
fn a_crash_or_an_abort_is_an_error_for_that_job_alone() {
    for (pragma, reason) in
        [("crash", "crashed"), ("llvm_fatal_error", "#pragma clang __debug llvm_fatal_error")]
    {
        assert_mentions(
            &build("bad.cl", &format!("#pragma clang __debug {pragma}\n")).error(),
            &["bad.cl", "compiling", reason],
        );
        assert_works(compiler());
    }
}

#[test]
fn a_killed_worker_is_replaced() {
    let watched = Watched::new(own_compiler());
    thread::scope(|scope| {
        let job = scope.spawn(|| watched.compiler.build(&endless()));
        wait_until_busy(&watched.mark);
        watched.kill_workers();
        assert_mentions(&job.join().unwrap().unwrap_err().to_string(), &["endless.hip", "SIGKILL"]);
    });
    assert_works(&watched.compiler);
    // One that dies while idle costs no job.
    watched.kill_workers();
    assert_works(&watched.compiler);
}

#[test]
fn a_job_is_stopped_at_its_time_limit() {
    let watched = Watched::new(own_compiler().timeout(Duration::from_millis(500)));
    assert_mentions(
        &watched.compiler.build(&endless()).unwrap_err().to_string(),
        &["endless.hip", "stopped after 500ms"],
    );
    assert!(watched.workers().is_empty());
}

#[test]
fn a_job_can_be_cancelled() {
    let (watched, flag) = (Watched::new(own_compiler()), Arc::new(AtomicBool::new(false)));
    thread::scope(|scope| {
        let job = scope.spawn(|| watched.compiler.cancelled_by(flag.clone()).build(&endless()));
        wait_until_busy(&watched.mark);
        flag.store(true, Ordering::Relaxed);
        assert_mentions(&job.join().unwrap().unwrap_err().to_string(), &["cancelled"]);
    });
    assert_works(&watched.compiler);
}

#[test]
fn workers_start_on_demand_and_end_when_idle() {
    let watched = Watched::new(own_compiler().idle_timeout(Duration::from_millis(200)));
    assert!(watched.workers().is_empty());
    assert_works(&watched.compiler);
    wait_until(|| watched.workers().is_empty().then_some(()));
    assert_works(&watched.compiler);
}

#[test]
fn a_busy_worker_ends_with_its_parent() {
    let (scratch, mark) = (Scratch::new(), new_mark().to_string());
    scratch.write("k.hip", "constexpr long spin() { long sum = 0; for (long i = 0; i >= 0; i++) sum ^= i; return sum; } constexpr long x = spin();");
    let mut command = scratch.command("wavesmith");
    command
        .args("build k.hip --arch gfx1100 -fconstexpr-steps=4000000000".split(' '))
        .env("WAVESMITH_CACHE_SIZE", &mark);
    let mut parent = command.stdout(Stdio::null()).spawn().unwrap();
    wait_until_busy(&mark);
    parent.kill().and_then(|()| parent.wait()).unwrap();
    wait_until(|| processes_with(&mark).is_empty().then_some(()));
}

#[test]
fn many_threads_share_a_bounded_pool() {
    let watched = Watched::new(own_compiler().max_workers(2));
    thread::scope(|scope| {
        for value in 0..16 {
            let compiler = &watched.compiler;
            scope.spawn(move || {
                let build = build("k.cl", "kernel void k(global int *p) { *p = VALUE; }")
                    .flags(&format!("-DVALUE={value}"));
                assert_eq!(run(&compiler.build(&build).unwrap().bytes, [-1]), [value]);
            });
        }
    });
    assert!((1..=2).contains(&watched.workers().len()));
}

#[test]
fn a_worker_that_has_grown_shrinks_or_is_recycled() {
    let watched = Watched::new(own_compiler());
    let worker_after = |build: &Build| watched.compiler.build(build).map(|_| watched.workers()).unwrap();
    let first = worker_after(&build("k.cl", FILL));
    assert_eq!(worker_after(&build("k.cl", FILL)), first);
    worker_after(&build("k.cl", FILL).header("large.h", vec![b' '; 160 << 20]));
    for worker in worker_after(&build("k.cl", FILL)) {
        let status = fs::read_to_string(format!("/proc/{worker}/status")).unwrap();
        let own = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        assert!(own.trim().trim_end_matches(" kB").parse::<u64>().unwrap() <= 128 << 10, "{own}");
    }
}

#[test]
fn llvms_options_last_for_one_job() {
    let one_worker = own_compiler().max_workers(1).finish();
    let source = "int f(int x) { return x * x + 1; } kernel void k(global int *p) { for (int i = 0; i < 40; i++) p[i] = f(p[i + 1]); }";
    let with = |flags| one_worker.build(&build("k.cl", source).flags(flags)).unwrap().bytes;
    let plain = with("");
    for flags in ["-mllvm -opt-bisect-limit=3", "-mllvm -unroll-count=2", "-mllvm -inline-threshold=-99999"] {
        assert!(with(flags) != plain, "{flags} changes nothing");
        assert!(with("") == plain, "{flags} leaks");
    }
}

#[test]
fn llvms_complaints_about_options_are_errors() {
    assert_mentions(&build("k.cl", FILL).flags("-mllvm -no-such-option").error(), &["-no-such-option"]);
    assert_mentions(&build("k.cl", FILL).flags("-mllvm -help").error(), &["USAGE"]);
    assert_works(compiler());
}

#[test]
fn a_missing_or_foreign_worker_is_explained() {
    let error = |path: &str| {
        Compiler::builder().worker(path).finish().build(&build("k.cl", FILL)).unwrap_err().to_string()
    };
    assert_mentions(&error("/nowhere/wavesmith"), &["/nowhere/wavesmith", "WAVESMITH_WORKER"]);
    assert_mentions(&error("/bin/true"), &["starting"]);
}

#[test]
fn a_fork_while_another_thread_compiles_leaves_both_working() {
    in_own_process(|| {
        let done = AtomicBool::new(false);
        assert_works(compiler());
        thread::scope(|scope| {
            scope.spawn(|| {
                std::iter::from_fn(|| (!done.load(Ordering::Relaxed)).then(|| assert_works(compiler())))
                    .count()
            });
            let statuses = [(); 5].map(|()| {
                // SAFETY: the child compiles once and ends without returning into the test harness.
                unsafe {
                    let (child, mut status) = (libc::fork(), -1);
                    if child == 0 {
                        libc::alarm(60);
                        libc::_exit(compiler().build(&build("k.cl", FILL)).is_err().into());
                    }
                    libc::waitpid(child, &mut status, 0);
                    status
                }
            });
            done.store(true, Ordering::Relaxed);
            assert_eq!(statuses, [0; 5]);
        });
    });
}

#[test]
fn a_host_may_ignore_sigchld_and_die_of_sigpipe() {
    in_own_process(|| {
        // SAFETY: no other test runs in this process.
        unsafe {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        }
        let watched = Watched::new(own_compiler());
        assert_works(&watched.compiler);
        watched.kill_workers();
        wait_until(|| watched.workers().is_empty().then_some(()));
        assert_works(&watched.compiler);
        let error = watched.compiler.build(&build("bad.cl", "#pragma clang __debug crash\n")).unwrap_err();
        assert_mentions(&error.to_string(), &["bad.cl", "crashed"]);
        assert_works(&watched.compiler);
    });
}

#[test]
fn short_disassemblies_get_their_own_answers_though_a_worker_dies() {
    let watched = Watched::new(Compiler::builder().max_workers(1));
    let processor = wavesmith::Processor::from_name("gfx1030").unwrap();
    let disassemble = |constants: std::ops::Range<u32>| {
        for constant in constants {
            // The scalar encoding with a 16-bit constant has the operation 0 for this, and s0 is register 0.
            let code = (0xb000_0000 | constant).to_le_bytes().into();
            let text = watched.compiler.text_of_code(processor, code).unwrap().text;
            assert_eq!(String::from_utf8(text).unwrap(), format!("s_movk_i32 s0, {constant:#x}"));
        }
    };
    disassemble(100..110);
    let worker = watched.workers()[0];
    disassemble(110..120);
    // SAFETY: this is the compiler's own worker. It is killed at once, while it still listens at its mailbox.
    assert_eq!(unsafe { libc::kill(worker, libc::SIGKILL) }, 0);
    thread::scope(|scope| {
        scope.spawn(|| disassemble(1000..16_000));
        disassemble(16_000..31_000);
    });
    assert_works(&watched.compiler);
}
