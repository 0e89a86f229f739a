//! Derives contracts from sources held in memory.

mod limits;
mod signatures;
mod tables;

use skillquay_lang::{Analysis, Request, Sources, analyze};
use skillquay_model::{At, File, Place, Signature, paths};

/// The files of `lib/`, which is shared.
struct Shared(Vec<File>);

impl Sources for Shared {
    fn read(&self, path: &str) -> Option<File> {
        self.0.iter().find(|file| file.path == path).cloned()
    }

    fn exists(&self, path: &str) -> bool {
        self.0.iter().any(|file| paths::within(path, &file.path).is_some())
    }
}

/// The first file is the handler. A path is relative to the skill's folder.
fn analyse(files: &[(&str, &str)]) -> Analysis {
    let files = files.iter().map(|(path, text)| File::new(paths::resolve("skill", path).unwrap(), *text));
    let (own, shared): (Vec<_>, _) = files.partition(|file| file.path.starts_with("skill/"));
    analyze(&Request {
        sources: &Shared(shared),
        folder: "skill",
        shared: &["lib".to_owned()],
        files: &own,
        handler: Some((&own[0].path, "execute")),
    })
}

#[track_caller]
fn signature(files: &[(&str, &str)]) -> Signature {
    let signature = analyse(files).signature.unwrap_or_else(|| panic!("no function in {files:?}"));
    assert_eq!(signature.unresolved, [], "{files:?}");
    signature
}

fn text_at<'t>(text: &'t str, place: &Place) -> &'t str {
    let At::Bytes(range) = &place.at else { panic!("{place:?} is not a range") };
    &text[range.clone()]
}
