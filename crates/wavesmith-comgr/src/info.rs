//! Action infos: the settings of an action.

use crate::{
    boundary::{Array, Failure, Result, Status, Text, guard},
    numbering::{Language, Major},
    state::{Handle, state},
};

#[derive(Clone, Default)]
pub struct ActionInfo {
    /// Empty, or a name that has been checked.
    pub isa_name: String,
    pub language: Language,
    pub options: Options,
    pub working_dir: Vec<u8>,
    pub logging: bool,
    pub bundle_entry_ids: Vec<Vec<u8>>,
    /// Triples and processors.
    pub package_entry_ids: Vec<[Vec<u8>; 2]>,
    pub link_device_libs: bool,
    block_sizes: Vec<usize>,
}

/// The last setter chooses the form.
#[derive(Clone)]
pub enum Options {
    Flat(Vec<u8>),
    List(Vec<Vec<u8>>),
}

impl Default for Options {
    fn default() -> Self {
        Major::choose(Self::Flat(Vec::new()), Self::List(Vec::new()))
    }
}

impl Options {
    /// A flat string is cut at every `separator`, with no quoting.
    pub fn words(&self, separator: u8) -> Vec<&[u8]> {
        match self {
            Self::Flat(text) => {
                text.split(|byte| *byte == separator).filter(|word| !word.is_empty()).collect()
            }
            Self::List(words) => words.iter().map(Vec::as_slice).collect(),
        }
    }

    fn list(&self) -> Result<&[Vec<u8>]> {
        if let Self::List(words) = self { Ok(words) } else { Err(Failure::Error) }
    }
}

#[repr(C)]
pub struct PackageEntryId {
    triple: Text,
    arch: Text,
}

fn with(info: Handle, body: impl FnOnce(&mut ActionInfo) -> Result) -> Status {
    guard(|| body(state().infos.get_mut(info)?))
}

fn copy_all(texts: &Array<Text>, count: usize) -> Result<Vec<Vec<u8>>> {
    texts.get(count)?.iter().map(|text| text.get().map(Vec::from)).collect()
}

