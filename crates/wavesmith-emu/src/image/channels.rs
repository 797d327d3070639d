//! Which channels a pixel has, and what kind of number each is.

use std::fmt;

/// An enum with HSA's numbers, which the device library reads from a descriptor, and OpenCL's names.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$meaning:meta])* $variant:ident = $code:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$meaning])* $variant = $code,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value with this number in `hsa_ext_image.h`, if GPUs have it.
            pub fn from_hsa(code: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|&value| value as u32 == code)
            }

            /// The value with OpenCL's name, in either case, with or without `CL_`.
            pub fn from_name(name: &str) -> Option<Self> {
                let name = name.to_ascii_lowercase();
                Self::ALL.iter().copied().find(|value| value.name() == name.strip_prefix("cl_").unwrap_or(&name))
            }

            /// OpenCL's name, in lower case and without `CL_`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(self.name())
            }
        }
    };
}

named! {
    /// The channels of a pixel, as they follow each other in memory.
    ChannelOrder {
        /// Alpha alone.
        A = 0 "a",
        /// Red alone.
        R = 1 "r",
        /// Red, green.
        Rg = 3 "rg",
        /// Red, alpha.
        Ra = 5 "ra",
        /// Red, green and blue, packed into one number with red highest.
        Rgb = 6 "rgb",
        /// Red, green, blue, alpha.
        Rgba = 8 "rgba",
        /// Blue, green, red, alpha.
        Bgra = 9 "bgra",
        /// Alpha, red, green, blue.
        Argb = 10 "argb",
        /// Alpha, blue, green, red.
        Abgr = 11 "abgr",
        /// As [`Self::Srgba`], with the fourth byte unused.
        Srgbx = 13 "srgbx",
        /// As [`Self::Rgba`], with the colours on the sRGB curve.
        Srgba = 14 "srgba",
        /// As [`Self::Bgra`], with the colours on the sRGB curve.
        Sbgra = 15 "sbgra",
        /// One value for the colours and alpha.
        Intensity = 16 "intensity",
        /// One value for the colours.
        Luminance = 17 "luminance",
        /// A depth.
        Depth = 18 "depth",
    }
}

named! {
    /// The kind of number in each channel.
    ChannelType {
        /// -127 to 127 stand for -1 to 1.
        SnormInt8 = 0 "snorm_int8",
        /// -32767 to 32767 stand for -1 to 1.
        SnormInt16 = 1 "snorm_int16",
        /// 0 to 255 stand for 0 to 1.
        UnormInt8 = 2 "unorm_int8",
        /// 0 to 65535 stand for 0 to 1.
        UnormInt16 = 3 "unorm_int16",
        /// Three fractions of 5 bits.
        UnormShort555 = 5 "unorm_short_555",
        /// Fractions of 5, 6 and 5 bits.
        UnormShort565 = 6 "unorm_short_565",
        /// Three fractions of 10 bits.
        UnormInt101010 = 7 "unorm_int_101010",
        /// `i8`.
        SignedInt8 = 8 "signed_int8",
        /// `i16`.
        SignedInt16 = 9 "signed_int16",
        /// `i32`.
        SignedInt32 = 10 "signed_int32",
        /// `u8`.
        UnsignedInt8 = 11 "unsigned_int8",
        /// `u16`.
        UnsignedInt16 = 12 "unsigned_int16",
        /// `u32`.
        UnsignedInt32 = 13 "unsigned_int32",
        /// Half precision.
        HalfFloat = 14 "half_float",
        /// Single precision.
        Float = 15 "float",
    }
}
