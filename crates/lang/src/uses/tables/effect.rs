//! The vocabulary of the tables.

use skillquay_model::Capability;

/// A capability that names nothing.
#[derive(Clone, Copy)]
pub(in crate::uses) enum Power {
    Process,
    Eval,
    Native,
    Read,
    Write,
    AnyVariable,
    AnyHost,
}

impl From<Power> for Capability {
    fn from(power: Power) -> Self {
        match power {
            Power::Process => Self::Process,
            Power::Eval => Self::Eval,
            Power::Native => Self::Native,
            Power::Read => Self::FsRead,
            Power::Write => Self::FsWrite,
            Power::AnyVariable => Self::Env("*".to_owned()),
            Power::AnyHost => Self::Network("*".to_owned()),
        }
    }
}

/// An argument: its position, and the names it has as a keyword or in a record at that position.
#[derive(Clone, Copy)]
pub(in crate::uses) struct Slot(pub usize, pub &'static [&'static str]);

/// The position of an argument that can only be given by name.
pub(super) const BY_NAME: usize = usize::MAX;
pub(super) const FIRST: Slot = Slot(0, &[]);

#[derive(Clone, Copy)]
pub(in crate::uses) enum Test {
    Absent,
    Given,
    /// It is text, at least in part.
    Text,
    /// It is given, and may be something other than these texts or APIs.
    GivenExcept(&'static [&'static str]),
    /// It is absent, or may be something other than these texts or APIs.
    Except(&'static [&'static str]),
}

#[derive(Clone, Copy)]
pub(in crate::uses) enum Effect {
    /// Naming it is enough: whoever holds it can call it.
    Uses(Power),
    /// Only a call counts.
    Calls(Power),
    /// A call counts if an argument passes a test.
    When(Slot, Test, Power),
    /// Opens a file, with this mode or these flags; for reading if there are none.
    Opens(Slot),
    /// Connects to this URL or host.
    Connects(Slot),
    /// Connects to this URL or host if it is given, and else to a fixed one.
    Service(Slot, &'static str),
    /// Connects to `(port, host)` or to `{host}`.
    Socket,
    /// Reads the file at this path, or fetches it if it is a URL.
    Loads(Slot),
    /// Makes a client that resolves URLs against this one.
    Base(Slot),
    /// Reads the environment variable of this name.
    Variable(Slot),
    /// Reads the environment variables that its first argument names: `$HOME/notes`.
    Expands,
    /// Reads a fixed environment variable unless this argument is given.
    Credential(Slot, &'static str),
    /// It is the environment: its members are variables.
    Environment,
    /// Loads the module that its first argument names.
    Imports,
    /// Like `Imports`, but a dotted name gives its first module: `__import__`.
    ImportsRoot,
    /// Its members are modules: `sys.modules`.
    Modules,
    /// Gives the member of its first argument that the second names: `getattr`.
    Attribute,
    /// Gives its first argument back, or something that acts like it.
    Passes,
    /// Binds arguments to the function that is its first: `functools.partial`.
    Partial,
    /// Gives something that stands for this text: a string, a URL, a request.
    Spells(Slot),
    /// Gives the URL in the first slot, resolved against that in the second.
    Resolves(Slot, Slot),
    /// Gives this entry. Without it, an entry that has members gives itself, as a class does.
    Returns(&'static str),
    /// It is another name for this entry.
    Same(&'static str),
}

impl Effect {
    pub(in crate::uses) fn connects(&self) -> bool {
        matches!(self, Self::Connects(_) | Self::Service(..))
    }

    pub(super) fn is_lead(&self) -> bool {
        !matches!(self, Self::Attribute | Self::Passes | Self::Partial | Self::Spells(_) | Self::Resolves(..))
    }
}

pub(super) const PROCESS: &[Effect] = &[Effect::Uses(Power::Process)];
pub(super) const EVAL: &[Effect] = &[Effect::Uses(Power::Eval)];
pub(super) const NATIVE: &[Effect] = &[Effect::Uses(Power::Native)];
pub(super) const READ: &[Effect] = &[Effect::Uses(Power::Read)];
pub(super) const WRITE: &[Effect] = &[Effect::Uses(Power::Write)];
pub(super) const READ_WRITE: &[Effect] = &[Effect::Uses(Power::Read), Effect::Uses(Power::Write)];
/// For `save(target)`, which may be given a buffer in place of a path.
pub(super) const SAVES: &[Effect] = &[Effect::When(FIRST, Test::GivenExcept(&["BytesIO"]), Power::Write)];
pub(super) const ANY_VARIABLE: &[Effect] = &[Effect::Uses(Power::AnyVariable)];
pub(super) const ANY_HOST: &[Effect] = &[Effect::Calls(Power::AnyHost)];
pub(super) const CONNECTS: &[Effect] = &[Effect::Connects(Slot(0, &["url", "uri", "hostname", "host"]))];
/// For `request(method, url)`.
pub(super) const CONNECTS_SECOND: &[Effect] = &[Effect::Connects(Slot(1, &["url"]))];
/// For a database's client, which is on this machine unless it is told otherwise.
pub(super) const DATABASE: &[Effect] = &[Effect::Service(
    Slot(0, &["url", "uri", "dsn", "conninfo", "connectionString", "host", "hosts", "node"]),
    "localhost",
)];
/// For a database in a file.
pub(super) const DATABASE_FILE: &[Effect] = {
    const ON_DISK: Test = Test::GivenExcept(&[":memory:", "file::memory:", ""]);
    const PATH: Slot = Slot(0, &["database", "filename"]);
    &[Effect::When(PATH, ON_DISK, Power::Read), Effect::When(PATH, ON_DISK, Power::Write)]
};

/// The client of a hosted API, with the variable that it takes its key from.
pub(super) const fn hosted(host: &'static str, key: &'static str) -> [Effect; 2] {
    [
        Effect::Service(Slot(0, &["base_url", "baseURL", "baseUrl"]), host),
        Effect::Credential(Slot(0, &["api_key", "apiKey"]), key),
    ]
}

/// The client of a hosted API that is handed its key.
pub(super) const fn service(host: &'static str) -> [Effect; 1] {
    [Effect::Service(Slot(BY_NAME, &["base_url"]), host)]
}
