//! `libamd_comgr.so.2`, with the interface of comgr 2.8.
#![allow(unsafe_code)]

wavesmith_comgr::library!(2);
wavesmith_comgr::export! {
    "amd_comgr_1.8": action_info_set_options, action_info_get_options;
}
