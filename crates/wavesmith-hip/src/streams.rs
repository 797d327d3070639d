//! Streams and events: what new work has to wait for, or which capture takes it.

use crate::{
    abi::Handle,
    capture::Capture,
    error::{Error, Result, require},
    graph::{Action, Graphs},
    handles::Table,
    order::{Lane, Point, Points},
    scheduler::Scheduler,
    work::Work,
};
use std::{cell::Cell, sync::Arc};

pub const NULL_STREAM: Handle = 0;
pub const LEGACY_STREAM: Handle = 1;
pub const PER_THREAD_STREAM: Handle = 2;
/// The flag of a stream that the null stream does not wait for, nor hold up.
pub const NON_BLOCKING: u32 = 1;

thread_local! {
    static OWN_STREAM: Cell<Handle> = const { Cell::new(PER_THREAD_STREAM) };
}

pub struct Stream {
    pub lane: Lane,
    pub flags: u32,
    pub priority: i32,
    /// The compute units that it may use, which is only ever read back.
    pub mask: Vec<u32>,
    last: Option<Arc<Point>>,
}

impl Stream {
    fn new(lane: Lane, flags: u32, priority: i32) -> Self {
        Self { lane, flags, priority, mask: Vec::new(), last: None }
    }

    fn is_blocking(&self) -> bool {
        self.flags & NON_BLOCKING == 0
    }
}

pub struct Event {
    pub flags: u32,
    pub place: Place,
}

/// Where an event was last recorded.
#[derive(Clone)]
pub enum Place {
    Nowhere,
    At(Arc<Point>),
    Captured { capture: Handle, nodes: Vec<Handle> },
}

pub struct Streams {
    pub streams: Table<Stream>,
    pub events: Table<Event>,
    pub captures: Table<Capture>,
    pub graphs: Graphs,
    made: u64,
    /// The last work of blocking streams that were destroyed, which the null stream has yet to wait for.
    orphans: Points,
}

impl Streams {
    pub fn new() -> Self {
        let mut streams = Table::new(Error::InvalidHandle);
        streams.all.insert(NULL_STREAM, Stream::new(Lane::NullStream, 0, 0));
        let (events, captures) = (Table::new(Error::InvalidHandle), Table::new(Error::IllegalState));
        Self { streams, events, captures, graphs: Graphs::new(), made: 0, orphans: Vec::new() }
    }

    /// Forgets the program's streams and events.
    pub fn reset(&mut self) {
        *self = Self {
            graphs: std::mem::replace(&mut self.graphs, Graphs::new()),
            made: self.made,
            ..Self::new()
        };
    }

    pub fn create(&mut self, flags: u32, priority: i32) -> Handle {
        self.made += 1;
        self.streams.add(Stream::new(Lane::Stream(self.made), flags, priority))
    }

    /// Its work goes on.
    pub fn destroy(&mut self, handle: Handle) -> Result {
        require(handle > PER_THREAD_STREAM, Error::InvalidHandle)?;
        let stream = self.streams.remove(handle)?;
        self.captures.all.retain(|_, capture| capture.origin != handle);
        if stream.is_blocking() {
            self.orphans.extend(stream.last);
        }
        Ok(())
    }

    /// The stream that a handle stands for. The other functions take only those.
    pub fn resolve(&mut self, handle: Handle) -> Result<Handle> {
        match handle {
            NULL_STREAM | LEGACY_STREAM => Ok(NULL_STREAM),
            PER_THREAD_STREAM => {
                if self.streams.get(OWN_STREAM.get()).is_err() {
                    OWN_STREAM.set(self.create(0, 0));
                }
                Ok(OWN_STREAM.get())
            }
            _ => self.streams.get(handle).map(|_| handle),
        }
    }

    pub fn capture_of(&self, stream: Handle) -> Option<Handle> {
        let mut captures = self.captures.all.iter();
        captures.find(|(_, capture)| capture.frontiers.contains_key(&stream)).map(|(&handle, _)| handle)
    }

    /// The capture that the null stream would have to wait for.
    pub fn blocking_capture(&self) -> Option<Handle> {
        let mut blocking = self.streams.all.iter().filter(|(_, stream)| stream.is_blocking());
        self.captures
            .all
            .first_key_value()
            .and_then(|_| blocking.find_map(|(&handle, _)| self.capture_of(handle)))
    }

    /// For the functions that AMD's runtime allows during no capture, whatever its mode or its thread.
    pub fn check_none_at_all(&mut self, error: Error) -> Result {
        self.captures.all.values_mut().for_each(|capture| capture.is_spoilt = true);
        require(self.captures.all.is_empty(), error)
    }

