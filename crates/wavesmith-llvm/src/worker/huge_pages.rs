//! Puts the hot code on huge pages. A compile runs through megabytes of it, far more than the processor can keep the
//! addresses of in small pages.

use object::{LittleEndian, ReadCache, elf::FileHeader64, read::elf::FileHeader};
use rustix::mm::{
    Advice, MapFlags, MprotectFlags, MremapFlags, ProtFlags, madvise, mmap_anonymous, mprotect, mremap_fixed,
    munmap,
};
use std::{fs::File, ptr};

const HUGE_PAGE: usize = 2 << 20;

/// The address and size of the code that `scripts/lay-out` has put together, if this executable has been through that.
fn hot_code() -> Option<(usize, usize)> {
    let file = &ReadCache::new(File::open("/proc/self/exe").ok()?);
    let sections = FileHeader64::parse(file).ok()?.sections(LittleEndian, file).ok()?;
    // BOLT renames the original code, and gives its name to the hot code. In the executable that it makes for
    // training, that section has all the code, and there is no cold one.
    sections.section_by_name(LittleEndian, b".bolt.org.text")?;
    sections.section_by_name(LittleEndian, b".text.cold")?;
    let (_, hot) = sections.section_by_name(LittleEndian, b".text")?;
    Some((hot.sh_addr.get(LittleEndian) as usize, hot.sh_size.get(LittleEndian) as usize))
}

/// Replaces the hot code with a copy. If any step fails, it stays as it is.
pub fn move_hot_code() {
    let Some((start, size)) = hot_code().filter(|(start, _)| start % HUGE_PAGE == 0) else { return };
    // The cold parts of the same functions follow the hot code, and are larger than a page.
    let size = size.next_multiple_of(HUGE_PAGE);
    // SAFETY: the executable is not position-independent, so the code lies at that address. The copy has the same
    // bytes, and takes their place in one step, so other threads can go on running them.
    unsafe {
        let (room, access) = (size + HUGE_PAGE, ProtFlags::READ | ProtFlags::WRITE);
        let Ok(area) = mmap_anonymous(ptr::null_mut(), room, access, MapFlags::PRIVATE) else { return };
        let copy = area.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
        if madvise(copy, size, Advice::LinuxHugepage).is_ok() {
            ptr::copy_nonoverlapping(start as *const u8, copy.cast(), size);
            if mprotect(copy, size, MprotectFlags::READ | MprotectFlags::EXEC).is_ok()
                && mremap_fixed(copy, size, size, MremapFlags::MAYMOVE, start as _).is_ok()
            {
                return;
            }
        }
        let _ = munmap(area, room);
    }
}
