//! A skill's files as one gzipped tar archive. The same files always give the same bytes.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use flate2::{Compress, Compression, FlushCompress, Status};
use serde::{Deserialize, Serialize};
use skillquay_model::{File, MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, Skill, paths};

const BUNDLE_FORMAT: u32 = 1;
/// The archive's first member.
const MANIFEST: &str = ".skillquay-bundle.json";
const MAX_PATH_BYTES: usize = 1024;
/// The content, and for each file its headers, its name and its padding.
const MAX_ARCHIVE_BYTES: usize = MAX_BUNDLE_BYTES + (MAX_BUNDLE_FILES + 2) * 4096;

#[derive(Debug, Clone, Default)]
pub struct Bundle {
    /// The skill's folder. Shared code may lie outside it.
    pub root: String,
    /// With paths relative to the repository.
    pub files: Vec<File>,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    root: String,
}

impl Bundle {
    /// Every file of the skill but its tests.
    pub fn of_skill(skill: &Skill) -> Self {
        let files = skill.files.iter().filter(|file| file.is_shipped()).cloned().collect();
        Self { root: skill.path.clone(), files }
    }

    /// The files in the skill's folder, each with its path from there.
    pub fn own_files(&self) -> impl Iterator<Item = (&str, &File)> {
        self.files.iter().filter_map(|file| Some((paths::within(&self.root, &file.path)?, file)))
    }

    /// The bundle's id is the `sha256_hex` of the result.
    pub fn encode(&self) -> Result<Vec<u8>> {
        self.check()?;
        let manifest = serde_json::to_vec(&Manifest { format: BUNDLE_FORMAT, root: self.root.clone() })?;
        let manifest = File::new(MANIFEST, manifest);
        let mut files: Vec<_> = self.files.iter().map(|file| (file.path.as_str(), file)).collect();
        files.sort_by_key(|(path, _)| *path);
        archive([(MANIFEST, &manifest)].into_iter().chain(files))
    }

    /// An archive of the skill's folder alone, with paths from there and no manifest, for other tools to unpack.
    pub fn encode_own_files(&self) -> Result<Vec<u8>> {
        self.check()?;
        let mut files: Vec<_> = self.own_files().collect();
        files.sort_by_key(|(path, _)| *path);
        archive(files)
    }

    /// Refuses links, devices, paths that leave the bundle, and anything over the limits.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes).context("the bundle is not valid")
    }

    fn read(bytes: &[u8]) -> Result<Self> {
        let mut archive = tar::Archive::new(GzDecoder::new(bytes).take(MAX_ARCHIVE_BYTES as u64));
        let (mut files, mut room) = (Vec::new(), (MAX_BUNDLE_BYTES + 2 * MAX_PATH_BYTES) as u64);
        for member in archive.entries()? {
            let mut member = member?;
            let path = String::from_utf8(member.path_bytes().into_owned())?;
            ensure!(member.header().entry_type().is_file(), "{path:?} is not a plain file");
            ensure!(files.len() <= MAX_BUNDLE_FILES, "it holds more than {MAX_BUNDLE_FILES} files");
            room = room.checked_sub(member.size()).with_context(too_large)?;
            let mut content = Vec::new();
            ensure!(member.read_to_end(&mut content)? as u64 == member.size(), "{path:?} is cut short");
            let mut file = File::new(path, content);
            file.executable = member.header().mode()? & 0o100 != 0;
            files.push(file);
        }
        ensure!(files.first().is_some_and(|first| first.path == MANIFEST), "it has no manifest");
        let manifest: Manifest = serde_json::from_slice(files.remove(0).bytes())?;
        ensure!(manifest.format == BUNDLE_FORMAT, "a newer Skillquay made it");
        let bundle = Self { root: manifest.root, files };
        bundle.check()?;
        Ok(bundle)
    }

    /// Writes each file at its path below `folder`, which should be new. It overwrites nothing.
    pub fn unpack(&self, folder: &Path) -> Result<()> {
        self.check()?;
        for file in &self.files {
            write_new(folder, file).with_context(|| format!("cannot unpack `{}`", file.path))?;
        }
        make_folders(folder, &self.root)
    }

    /// Whether the bundle is within the limits, with paths that are safe to write.
    pub fn check(&self) -> Result<()> {
        ensure!(self.files.len() <= MAX_BUNDLE_FILES, "it holds more than {MAX_BUNDLE_FILES} files");
        let size: usize = self.files.iter().map(|file| file.bytes().len()).sum();
        ensure!(size <= MAX_BUNDLE_BYTES, too_large());
        ensure!(
            self.root.is_empty() || is_safe(&self.root),
            "the path {:?} is not safe to unpack",
            self.root
        );
        let mut seen = HashSet::new();
        for path in self.files.iter().map(|file| &file.path) {
            ensure!(is_safe(path), "the path {path:?} is not safe to unpack");
            ensure!(seen.insert(path), "it holds {path:?} twice");
        }
        Ok(())
    }
}

