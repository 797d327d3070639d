//! Gives the variables in LDS and the private slots their addresses.

use crate::{
    context::Context,
    ir::{Function, Op},
    optimize::Usage,
    source::{Space, Storage},
    unsupported::{Result, Unsupported},
};
use foldhash::HashMap;

/// The widest access needs no more.
const WIDEST_ALIGNMENT: u32 = 16;

#[derive(Default)]
pub struct Layout {
    addresses: HashMap<Op, u32>,
    /// In bytes.
    pub lds_size: u32,
    pub scratch_size: u32,
    pub has_dynamic_lds: bool,
}

struct Item {
    op: Op,
    size: u32,
    align: u32,
}

impl Layout {
    pub fn of(context: &Context<'_>, function: &Function, usage: &Usage) -> Result<Self> {
        let (mut fixed, mut dynamic, mut private) = (Vec::new(), Vec::new(), Vec::new());
        for value in function.inputs().filter(|&value| usage.is_live(value)) {
            match function.op(value) {
                op @ Op::Slot(index) => {
                    let slot = function.slots[index as usize];
                    private.push(Item { op, size: slot.size, align: slot.align.max(4) });
                }
                op @ Op::Variable(index) => {
                    let variable = &context.module.variables[index as usize];
                    let natural = 1 << (variable.size | WIDEST_ALIGNMENT).trailing_zeros();
                    match (variable.storage, variable.space) {
                        (Storage::OutOfReach, _) => {
                            return Err(Unsupported(format!(
                                "it uses '{}', whose address is not fixed",
                                variable.name
                            )));
                        }
                        (Storage::Dynamic, _) => dynamic.push(Item { op, size: 0, align: variable.align }),
                        (_, Space::Local) => {
                            fixed.push(Item { op, size: variable.size, align: variable.align.max(natural) })
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        let mut layout = Self { has_dynamic_lds: !dynamic.is_empty(), ..Self::default() };
        let (lds_size, scratch_size) = (layout.place(fixed), layout.place(private));
        let lds_size =
            lds_size.next_multiple_of(dynamic.iter().map(|item| item.align).max().unwrap_or(1).into());
        let processor = context.processor();
        if lds_size > processor.lds_limit().into()
            || scratch_size > processor.scratch_limit(context.platform.wave_size).into()
        {
            return Err(Unsupported("it needs more LDS or scratch than there is".into()));
        }
        (layout.lds_size, layout.scratch_size) = (lds_size as u32, scratch_size.next_multiple_of(4) as u32);
        layout.addresses.extend(dynamic.iter().map(|item| (item.op, layout.lds_size)));
        Ok(layout)
    }

    /// Returns their total size.
    fn place(&mut self, mut items: Vec<Item>) -> u64 {
        items.sort_by_key(|item| std::cmp::Reverse(item.align));
        let mut end = 0u64;
        for item in items {
            let start = end.next_multiple_of(item.align.into());
            self.addresses.insert(item.op, start as u32);
            end = start + u64::from(item.size);
        }
        end
    }

    /// Of a slot, or of a variable in LDS.
    pub fn address(&self, op: Op) -> Option<u32> {
        matches!(op, Op::Variable(_) | Op::Slot(_)).then(|| self.addresses.get(&op).copied())?
    }
}
