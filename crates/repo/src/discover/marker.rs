//! The file names that mark a folder as a skill.

/// In order of precedence.
const HANDLER_STEMS: [&str; 3] = ["handler", "execute", "index"];
const HANDLER_EXTENSIONS: [&str; 5] = ["py", "ts", "js", "mjs", "rs"];
pub(crate) const HANDLER_FUNCTION: &str = "execute";
/// By the Agent Skills convention these hold what a skill uses, whatever the files are called.
pub(crate) const CONTENT_FOLDERS: [&str; 5] = ["scripts", "assets", "references", "templates", "examples"];

/// What a file's name says about its folder. The order is that of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Marker {
    Yaml,
    Json,
    Schema,
    Instructions,
    Handler { stem: usize, extension: usize },
}

impl Marker {
    pub(super) fn of(name: &str) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        let is = |text: &str, known: &str| text.eq_ignore_ascii_case(known);
        match () {
            () if is(name, "skill.yaml") || is(name, "skill.yml") => Some(Self::Yaml),
            () if is(name, "skill.json") => Some(Self::Json),
            () if is(name, "schema.json") => Some(Self::Schema),
            () if is(name, "skill.md") => Some(Self::Instructions),
            () => Some(Self::Handler {
                stem: HANDLER_STEMS.iter().position(|known| is(stem, known))?,
                extension: HANDLER_EXTENSIONS.iter().position(|known| is(extension, known))?,
            }),
        }
    }

    /// An `index` file is as often some other code.
    pub(super) fn is_named_as_handler(self) -> bool {
        matches!(self, Self::Handler { stem, .. } if HANDLER_STEMS[stem] != "index")
    }

    pub(super) fn is_manifest(self) -> bool {
        matches!(self, Self::Yaml | Self::Json | Self::Instructions)
    }
}
