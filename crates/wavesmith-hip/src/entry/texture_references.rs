//! Changes and reads the fields of a texture reference, and says what it is bound to.

use super::{call::call, texture_bindings::Reference};
use crate::{
    abi::{Address, Pointer, Sampling, TextureReference, resource_type},
    arrays::check_images,
    error::{Result, Status, valid},
    textures::Texture,
};

/// The function's name is for a GPU with no images.
const FUNCTION: &str = "a function for texture references";

fn set(reference: Reference, change: impl FnOnce(&mut TextureReference) -> Result) -> Status {
    call(|runtime| {
        let mut fields = reference.read()?;
        check_images(runtime.gpu(), FUNCTION)?;
        change(&mut fields).and_then(|()| reference.write(fields))
    })
}

fn get(reference: Reference, give: impl FnOnce(TextureReference) -> Result) -> Status {
    call(|runtime| {
        let fields = reference.read()?;
        check_images(runtime.gpu(), FUNCTION).and_then(|()| give(fields))
    })
}

macro_rules! fields {
    ($($set:ident, $get:ident: $type:ty = $($field:ident).+;)+) => {$(
        pub extern "C" fn $set(reference: Reference, value: $type) -> Status {
            set(reference, |fields| {
                fields.$($field).+ = value;
                Ok(())
            })
        }

        pub extern "C" fn $get(to: Pointer<$type>, reference: Reference) -> Status {
            get(reference, |fields| to.write(fields.$($field).+))
        }
    )+};
}

fields! {
    hipTexRefSetFilterMode, hipTexRefGetFilterMode: u32 = filter;
    hipTexRefSetMaxAnisotropy, hipTexRefGetMaxAnisotropy: u32 = levels.anisotropy;
    hipTexRefSetMipmapFilterMode, hipTexRefGetMipmapFilterMode: u32 = levels.filter;
    hipTexRefSetMipmapLevelBias, hipTexRefGetMipmapLevelBias: f32 = levels.bias;
}

pub extern "C" fn hipTexRefSetMipmapLevelClamp(reference: Reference, least: f32, most: f32) -> Status {
    set(reference, |fields| {
        fields.levels.clamp = [least, most];
        Ok(())
    })
}

pub extern "C" fn hipTexRefGetMipmapLevelClamp(
    least: Pointer<f32>,
    most: Pointer<f32>,
    reference: Reference,
) -> Status {
    get(reference, |fields| {
        least.write(fields.levels.clamp[0]).and_then(|()| most.write(fields.levels.clamp[1]))
    })
}

pub extern "C" fn hipTexRefSetAddressMode(reference: Reference, axis: u32, mode: u32) -> Status {
    set(reference, |fields| valid(axis < 3).map(|()| fields.addressing[axis as usize] = mode))
}

/// It is documented to have no third axis.
pub extern "C" fn hipTexRefGetAddressMode(to: Pointer<u32>, reference: Reference, axis: u32) -> Status {
    get(reference, |fields| valid(axis < 2).and_then(|()| to.write(fields.addressing[axis as usize])))
}

pub extern "C" fn hipTexRefSetFlags(reference: Reference, flags: u32) -> Status {
    set(reference, |fields| {
        let Sampling { read_mode, is_normalized, is_srgb, .. } = Sampling::default().with_flags(flags);
        *fields = TextureReference { read_mode, is_normalized, is_srgb, ..*fields };
        Ok(())
    })
}

pub extern "C" fn hipTexRefGetFlags(to: Pointer<u32>, reference: Reference) -> Status {
    get(reference, |fields| to.write(fields.sampling().flags()))
}

pub extern "C" fn hipTexRefSetFormat(reference: Reference, format: u32, channels: u32) -> Status {
    set(reference, |fields| {
        (fields.format, fields.channels) = (format, channels);
        Ok(())
    })
}

pub extern "C" fn hipTexRefGetFormat(
    format: Pointer<u32>,
    channels: Pointer<u32>,
    reference: Reference,
) -> Status {
    get(reference, |fields| format.write(fields.format).and_then(|()| channels.write(fields.channels)))
}

fn ask_bound(reference: Reference, give: impl FnOnce(Texture) -> Result) -> Status {
    call(|runtime| give(runtime.objects.texture(reference.read()?.object)?))
}

pub extern "C" fn hipTexRefGetAddress(to: Pointer<Address>, reference: Reference) -> Status {
    ask_bound(reference, |Texture { resource, .. }| {
        valid(resource.kind != resource_type::ARRAY).and_then(|()| to.write(resource.place))
    })
}

pub extern "C" fn hipTexRefGetArray(to: Pointer<Address>, reference: Reference) -> Status {
    ask_bound(reference, |Texture { resource, .. }| {
        valid(resource.kind == resource_type::ARRAY).and_then(|()| to.write(resource.place))
    })
}

pub extern "C" fn hipGetTextureAlignmentOffset(to: Pointer<u64>, reference: Reference) -> Status {
    call(|runtime| to.write(runtime.objects.texture(reference.read()?.object).map_or(0, |it| it.offset)))
}
