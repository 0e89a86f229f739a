//! Rust's standard library and popular crates. Paths are written with dots, as in the other tables.

use super::Row;
use super::effect::Effect::*;
use super::effect::*;

const VERBS: &str = "get post put patch delete head";
const SET: Test = Test::GivenExcept(&["false"]);
const OPTIONS: Effect = Returns("std.fs.OpenOptions");
const PATH: Effect = Returns("std.path.Path");

pub(super) const ROWS: &[Row] = &[
    // Wrappers.
    ("Some Ok Box.new std.sync.Arc.new std.rc.Rc.new std.sync.Mutex.new", "", &[Passes]),
    ("String.from url.Url.parse reqwest.Url.parse http.Uri.from_static", "", &[Spells(FIRST)]),
    // Processes and native code.
    ("std.process tokio.process async_process async_std.process smol.process", "Command", PROCESS),
    (
        "duct.cmd duct.cmd! xshell.cmd! cmd_lib.run_cmd! cmd_lib.run_fun! subprocess.Exec subprocess.Popen",
        "",
        PROCESS,
    ),
    ("open.that webbrowser.open", "", PROCESS),
    ("nix.unistd", "fork execv execve execvp", PROCESS),
    ("libc windows_sys winapi", "*", NATIVE),
    ("libloading.Library dlopen2.wrapper.Container", "", NATIVE),
    ("std.arch core.arch", "asm! global_asm! naked_asm!", NATIVE),
    // What an `extern` block is lowered to.
    ("extern", "", NATIVE),
    ("rhai.Engine mlua.Lua rlua.Lua boa_engine.Context deno_core.JsRuntime wasmtime.Module", "", EVAL),
    // The environment.
    ("std.env dotenv dotenvy", "var var_os", &[Variable(FIRST)]),
    ("env! option_env! std.env! std.option_env!", "", &[Variable(FIRST)]),
    ("std.env dotenv dotenvy", "vars vars_os", ANY_VARIABLE),
    ("envy", "from_env prefixed", ANY_VARIABLE),
    ("dotenv dotenvy", "dotenv from_path from_filename", READ),
    // Files.
    ("tokio.fs async_std.fs smol.fs async_fs fs_err", "", &[Same("std.fs")]),
    (
        "std.fs",
        "read read_to_string read_dir read_link metadata symlink_metadata canonicalize exists try_exists",
        READ,
    ),
    (
        "std.fs",
        "write create_dir create_dir_all remove_file remove_dir remove_dir_all rename hard_link \
         set_permissions DirBuilder",
        WRITE,
    ),
    ("std.fs", "copy", READ_WRITE),
    ("std.fs.File", "open", READ),
    ("std.fs.File", "create create_new", WRITE),
    ("std.fs.File", "options", &[OPTIONS]),
    ("std.fs.OpenOptions", "read", &[When(FIRST, SET, Power::Read), OPTIONS]),
    (
        "std.fs.OpenOptions",
        "write append create create_new truncate",
        &[When(FIRST, SET, Power::Write), OPTIONS],
    ),
    ("std.fs.OpenOptions", "new mode custom_flags", &[OPTIONS]),
    ("std.os.unix.fs", "symlink chown", WRITE),
    ("std.path", "PathBuf", &[Same("std.path.Path")]),
    ("std.path.Path", "new from join parent as_path to_path_buf with_extension with_file_name", &[PATH]),
    ("std.env", "current_dir temp_dir home_dir", &[PATH]),
    ("std.path.Path", "exists try_exists is_file is_dir metadata read_dir read_link canonicalize", READ),
    ("walkdir.WalkDir glob.glob ignore.Walk ignore.WalkBuilder csv.Reader.from_path image.open", "", READ),
    ("tempfile", "tempfile tempdir NamedTempFile TempDir Builder", WRITE),
    ("csv.Writer", "from_path", WRITE),
    ("rusqlite.Connection", "open", DATABASE_FILE),
    // The network.
    ("tokio.net async_std.net smol.net", "", &[Same("std.net")]),
    ("std.net.TcpStream", "connect connect_timeout", CONNECTS),
    ("std.net.TcpListener", "bind", CONNECTS),
    ("std.net", "lookup_host", CONNECTS),
    ("std.net.UdpSocket", "bind", &[Returns("std.net.UdpSocket")]),
    ("std.net.UdpSocket", "connect", CONNECTS),
    ("std.net.UdpSocket", "send_to", CONNECTS_SECOND),
    ("std.net.UdpSocket", "recv_from", ANY_HOST),
    ("reqwest", "blocking", &[Same("reqwest")]),
    ("reqwest reqwest.Client ureq ureq.Agent surf attohttpc minreq isahc", VERBS, CONNECTS),
    ("reqwest.Client ureq ureq.Agent", "request", CONNECTS_SECOND),
    ("reqwest.Client", "execute", ANY_HOST),
    ("reqwest.Client", "new default builder", &[Returns("reqwest.Client")]),
    ("reqwest", "ClientBuilder", &[Same("reqwest.Client")]),
    // Any other method is one of the builder's.
    ("reqwest.Client", "*", &[Returns("reqwest.Client")]),
    ("ureq.agent ureq.Agent.* ureq.AgentBuilder.*", "", &[Returns("ureq.Agent")]),
    ("hyper.Client hyper.client hyper_util.client curl.easy.Easy", "", &[Uses(Power::AnyHost)]),
    (
        "tungstenite.connect tokio_tungstenite.connect_async redis.Client.open tokio_postgres.connect",
        "",
        CONNECTS,
    ),
    ("postgres.Client sqlx.PgPool sqlx.MySqlPool sqlx.PgConnection", "connect", CONNECTS),
    ("lettre.SmtpTransport.relay mongodb.Client.with_uri_str", "", CONNECTS),
];