fn nth<T>(items: &[T], index: usize) -> Result<&T> {
    items.get(index).ok_or(Failure::Invalid)
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Bool, Out, require},
        isa,
    };

    pub extern "C" fn create_action_info(info: Out<Handle>) -> Status {
        guard(|| info.put_with(|| Ok(state().infos.add(ActionInfo::default()))))
    }

    pub extern "C" fn destroy_action_info(info: Handle) -> Status {
        guard(|| state().infos.remove(info).map(drop))
    }

    pub extern "C" fn action_info_set_isa_name(info: Handle, name: Text) -> Status {
        with(info, |info| {
            let name = if name.or_empty().is_empty() { "" } else { name.utf8()? };
            require(name.is_empty() || isa::is_spirv(name) || isa::parse(name).is_ok())?;
            info.isa_name = name.into();
            Ok(())
        })
    }

    pub extern "C" fn action_info_get_isa_name(info: Handle, size: Out<usize>, name: Out<u8>) -> Status {
        with(info, |info| size.give_text(&name, info.isa_name.as_bytes()))
    }

    pub extern "C" fn action_info_set_language(info: Handle, language: u32) -> Status {
        with(info, |info| Language::from_number(language).map(|language| info.language = language))
    }

    pub extern "C" fn action_info_get_language(info: Handle, language: Out<u32>) -> Status {
        with(info, |info| language.put(info.language.number()))
    }

    pub extern "C" fn action_info_set_options(info: Handle, options: Text) -> Status {
        with(info, |info| {
            info.options = Options::Flat(options.or_empty().into());
            Ok(())
        })
    }

    pub extern "C" fn action_info_get_options(info: Handle, size: Out<usize>, options: Out<u8>) -> Status {
        with(info, |info| match &info.options {
            Options::Flat(text) => size.give_text(&options, text),
            Options::List(_) => size.check().and(Err(Failure::Error)),
        })
    }

    pub extern "C" fn action_info_set_option_list(
        info: Handle,
        options: Array<Text>,
        count: usize,
    ) -> Status {
        with(info, |info| copy_all(&options, count).map(|words| info.options = Options::List(words)))
    }

    pub extern "C" fn action_info_get_option_list_count(info: Handle, count: Out<usize>) -> Status {
        with(info, |info| count.put_with(|| Ok(info.options.list()?.len())))
    }

    pub extern "C" fn action_info_get_option_list_item(
        info: Handle,
        index: usize,
        size: Out<usize>,
        option: Out<u8>,
    ) -> Status {
        with(info, |info| {
            size.check().and_then(|()| size.give_text(&option, nth(info.options.list()?, index)?))
        })
    }

    pub extern "C" fn action_info_set_working_directory_path(info: Handle, path: Text) -> Status {
        with(info, |info| {
            info.working_dir = path.or_empty().into();
            Ok(())
        })
    }

    pub extern "C" fn action_info_get_working_directory_path(
        info: Handle,
        size: Out<usize>,
        path: Out<u8>,
    ) -> Status {
        with(info, |info| size.give_text(&path, &info.working_dir))
    }

    pub extern "C" fn action_info_set_logging(info: Handle, logging: Bool) -> Status {
        with(info, |info| {
            info.logging = logging.get();
            Ok(())
        })
    }

    pub extern "C" fn action_info_get_logging(info: Handle, logging: Out<bool>) -> Status {
        with(info, |info| logging.put(info.logging))
    }

    pub extern "C" fn action_info_set_bundle_entry_ids(
        info: Handle,
        ids: Array<Text>,
        count: usize,
    ) -> Status {
        with(info, |info| copy_all(&ids, count).map(|ids| info.bundle_entry_ids = ids))
    }

    pub extern "C" fn action_info_get_bundle_entry_id_count(info: Handle, count: Out<usize>) -> Status {
        with(info, |info| count.put(info.bundle_entry_ids.len()))
    }

    pub extern "C" fn action_info_get_bundle_entry_id(
        info: Handle,
        index: usize,
        size: Out<usize>,
        id: Out<u8>,
    ) -> Status {
        with(info, |info| size.give_text(&id, nth(&info.bundle_entry_ids, index)?))
    }

    pub extern "C" fn action_info_set_device_lib_linking(info: Handle, link: Bool) -> Status {
        with(info, |info| {
            info.link_device_libs = link.get();
            Ok(())
        })
    }

    /// Files are always in memory, so there is nothing to choose.
    pub extern "C" fn action_info_set_vfs(info: Handle, _in_memory: Bool) -> Status {
        with(info, |_| Ok(()))
    }

    pub extern "C" fn action_info_set_block_sizes(info: Handle, sizes: Array<usize>, count: usize) -> Status {
        with(info, |info| sizes.get(count).map(|sizes| info.block_sizes = sizes.into()))
    }

    pub extern "C" fn action_info_get_block_sizes_count(info: Handle, count: Out<usize>) -> Status {
        with(info, |info| count.put(info.block_sizes.len()))
    }

    pub extern "C" fn action_info_get_block_sizes(info: Handle, room: usize, sizes: Out<usize>) -> Status {
        with(info, |info| {
            require(room >= info.block_sizes.len()).and_then(|()| sizes.put_all(&info.block_sizes))
        })
    }

    pub extern "C" fn action_info_set_package_entry_ids(
        info: Handle,
        ids: Array<PackageEntryId>,
        count: usize,
    ) -> Status {
        with(info, |info| {
            let copy = |id: &PackageEntryId| Ok([id.triple.get()?.into(), id.arch.get()?.into()]);
            info.package_entry_ids = ids.get(count)?.iter().map(copy).collect::<Result<_>>()?;
            Ok(())
        })
    }

    pub extern "C" fn action_info_get_package_entry_id_count(info: Handle, count: Out<usize>) -> Status {
        with(info, |info| count.put(info.package_entry_ids.len()))
    }

    pub extern "C" fn action_info_get_package_entry_id(
        info: Handle,
        index: usize,
        triple_size: Out<usize>,
        triple: Out<u8>,
        arch_size: Out<usize>,
        arch: Out<u8>,
    ) -> Status {
        with(info, |info| {
            let id = nth(&info.package_entry_ids, index)?;
            triple_size.give_text(&triple, &id[0])?;
            arch_size.give_text(&arch, &id[1])
        })
    }
}
