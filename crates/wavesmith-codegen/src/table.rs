//! The instructions of one GPU, by LLVM's names for them. All that is known of an instruction comes from LLVM.

use crate::unsupported::{Result, Unsupported};
use foldhash::HashMap;
use std::cell::RefCell;
use wavesmith_isa::{Opcode, Operand, Role};

/// An operation in one encoding.
#[derive(Debug)]
pub struct Form {
    /// The number that the [`InstructionSet`] knows it by.
    pub number: u32,
    /// Its operands and effects.
    pub opcode: Opcode,
}

impl Form {
    pub(crate) fn has(&self, role: Role) -> bool {
        self.opcode.slots.iter().any(|slot| slot.role == role)
    }
}

/// What the back end asks of LLVM's tables, for one GPU and wave size.
pub trait InstructionSet {
    /// The opcode of this name, such as `V_ADD_F32_e32`, if the GPU has it.
    fn find(&self, name: &str) -> Option<Form>;

    /// Appends an instruction's bytes to `code`. The operands are in the order of the form's slots.
    fn encode(&self, form: &Form, operands: &[Operand], code: &mut Vec<u8>);
}

/// An operation in its encodings.
#[derive(Debug)]
pub struct Mnemonic {
    pub name: &'static str,
    /// The one that takes any operands.
    pub long: Form,
    pub short: Option<Form>,
}

/// What LLVM adds to a name for the long and the short encoding. The first that the GPU has is meant.
const SUFFIXES: [(&str, &str); 9] = [
    ("_gfx9_fake16_e64", ""),
    ("_fake16_e64", "_fake16_e32"),
    ("_gfx9_e64", ""),
    ("_gfx11_e64", ""),
    ("_pseudo_e64", "_pseudo_e32"),
    ("_e64", "_e32"),
    ("_opsel_e64", ""),
    ("_gfx9", ""),
    ("", ""),
];

/// Remembers the answers of an [`InstructionSet`]. They are never freed, so one table should serve all jobs.
pub struct Table {
    set: Box<dyn InstructionSet>,
    known: RefCell<HashMap<&'static str, Option<&'static Mnemonic>>>,
}

impl Table {
    /// An empty one.
    pub fn new(set: Box<dyn InstructionSet>) -> Self {
        Self { set, known: RefCell::default() }
    }

    pub(crate) fn find(&self, name: &str) -> Option<&'static Mnemonic> {
        if let Some(&known) = self.known.borrow().get(name) {
            return known;
        }
        let name: &'static str = String::from(name).leak();
        let with = |suffix: &str| self.set.find(&format!("{name}{suffix}"));
        let found = SUFFIXES.iter().find_map(|(long, short)| {
            let (long, short) = (with(long)?, (!short.is_empty()).then(|| with(short)).flatten());
            Some(&*Box::leak(Box::new(Mnemonic { name, long, short })))
        });
        self.known.borrow_mut().insert(name, found);
        found
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(crate) fn get(&self, name: &str) -> Result<&'static Mnemonic> {
        self.find(name)
            .ok_or_else(|| Unsupported(format!("it needs {}, which the GPU lacks", name.to_lowercase())))
    }

    pub(crate) fn encode(&self, form: &Form, operands: &[Operand], code: &mut Vec<u8>) {
        self.set.encode(form, operands, code);
    }
}
