//! Reads and writes entries.

use crate::{
    Key, Kind,
    eviction::{self, PARTIAL, Usage},
    may_write,
};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs::{self, DirBuilder, File, Permissions},
    io::{self, Read, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

/// A hit renews an entry's date only this often, since that is a write.
const RENEWAL: Duration = Duration::from_secs(600);

/// A folder of entries, at `KIND/XX/HASH`. Each is a checksum of its key and contents, and then the contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store {
    /// It is made when first needed.
    pub folder: PathBuf,
    /// Beyond this many bytes, the entries that have gone longest unused are removed.
    pub limit: u64,
}

impl Store {
    /// The value under `key`, if it is there and whole.
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let mut file = File::open(self.path(key)).ok()?;
        let info = file.metadata().ok().filter(|info| info.is_file() && info.len() <= self.limit)?;
        let mut bytes = vec![0; info.len() as usize];
        file.read_exact(&mut bytes).ok()?;
        let (sum, contents) = bytes.split_first_chunk()?;
        if checksum(key, contents) != *sum {
            return None;
        }
        if info.modified().is_ok_and(|date| date.elapsed().is_ok_and(|age| age > RENEWAL)) {
            let _ = file.set_modified(SystemTime::now());
        }
        postcard::from_bytes(contents).ok()
    }

    /// Keeps `value` under `key`, if that is possible.
    pub fn put(&self, key: Key, value: &impl Serialize) {
        if let Ok(contents) = postcard::to_stdvec(value)
            && contents.len() as u64 <= self.limit / 2
            && may_write(blake3::OUT_LEN + contents.len())
            && let Ok(mode) = self.write(key, &contents)
        {
            let _ = eviction::record_write(
                &self.folder,
                self.limit,
                (blake3::OUT_LEN + contents.len()) as u64,
                mode,
            );
        }
    }

    /// What the entries of one kind take.
    pub fn usage(&self, kind: Kind) -> io::Result<Usage> {
        eviction::usage(&self.folder, kind)
    }

    /// Removes every entry, and nothing else that may be in the folder.
    pub fn clear(&self) -> io::Result<()> {
        eviction::clear(&self.folder)
    }

    /// Returns the permissions that files here get.
    fn write(&self, key: Key, contents: &[u8]) -> io::Result<u32> {
        let path = self.path(key);
        let shard = path.parent().unwrap_or(&path);
        let mode = self.make_folders(key.kind, shard)? & 0o666;
        let mut file = tempfile::Builder::new().prefix(PARTIAL).tempfile_in(shard)?;
        file.write_all(checksum(key, contents).as_bytes())?;
        file.write_all(contents)?;
        // Some network file systems refuse this, and have their own rules.
        let _ = file.as_file().set_permissions(Permissions::from_mode(mode));
        file.persist(&path)?;
        Ok(mode)
    }

    /// Makes the folders down to `shard`, and returns their permissions. A new cache is private. If its owner
    /// has opened it to others, new folders get the same permissions.
    fn make_folders(&self, kind: Kind, shard: &Path) -> io::Result<u32> {
        let root = fs::metadata(&self.folder).or_else(|_| {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            fs::metadata(&self.folder)
        })?;
        let mode = root.permissions().mode() & 0o3777;
        if !shard.is_dir() {
            for folder in [&self.folder.join(kind.folder()), shard] {
                if DirBuilder::new().mode(0o700).create(folder).is_ok() {
                    let _ = fs::set_permissions(folder, Permissions::from_mode(mode));
                }
            }
        }
        Ok(mode)
    }

    fn path(&self, key: Key) -> PathBuf {
        let name = key.hash.to_hex();
        self.folder.join(format!("{}/{}/{name}", key.kind.folder(), &name[..2]))
    }
}

/// The key is part of it, so that an entry under the wrong name is a miss too.
fn checksum(key: Key, contents: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(key.hash.as_bytes(), contents)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Identity;

    fn key(number: u64) -> Key {
        Key::new(Kind::Result, &Identity::default(), &number)
    }

    #[test]
    fn a_damaged_or_misnamed_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into(), limit: 1 << 20 };
        store.put(key(1), &"one");
        store.put(key(2), &"two");
        assert_eq!(store.get::<String>(key(1)).as_deref(), Some("one"));

        let mut bytes = fs::read(store.path(key(1))).unwrap();
        fs::write(store.path(key(2)), &bytes).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(store.path(key(1)), &bytes).unwrap();
        assert_eq!([1, 2].map(|number| store.get::<String>(key(number))), [None, None]);
    }

    #[test]
    fn passing_the_limit_removes_the_oldest_until_a_quarter_is_free() {
        let folder = tempfile::tempdir().unwrap();
        // Each entry takes one block of 4096 bytes.
        let store = Store { folder: folder.path().into(), limit: 4 * 4096 };
        for number in 0..4 {
            store.put(key(number), &number);
            let date = SystemTime::UNIX_EPOCH + Duration::from_secs(number);
            File::open(store.path(key(number))).unwrap().set_modified(date).unwrap();
        }
        store.put(key(4), &4u64);
        let kept: Vec<u64> = (0..5).filter_map(|number| store.get(key(number))).collect();
        assert_eq!(kept, [2, 3, 4]);
    }
}
