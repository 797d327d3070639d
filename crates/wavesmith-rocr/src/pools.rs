//! The kinds of memory that the agents offer. HSA's own name for them is regions.

use crate::{
    abi::{Agent, Answer, Handle},
    status::{Error, Result},
};
use wavesmith::Processor;
use wavesmith_emu::PAGE;
use wavesmith_runtime::{Board, host};

const KERNARG: u32 = 1;
const FINE_GRAINED: u32 = 2;
const COARSE_GRAINED: u32 = 4;
const SYSTEM_SCOPE: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pool {
    HostFine = 0x200,
    HostUncached,
    Kernargs,
    HostCoarse,
    Device,
    DeviceUncached,
    DeviceFine,
    Lds,
}

impl Pool {
    pub fn all_of(agent: Agent) -> [Self; 4] {
        match agent {
            Agent::Cpu => [Self::HostFine, Self::HostUncached, Self::Kernargs, Self::HostCoarse],
            Agent::Gpu => [Self::Device, Self::DeviceUncached, Self::DeviceFine, Self::Lds],
        }
    }

    pub fn from_handle(handle: Handle) -> Result<Self> {
        let mut all = Agent::ALL.into_iter().flat_map(Self::all_of);
        all.find(|&pool| pool as Handle == handle).ok_or(Error::INVALID_POOL)
    }

    pub fn owner(self) -> Agent {
        if Self::all_of(Agent::Cpu).contains(&self) { Agent::Cpu } else { Agent::Gpu }
    }

    pub fn flags(self) -> u32 {
        match self {
            Self::HostFine | Self::DeviceFine => FINE_GRAINED,
            Self::HostUncached | Self::DeviceUncached => SYSTEM_SCOPE,
            Self::Kernargs => KERNARG | FINE_GRAINED,
            Self::HostCoarse | Self::Device => COARSE_GRAINED,
            Self::Lds => 0,
        }
    }

    pub fn size(self, processor: Processor) -> u64 {
        match self.owner() {
            _ if self == Self::Lds => processor.lds_limit().into(),
            Agent::Cpu => host::physical_memory(),
            Agent::Gpu => Board::of(processor).memory(),
        }
    }

    /// By `hsa_amd_memory_pool_info_t`, whose numbers agree with those of `hsa_region_info_t`.
    pub fn attribute(self, processor: Processor, attribute: u32) -> Option<Answer> {
        const GLOBAL: u32 = 0;
        const GROUP: u32 = 3;
        let can_allocate = self != Self::Lds;
        let if_it_can = |size: u64| Answer::of(if can_allocate { size } else { 0 });
        Some(match attribute {
            0 => Answer::of(if can_allocate { GLOBAL } else { GROUP }),
            1 => Answer::of(self.flags()),
            2 => Answer::of(self.size(processor)),
            4 | 16 => if_it_can(self.size(processor)),
            5 => Answer::of(can_allocate),
            6 | 7 | 18 => if_it_can(PAGE),
            15 | 0xa000 => Answer::of(self.owner() == Agent::Cpu),
            17 => Answer::of(u32::from(self.owner() == Agent::Gpu)),
            _ => return None,
        })
    }

    /// By `hsa_amd_agent_memory_pool_info_t`.
    pub fn attribute_for(self, agent: Agent, attribute: u32) -> Option<Answer> {
        const NEVER: u32 = 0;
        const ALWAYS: u32 = 1;
        const IF_ASKED: u32 = 2;
        const ATOMICS_AND_COHERENCE: u32 = 0x01_01_01;
        const PCIE: u32 = 2;
        const NUMA_DISTANCE: u32 = 20;
        let access = match agent {
            _ if agent == self.owner() => ALWAYS,
            // So runtimes fill the GPU's memory by copies, which the check for unset values can follow.
            Agent::Cpu => NEVER,
            Agent::Gpu => IF_ASKED,
        };
        Some(match attribute {
            0 => Answer::of(access),
            1 => Answer::of(u32::from(access == IF_ASKED)),
            2 => Answer::of([0, 0, 0, 0, ATOMICS_AND_COHERENCE, PCIE, NUMA_DISTANCE]),
            _ => return None,
        })
    }
}