    /// For the functions that allocate, free or wait for a stream.
    pub fn check_no_capture(&mut self) -> Result {
        let mut result = Ok(());
        for capture in self.captures.all.values_mut().filter(|capture| capture.forbids_unsafe_calls()) {
            result = Err(capture.spoil(Error::StreamCaptureUnsupported));
        }
        result
    }

    /// What work that was added to the stream now would wait for. It is an error if the stream is being captured.
    fn frontier(&mut self, stream: Handle) -> Result<Points> {
        if let Some(capture) = self.capture_of(stream) {
            return Err(self.captures.get_mut(capture)?.spoil(Error::StreamCaptureUnsupported));
        }
        if stream != NULL_STREAM {
            let own = self.streams.get(stream)?;
            let null = self.streams.get(NULL_STREAM)?.last.iter().filter(|_| own.is_blocking());
            return Ok(own.last.iter().chain(null).cloned().collect());
        }
        if let Some(capture) = self.blocking_capture() {
            return Err(self.captures.get_mut(capture)?.spoil(Error::StreamCaptureImplicit));
        }
        let blocking = self.streams.all.values().filter(|stream| stream.is_blocking());
        Ok(blocking.filter_map(|stream| stream.last.as_ref()).chain(&self.orphans).cloned().collect())
    }

    /// What the host waits for when it waits for the stream. Later work in the null stream is no part of another.
    pub fn submitted(&mut self, stream: Handle) -> Result<Points> {
        let frontier = self.frontier(stream)?;
        if stream == NULL_STREAM {
            return Ok(frontier);
        }
        self.check_no_capture()?;
        Ok(self.streams.get(stream)?.last.iter().cloned().collect())
    }

    /// Submits work that waits for `also`, besides the stream's frontier.
    pub fn append(
        &mut self,
        scheduler: &'static Scheduler,
        stream: Handle,
        work: Work,
        also: Points,
    ) -> Result<Arc<Point>> {
        scheduler.gpu.health()?;
        let mut after = self.frontier(stream)?;
        after.extend(also);
        if stream == NULL_STREAM {
            self.orphans.clear();
        }
        let stream = self.streams.get_mut(stream)?;
        Ok(stream.last.insert(scheduler.submit(stream.lane, work, after)).clone())
    }

    /// Makes `action` a node if the stream is being captured, and otherwise gives it back.
    pub fn offer_to_capture(&mut self, stream: Handle, action: Action) -> Result<Option<Action>> {
        let Some(capture) = self.capture_of(stream) else { return Ok(Some(action)) };
        self.captures.get_mut(capture)?.add(&mut self.graphs, stream, action).map(|()| None)
    }

    pub fn record(&mut self, scheduler: &'static Scheduler, event: Handle, stream: Handle) -> Result {
        self.events.get(event)?;
        self.events.get_mut(event)?.place = match self.capture_of(stream) {
            Some(capture) => {
                Place::Captured { capture, nodes: self.captures.get(capture)?.frontiers[&stream].clone() }
            }
            None => Place::At(self.append(scheduler, stream, Work::Nothing, Vec::new())?),
        };
        Ok(())
    }

    pub fn wait_for_event(&mut self, scheduler: &'static Scheduler, stream: Handle, event: Handle) -> Result {
        match (self.events.get(event)?.place.clone(), self.capture_of(stream)) {
            (Place::Nowhere, _) => Ok(()),
            (Place::At(point), None) => self.append(scheduler, stream, Work::Nothing, vec![point]).map(drop),
            // AMD's runtime lets a capture wait for work outside it, which cannot be part of the graph.
            (Place::At(_), Some(_)) => Ok(()),
            (Place::Captured { capture, .. }, Some(own)) if own != capture => {
                let error = if self.captures.get(capture).is_ok() {
                    Error::StreamCaptureMerge
                } else {
                    Error::StreamCaptureIsolation
                };
                Err(self.captures.get_mut(own)?.spoil(error))
            }
            (Place::Captured { capture, nodes }, _) => {
                let Ok(capture) = self.captures.get_mut(capture) else { return Ok(()) };
                if stream == NULL_STREAM {
                    return Err(capture.spoil(Error::StreamCaptureImplicit));
                }
                capture.extend(stream, &nodes);
                Ok(())
            }
        }
    }

    /// `None` if it was never recorded.
    pub fn point_of(&mut self, event: Handle) -> Result<Option<Arc<Point>>> {
        match &self.events.get(event)?.place {
            Place::Nowhere => Ok(None),
            Place::At(point) => Ok(Some(point.clone())),
            Place::Captured { capture, .. } => match self.captures.get_mut(*capture) {
                Ok(capture) => Err(capture.spoil(Error::CapturedEvent)),
                Err(_) => Ok(None),
            },
        }
    }
}
