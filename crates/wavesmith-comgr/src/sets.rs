//! Data sets: ordered lists of data objects.

use crate::{
    boundary::{Result, require},
    data::Item,
    numbering::Kind,
    state::{Handle, State},
};

impl State {
    pub fn add_to_set(&mut self, set: Handle, handle: Handle) -> Result {
        let (members, data) = (self.sets.get_mut(set)?, self.data.get_mut(handle)?);
        require(data.item.name.is_some())?;
        if data.held_by_sets == 0 || !members.contains(&handle) {
            members.push(handle);
            data.held_by_sets += 1;
        }
        Ok(())
    }

    pub fn members(&self, set: Handle) -> Result<impl Iterator<Item = (Handle, &Item)>> {
        Ok(self
            .sets
            .get(set)?
            .iter()
            .filter_map(|handle| Some((*handle, &self.data.get(*handle).ok()?.item))))
    }

    fn members_of_kind(&self, set: Handle, kind: Kind) -> Result<impl Iterator<Item = Handle>> {
        let kind = kind.check()?;
        Ok(self.members(set)?.filter(move |(_, item)| item.kind == kind).map(|(handle, _)| handle))
    }

    fn let_go(&mut self, former_members: Vec<Handle>) -> Result {
        former_members.into_iter().try_for_each(|handle| {
            self.data.get_mut(handle)?.held_by_sets -= 1;
            self.free_if_unheld(handle)
        })
    }
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Failure, Out, Status, guard},
        state::state,
    };

    pub extern "C" fn create_data_set(set: Out<Handle>) -> Status {
        guard(|| set.put_with(|| Ok(state().sets.add(Vec::new()))))
    }

    pub extern "C" fn destroy_data_set(set: Handle) -> Status {
        guard(|| {
            let mut state = state();
            let members = state.sets.remove(set)?;
            state.let_go(members)
        })
    }

    pub extern "C" fn data_set_add(set: Handle, data: Handle) -> Status {
        guard(|| state().add_to_set(set, data))
    }

    pub extern "C" fn data_set_remove(set: Handle, kind: Kind) -> Status {
        guard(|| {
            let (state, kind) = (&mut *state(), kind.check()?);
            let is_leaving =
                |handle: &mut Handle| state.data.get(*handle).is_ok_and(|data| data.item.kind == kind);
            let leaving = state.sets.get_mut(set)?.extract_if(.., is_leaving).collect();
            state.let_go(leaving)
        })
    }

    pub extern "C" fn action_data_count(set: Handle, kind: Kind, count: Out<usize>) -> Status {
        guard(|| count.put(state().members_of_kind(set, kind)?.count()))
    }

    pub extern "C" fn action_data_get_data(
        set: Handle,
        kind: Kind,
        index: usize,
        data: Out<Handle>,
    ) -> Status {
        guard(|| {
            let mut state = state();
            let member = state.members_of_kind(set, kind)?.nth(index).ok_or(Failure::Invalid)?;
            data.put_with(|| state.lend(member))
        })
    }
}
