//! Chooses which accesses become one. Loads move up to the first of a chunk, and stores down to the last.

use super::survey::Surveyed;
use crate::{
    context::Context,
    ir::{Access, Object, Op},
    source::Space,
};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// Limits on the accesses that are looked at together, which keep the work linear.
const MOST_GROUPS: usize = 24;
const MOST_MEMBERS: usize = 128;
const MOST_STORES_PASSED: usize = 64;

#[derive(Clone)]
pub struct Chunk {
    /// Indices of surveyed accesses, in the order of their addresses.
    pub members: SmallVec<[usize; 4]>,
    pub access: Access,
}

struct Group {
    members: Vec<usize>,
    /// How many stores came before it.
    stores_before: usize,
}

fn may_overlap(one: &Surveyed, other: &Surveyed) -> bool {
    if one.form.terms != other.form.terms || one.access.space != other.access.space {
        return one.access.may_meet(other.access);
    }
    let distance = other.form.constant.wrapping_sub(one.form.constant);
    -i64::from(other.access.size) < distance && distance < one.access.size.into()
}

fn are_alike(one: &Surveyed, other: &Surveyed) -> bool {
    let kind = |it: &Surveyed| (it.access.space, it.access.is_scalar, it.access.how.is_non_temporal);
    kind(one) == kind(other) && one.form.terms == other.form.terms
}

pub struct Chunker<'a> {
    pub context: Context<'a>,
    pub accesses: &'a [Surveyed],
    pub chunks: Vec<Chunk>,
    /// For each access, the index of its chunk.
    pub chunk_of: Vec<usize>,
}

impl Chunker<'_> {
    /// `run` has no branch in it, and no effects but its own.
    pub fn add_run(&mut self, run: Range<usize>) {
        if run.len() == 1 {
            return self.add(self.single(run.start));
        }
        self.group_loads(run.clone());
        self.group_stores(run);
    }

    fn group_loads(&mut self, run: Range<usize>) {
        let (accesses, mut groups, mut stores) = (self.accesses, Vec::<Group>::new(), Vec::new());
        for index in run {
            let access = &accesses[index];
            if matches!(access.op, Op::Store(_)) {
                stores.push(access);
                continue;
            }
            let can_join = |group: &Group| {
                let passed = &stores[group.stores_before..];
                access.access.how.is_invariant
                    || (passed.len() <= MOST_STORES_PASSED
                        && !passed.iter().any(|store| may_overlap(store, access)))
            };
            let alike = groups.iter().position(|group| are_alike(&accesses[group.members[0]], access));
            if let Some(position) = alike.filter(|&position| !can_join(&groups[position])) {
                self.split(groups.remove(position).members);
            }
            self.join(&mut groups, index, stores.len());
        }
        groups.into_iter().for_each(|group| self.split(group.members));
    }

    fn group_stores(&mut self, run: Range<usize>) {
        let (accesses, mut groups) = (self.accesses, Vec::<Group>::new());
        for index in run {
            let is_store = matches!(accesses[index].op, Op::Store(_));
            let here =
                if is_store { smallvec![index] } else { self.chunks[self.chunk_of[index]].members.clone() };
            let is_in_the_way = |group: &mut Group| {
                group
                    .members
                    .iter()
                    .any(|&store| here.iter().any(|&it| may_overlap(&accesses[store], &accesses[it])))
            };
            for group in groups.extract_if(.., is_in_the_way).collect::<Vec<_>>() {
                self.split(group.members);
            }
            if is_store {
                self.join(&mut groups, index, 0);
            }
        }
        groups.into_iter().for_each(|group| self.split(group.members));
    }

    fn join(&mut self, groups: &mut Vec<Group>, index: usize, stores_before: usize) {
        let is_alike = |group: &Group| are_alike(&self.accesses[group.members[0]], &self.accesses[index]);
        let position = groups.iter().position(is_alike).unwrap_or_else(|| {
            groups.push(Group { members: Vec::new(), stores_before });
            groups.len() - 1
        });
        groups[position].members.push(index);
        if groups[position].members.len() == MOST_MEMBERS {
            self.split(groups.remove(position).members);
        } else if groups.len() > MOST_GROUPS {
            self.split(groups.remove(0).members);
        }
    }

    fn single(&self, index: usize) -> Chunk {
        Chunk { members: smallvec![index], access: self.accesses[index].access }
    }

    fn add(&mut self, mut chunk: Chunk) {
        for &member in &chunk.members {
            let own = self.accesses[member].access;
            chunk.access.how.is_invariant &= own.how.is_invariant;
            if own.object != chunk.access.object {
                chunk.access.object = Object::Unknown;
            }
            self.chunk_of[member] = self.chunks.len();
        }
        self.chunks.push(chunk);
    }

    fn offset(&self, index: usize) -> i64 {
        self.accesses[index].form.constant
    }

    fn split(&mut self, mut members: Vec<usize>) {
        members.sort_by_key(|&index| self.offset(index));
        let (mut rest, mut unpaired) = (&members[..], None::<Chunk>);
        while !rest.is_empty() {
            let chunk = self.longest_chunk(rest);
            rest = &rest[chunk.members.len()..];
            match unpaired.take() {
                Some(first) => match self.paired(&first, &chunk) {
                    Some(pair) => self.add(pair),
                    None => {
                        self.add(first);
                        unpaired = Some(chunk);
                    }
                },
                None => unpaired = Some(chunk),
            }
        }
        unpaired.into_iter().for_each(|chunk| self.add(chunk));
    }

    /// The most neighbours from the start of `sorted` that one instruction can cover.
    fn longest_chunk(&self, sorted: &[usize]) -> Chunk {
        let (mut chunk, mut size) = (self.single(sorted[0]), 0);
        for (count, &index) in (1..).zip(sorted) {
            let own = self.accesses[index].access.size;
            if self.offset(index).wrapping_sub(self.offset(sorted[0])) != size.into()
                || size % own.min(4) != 0
                || size >= 64
            {
                break;
            }
            size += own;
            if self.has_size(chunk.access, size) {
                (chunk.members, chunk.access.size) = (sorted[..count].into(), size);
            }
        }
        chunk
    }

    fn has_size(&self, access: Access, size: u8) -> bool {
        let is_aligned = size.is_power_of_two() && access.how.align >= size;
        match access.space {
            _ if access.is_scalar => size.is_power_of_two() && size <= 64,
            Space::Local | Space::Generic => is_aligned && size <= 16,
            Space::Private if !self.context.processor().has_architected_scratch() || access.how.align < 4 => {
                is_aligned && size <= 4
            }
            _ => matches!(size, 2 | 4 | 8 | 12 | 16),
        }
    }

    /// LDS has instructions for two dwords, or two pairs, at a distance.
    fn paired(&self, first: &Chunk, second: &Chunk) -> Option<Chunk> {
        let size = first.access.size;
        let fits = |it: &Chunk| {
            it.access.space == Space::Local && it.access.size == size && it.access.how.align >= size
        };
        let stride = u16::try_from(self.offset(second.members[0]) - self.offset(first.members[0])).ok()?;
        let steps = stride / u16::from(size);
        let is_in_reach = steps > 0 && (steps < 256 || steps % 64 == 0);
        let is_pair = matches!(size, 4 | 8) && fits(first) && fits(second) && is_in_reach;
        let members = first.members.iter().chain(&second.members).copied().collect();
        is_pair.then_some(Chunk { members, access: Access { size: 2 * size, stride, ..first.access } })
    }
}
