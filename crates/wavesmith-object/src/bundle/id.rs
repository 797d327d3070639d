/// The parts of a bundle entry's ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryId<'a> {
    /// Who made the entry: `host`, `hip`, `hipv4`, `hcc` or `openmp`.
    pub offload_kind: &'a str,
    /// The triple, without a trailing dash.
    pub triple: &'a str,
    /// The processor and its features. It may be empty.
    pub target_id: &'a str,
}

impl<'a> EntryId<'a> {
    /// Splits an ID. Old bundles leave the triple's fourth part out, so that is accepted too.
    pub fn parse(id: &'a str) -> Self {
        let (offload_kind, rest) = id.split_once('-').unwrap_or((id, ""));
        let mut dashes = rest.match_indices('-').map(|(index, _)| index).skip(2);
        let end = match dashes.next() {
            Some(third) if rest[third..].starts_with("-gfx") => Some(third),
            _ => dashes.next(),
        };
        let (triple, target_id) = end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 1..]));
        Self { offload_kind, triple: triple.trim_end_matches('-'), target_id }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_that_clang_has_used_is_split() {
        for (id, triple, target_id) in [
            ("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", "amdgcn-amd-amdhsa", "gfx90a:xnack-"),
            ("hip-amdgcn-amd-amdhsa-gfx906", "amdgcn-amd-amdhsa", "gfx906"),
            ("hip-amdgcn-amd-amdhsa-gfx11-generic", "amdgcn-amd-amdhsa", "gfx11-generic"),
            ("hip-amdgcn-amd-amdhsa-unknown-gfx9-4-generic", "amdgcn-amd-amdhsa-unknown", "gfx9-4-generic"),
            ("hip-spirv64-amd-amdhsa--amdgcnspirv", "spirv64-amd-amdhsa", "amdgcnspirv"),
            ("host-x86_64-unknown-linux", "x86_64-unknown-linux", ""),
            ("host-x86_64-unknown-linux-gnu-", "x86_64-unknown-linux-gnu", ""),
        ] {
            let parts = EntryId::parse(id);
            assert_eq!((parts.triple, parts.target_id), (triple, target_id), "{id}");
        }
    }
}
