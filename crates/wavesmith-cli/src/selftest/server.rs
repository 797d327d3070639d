//! The process that holds the GPU. It answers requests on the socket that is its standard input.

use super::{
    compare::Differences,
    hip::{Buffer, Function, Hip},
    layout::{self, COPY_WORDS, GROUP_SIZE, GROUPS, RESULT_WORDS},
    protocol::{Launched, Loaded, Request},
};
use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};
use std::{
    io::{self, Write},
    os::{fd::AsFd, unix::net::UnixStream},
};
use wavesmith_job::{encode_frame, read_frame};

pub fn serve() -> io::Result<()> {
    // A hung kernel must not outlive the command, and a crash is only a result.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (hip, mut test) = (Hip::open(), Err("no kernel is loaded".to_owned()));
    while let Ok(request) = read_frame(&mut socket) {
        let reply = match request {
            Request::Describe => encode_frame(&hip.clone().and_then(Hip::device)),
            Request::Load(loaded) => {
                test = hip.clone().and_then(|hip| Test::load(hip, loaded));
                encode_frame(&test.as_ref().map(drop))
            }
            Request::Launch { copies } => encode_frame(
                &test.as_mut().map_err(|error| error.clone()).and_then(|test| test.launch(copies)),
            ),
        };
        socket.write_all(&reply?)?;
    }
    Ok(())
}

struct Test {
    hip: Hip,
    loaded: Loaded,
    function: Function,
    input: Buffer,
    memory: Buffer,
}

impl Test {
    fn load(hip: Hip, loaded: Loaded) -> Result<Self, String> {
        let function = hip.load(loaded.code.clone(), &loaded.name)?;
        let words = layout::input();
        let input = hip.allocate(words.len())?;
        input.write(&words)?;
        Ok(Self { hip, loaded, function, input, memory: hip.allocate(COPY_WORDS)? })
    }

    fn launch(&mut self, copies: u32) -> Result<Launched, String> {
        if self.memory.words != copies as usize * COPY_WORDS {
            self.memory = self.hip.allocate(copies as usize * COPY_WORDS)?;
        }
        self.memory.clear()?;
        let milliseconds = self.function.launch([GROUPS, copies], GROUP_SIZE, [&self.input, &self.memory])?;
        let (mut differences, mut exchanges) = (Differences::default(), 0);
        for (copy, words) in self.memory.read()?.chunks(COPY_WORDS).enumerate() {
            differences.add(self.loaded.rule, copy, &words[..RESULT_WORDS], &self.loaded.expected);
            exchanges += u64::from(words[RESULT_WORDS]);
        }
        Ok(Launched { milliseconds, exchanges, differences })
    }
}
