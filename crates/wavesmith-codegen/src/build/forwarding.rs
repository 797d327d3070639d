//! What memory is known to hold, from earlier loads and stores.

use crate::{
    ir::{Access, BlockId, Op, Value},
    source::Space,
};
use foldhash::HashMap;

/// After more writes than this, a value is taken to be lost without looking at each.
const MOST_WRITES_PASSED: usize = 48;

/// Something that may change memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clobber {
    Everything,
    /// At any address.
    Like(Access),
    /// At a constant distance from this value.
    At(Access, Value, i64),
}

impl Clobber {
    /// What `op` may change, or let other work-items change.
    pub fn of(op: Op) -> Option<Self> {
        match op {
            Op::Store(access) if access.how.is_plain() => Some(Self::Like(access)),
            _ => op.has_effect().then_some(Self::Everything),
        }
    }

    fn reaches(self, access: Access, root: Value, offset: i64) -> bool {
        match self {
            Self::Everything => true,
            Self::Like(write) => write.may_meet(access),
            Self::At(write, own_root, own_offset) if own_root == root && write.space == access.space => {
                let distance = offset.wrapping_sub(own_offset);
                -i64::from(access.size) < distance && distance < write.size.into()
            }
            Self::At(write, ..) => write.may_meet(access),
        }
    }
}

/// An access, and its address as a value plus a constant.
#[derive(Clone, Copy)]
pub struct Location {
    pub access: Access,
    pub root: Value,
    pub offset: i64,
}

#[derive(Clone, Copy)]
pub struct Content {
    /// Only its lowest bytes count.
    pub value: Value,
    /// It is known only while this block is open.
    pub block: BlockId,
}

#[derive(Default)]
pub struct KnownMemory {
    /// By root, offset and size, with how many clobbers came before.
    contents: HashMap<(Value, i64, u8, Space), (Content, usize)>,
    clobbers: Vec<Clobber>,
    /// For each open loop, how many clobbers came before it.
    loop_starts: Vec<usize>,
}

impl KnownMemory {
    pub fn clobber(&mut self, clobber: Clobber) {
        self.clobbers.push(clobber);
    }

    pub fn enter_loop(&mut self, clobbers: &[Clobber]) {
        self.loop_starts.push(self.clobbers.len());
        self.clobbers.extend(clobbers);
    }

    pub fn leave_loop(&mut self) {
        self.loop_starts.pop();
    }

    pub fn record(&mut self, at: Location, content: Content) {
        self.contents
            .insert((at.root, at.offset, at.access.size, at.access.space), (content, self.clobbers.len()));
    }

    pub fn find(&self, at: Location) -> Option<Content> {
        let &(content, time) = self.contents.get(&(at.root, at.offset, at.access.size, at.access.space))?;
        self.is_unchanged_since(time, at).then_some(content)
    }

    pub fn is_unchanged_in_loop(&self, at: Location) -> bool {
        self.loop_starts.last().is_some_and(|&start| self.is_unchanged_since(start, at))
    }

    fn is_unchanged_since(&self, time: usize, at: Location) -> bool {
        let since = &self.clobbers[time..];
        let is_read_only = !at.access.may_meet(at.access);
        is_read_only
            || (since.len() <= MOST_WRITES_PASSED
                && !since.iter().any(|it| it.reaches(at.access, at.root, at.offset)))
    }
}