fn too_large() -> String {
    format!("its files hold more than {} MiB", MAX_BUNDLE_BYTES >> 20)
}

fn is_safe(path: &str) -> bool {
    let is_odd = |char: char| char.is_control() || char == '\\' || (cfg!(windows) && char == ':');
    // Windows drops the dots and spaces that end a name.
    let is_plain = |part: &str| {
        let part = part.trim_end_matches(['.', ' ']);
        !part.is_empty() && !part.eq_ignore_ascii_case(".git")
    };
    path.len() <= MAX_PATH_BYTES && !path.contains(is_odd) && path.split('/').all(is_plain)
}

/// Makes `relative` below `base`, and refuses to pass through a symlink on the way.
fn make_folders(base: &Path, relative: &str) -> Result<()> {
    let mut folder = base.to_owned();
    std::fs::create_dir_all(&folder)?;
    for part in relative.split('/').filter(|part| !part.is_empty()) {
        folder.push(part);
        match folder.symlink_metadata() {
            Ok(metadata) => ensure!(metadata.is_dir(), "`{}` is not a plain folder", folder.display()),
            Err(_) => std::fs::create_dir(&folder)?,
        }
    }
    Ok(())
}

fn write_new(folder: &Path, file: &File) -> Result<()> {
    make_folders(folder, paths::parent(&file.path))?;
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if file.executable { 0o755 } else { 0o644 });
    Ok(options.write(true).create_new(true).open(folder.join(&file.path))?.write_all(file.bytes())?)
}

/// Every tar reader knows ustar headers. Only a path that does not fit one gets a GNU long name.
fn archive<'a>(files: impl IntoIterator<Item = (&'a str, &'a File)>) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, file) in files {
        let fits = tar::Header::new_ustar().set_path(path).is_ok();
        let mut header = if fits { tar::Header::new_ustar() } else { tar::Header::new_gnu() };
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(if file.executable { 0o755 } else { 0o644 });
        header.set_size(file.bytes().len() as u64);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, path, file.bytes())?;
    }
    gzip(&archive.into_inner()?)
}

/// Setting up a compressor costs more than compressing a small skill, so each thread keeps one.
fn gzip(data: &[u8]) -> Result<Vec<u8>> {
    thread_local!(static DEFLATE: RefCell<Compress> = RefCell::new(Compress::new(Compression::fast(), false)));
    // A gzip header with no name, no time and no operating system.
    let mut output = vec![0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
    DEFLATE.with_borrow_mut(|deflate| -> Result<()> {
        deflate.reset();
        loop {
            output.reserve(data.len() / 4 + 256);
            let rest = &data[usize::try_from(deflate.total_in())?..];
            if deflate.compress_vec(rest, &mut output, FlushCompress::Finish)? == Status::StreamEnd {
                return Ok(());
            }
        }
    })?;
    output.extend(crc32fast::hash(data).to_le_bytes());
    output.extend(u32::try_from(data.len())?.to_le_bytes());
    Ok(output)
}

#[cfg(test)]
mod tests;
