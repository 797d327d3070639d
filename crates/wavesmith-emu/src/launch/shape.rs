//! The grid, and how it is cut into work-groups.

use super::{Launch, request::Extent};
use std::array::from_fn;
use wavesmith_object::Kernel;
use wavesmith_target::Processor;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub dimensions: u16,
    pub items: [u32; 3],
    pub block: [u32; 3],
    pub offset: [u64; 3],
}

fn padded<T: Copy>(given: &[T], unused: T) -> [T; 3] {
    from_fn(|axis| given.get(axis).copied().unwrap_or(unused))
}

fn show([x, y, z]: [u32; 3]) -> String {
    format!("{x},{y},{z}")
}

impl Shape {
    /// The error continues the words "kernel 'name'".
    pub fn new(kernel: &Kernel, launch: &Launch) -> Result<Self, String> {
        let (extent, counts_groups) = match &launch.grid {
            None => (&[][..], true),
            Some(Extent::Groups(groups)) => (&groups[..], true),
            Some(Extent::Items(items)) => (&items[..], false),
        };
        let required = kernel.required_workgroup_size;
        let block = required.filter(|_| launch.block.is_empty()).unwrap_or(padded(&launch.block, 1));
        let used_by_block = block.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
        let dimensions = extent.len().max(launch.block.len()).max(launch.offset.len()).max(used_by_block);
        if dimensions > 3 {
            return Err(format!("cannot be launched in {dimensions} dimensions; there are three"));
        }
        if extent.contains(&0) || block.contains(&0) {
            return Err("cannot be launched with a size of 0".into());
        }
        if let Some(required) = required.filter(|&required| required != block) {
            return Err(format!("requires work-groups of {}, not {}", show(required), show(block)));
        }
        let size = block.iter().map(|&size| u128::from(size)).product::<u128>();
        // A GPU does not know the stated size, and AMD's runtime launches its own copies with more.
        let stated = Some(kernel.max_flat_workgroup_size).filter(|&most| most != 0 && !launch.is_from_queue);
        let most = stated.unwrap_or(u32::MAX).min(Processor::MAX_WORKGROUP_SIZE);
        if size > most.into() {
            return Err(format!("allows at most {most} work-items in a work-group, not {size}"));
        }
        let mut items = padded(extent, 1);
        for (items, size) in items.iter_mut().zip(block).filter(|_| counts_groups) {
            *items = items
                .checked_mul(size)
                .ok_or("cannot be launched with 2^32 or more work-items in a dimension")?;
        }
        let shape = Self { dimensions: dimensions as u16, items, block, offset: padded(&launch.offset, 0) };
        if shape.groups().iter().try_fold(1i64, |all, &count| all.checked_mul(count.into())).is_none() {
            return Err("cannot be launched with 2^63 or more work-groups".into());
        }
        Ok(shape)
    }

    /// The work-groups along each axis, partial ones included.
    pub fn groups(&self) -> [u32; 3] {
        from_fn(|axis| self.items[axis].div_ceil(self.block[axis]))
    }

    pub fn group_count(&self) -> u64 {
        self.groups().into_iter().map(u64::from).product()
    }

    pub fn remainders(&self) -> [u32; 3] {
        from_fn(|axis| self.items[axis] % self.block[axis])
    }

    pub fn group_id(&self, index: u64) -> [u32; 3] {
        coordinates(index, self.groups())
    }

    pub fn group_size(&self, id: [u32; 3]) -> [u32; 3] {
        from_fn(|axis| self.block[axis].min(self.items[axis] - id[axis] * self.block[axis]))
    }

    /// The place in its work-group of the work-item with this number.
    pub fn local_id(&self, group: [u32; 3], item: u32) -> [u32; 3] {
        coordinates(item.into(), self.group_size(group))
    }
}

fn coordinates(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}
