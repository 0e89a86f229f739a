//! Follows symlinks without leaving the repository.

use std::path::Path;

use skillquay_model::paths;

use super::ReadError;

/// As on Linux.
const MAX_HOPS: usize = 40;

/// The path with no symlink in it that `path` stands for, and the number of links on the way.
/// `target_of` gives the target of a path that is a symlink.
pub(super) fn follow(
    path: &str,
    mut target_of: impl FnMut(&str) -> Option<String>,
) -> Result<(String, usize), ReadError> {
    let (mut pending, mut real, mut hops) = (path.to_owned(), String::new(), 0);
    let mut start = 0;
    while start <= pending.len() {
        let end = pending[start..].find('/').map_or(pending.len(), |length| start + length);
        let next = paths::resolve(&real, &pending[start..end]).ok_or(ReadError::Outside)?;
        match target_of(&next) {
            Some(target) if Path::new(&target).has_root() => return Err(ReadError::Outside),
            Some(_) if hops == MAX_HOPS => return Err(ReadError::Missing),
            Some(target) => (pending, start, hops) = (target + &pending[end..], 0, hops + 1),
            None => (real, start) = (next, end + 1),
        }
    }
    Ok((real, hops))
}
