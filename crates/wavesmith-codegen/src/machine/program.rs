//! Blocks, and the registers of a whole kernel.

use super::instruction::{Bank, Instruction, Virtual};
use crate::table::Mnemonic;
use smallvec::SmallVec;
use wavesmith_object::UserSgpr;

#[derive(Clone, Copy, Debug, Default)]
pub enum Exit {
    /// On to the next block.
    #[default]
    Next,
    /// A branch instruction and its target.
    Branch(&'static Mnemonic, u32),
    /// A jump to this block if no lane is active. It may be left out where the code on the way is harmless.
    Skip(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    /// By [`Bank`]: along linear edges, and along logical ones.
    pub predecessors: [SmallVec<[u32; 2]>; 2],
    pub loop_depth: u16,
}

/// What a kernel finds in its registers at the start, and which hidden arguments it reads.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub user_sgprs: Vec<UserSgpr>,
    /// With any padding.
    pub user_sgpr_count: u32,
    /// With those that follow the user's.
    pub sgpr_count: u32,
    pub group_ids: [bool; 3],
    pub item_dimensions: u32,
    /// Offsets of dwords.
    pub hidden: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub blocks: Vec<Block>,
    /// For each virtual register, its bank and the run that it was made in.
    pub registers: Vec<(Bank, Virtual)>,
    /// The registers that hardware fills, each with its place.
    pub preset: Vec<(Virtual, u16)>,
    pub inputs: Inputs,
}

impl Program {
    pub fn new_register(&mut self, bank: Bank, count: u8) -> Virtual {
        let run = Virtual { first: self.registers.len() as u32, count };
        self.registers.extend(run.numbers().map(|_| (bank, run)));
        run
    }

    pub fn bank(&self, number: usize) -> Bank {
        self.registers[number].0
    }
}

impl Bank {
    /// What the first of `count` registers in a row has to be a multiple of.
    pub fn alignment(self, count: u8, aligns_vgprs: bool) -> u32 {
        match (self, count) {
            (_, 1) => 1,
            (Self::Scalar, 2) => 2,
            (Self::Scalar, _) => 4,
            (Self::Vector, _) => 1 + u32::from(aligns_vgprs),
        }
    }
}
