//! The globals of JavaScript, and what Node.js, Deno and Bun provide.

use super::Row;
use super::effect::Effect::*;
use super::effect::*;

const NAME: &[Effect] = &[Variable(FIRST)];

pub(super) const ROWS: &[Row] = &[
    // Globals.
    ("globalThis", "globalThis global window self", &[Same("globalThis")]),
    ("globalThis", "process", &[Same("process")]),
    ("globalThis", "eval", EVAL),
    // `Function.prototype` runs nothing, so only a call counts.
    ("globalThis", "Function ?", &[Calls(Power::Eval)]),
    ("globalThis", "setTimeout setInterval", &[When(FIRST, Test::Text, Power::Eval)]),
    ("globalThis.WebAssembly", "compile compileStreaming instantiate instantiateStreaming Module", EVAL),
    ("globalThis globalThis.module process.mainModule", "require", &[Imports]),
    ("globalThis.Reflect", "get has", &[Attribute]),
    ("globalThis.Object", "hasOwn", &[Attribute]),
    ("globalThis.Object", "freeze seal", &[Passes]),
    ("globalThis", "String encodeURI Request", &[Spells(FIRST)]),
    ("globalThis url", "URL", &[Resolves(FIRST, Slot(1, &[]))]),
    ("globalThis", "fetch WebSocket EventSource", CONNECTS),
    ("globalThis.XMLHttpRequest", "open", CONNECTS_SECOND),
    ("globalThis.navigator", "sendBeacon", CONNECTS),
    ("import", "", &[Imports]),
    ("import.meta", "env", &[Same("process.env")]),
    // Node.js.
    ("process", "env", &[Environment]),
    ("process.env", "hasOwnProperty", NAME),
    ("process", "getBuiltinModule", &[Imports]),
    ("process", "dlopen binding _linkedBinding", NATIVE),
    ("process", "kill execve", PROCESS),
    ("process", "loadEnvFile", READ),
    ("module module.Module", "createRequire", &[Returns("globalThis.require")]),
    ("module module.Module", "_load", &[Imports]),
    ("util", "promisify callbackify", &[Passes]),
    ("child_process", "exec execSync execFile execFileSync spawn spawnSync fork ?", PROCESS),
    ("cluster", "fork", PROCESS),
    ("worker_threads", "Worker", &[When(Slot(1, &["eval"]), Test::GivenExcept(&["false"]), Power::Eval)]),
    ("vm", "Script SourceTextModule compileFunction runInContext runInNewContext runInThisContext ?", EVAL),
    ("repl", "start", EVAL),
    ("fs", "promises", &[Same("fs")]),
    (
        "fs",
        "readFile readFileSync readdir readdirSync opendir opendirSync readlink readlinkSync realpath \
         realpathSync createReadStream stat statSync lstat lstatSync statfs statfsSync access accessSync \
         exists existsSync glob globSync watch watchFile openAsBlob",
        READ,
    ),
    (
        "fs",
        "writeFile writeFileSync appendFile appendFileSync createWriteStream mkdir mkdirSync mkdtemp \
         mkdtempSync rm rmSync rmdir rmdirSync unlink unlinkSync rename renameSync truncate truncateSync \
         chmod chmodSync chown chownSync utimes utimesSync link linkSync symlink symlinkSync",
        WRITE,
    ),
    ("fs", "copyFile copyFileSync cp cpSync ?", READ_WRITE),
    ("fs", "open openSync", &[Opens(Slot(1, &[]))]),
    ("fs.constants", "O_RDONLY O_WRONLY O_RDWR O_CREAT O_APPEND O_TRUNC O_EXCL", &[]),
    ("sqlite", "DatabaseSync", DATABASE_FILE),
    ("http https", "get request ?", CONNECTS),
    ("http2", "connect", CONNECTS),
    ("net tls net.Socket", "connect createConnection", &[Socket]),
    (
        "http.createServer https.createServer http2.createServer net.createServer",
        "listen",
        &[Connects(Slot(1, &[]))],
    ),
    ("dgram", "createSocket", ANY_HOST),
    ("dns", "promises", &[Same("dns")]),
    (
        "dns",
        "lookup resolve resolve4 resolve6 resolveAny resolveCname resolveMx resolveNs resolveTxt",
        CONNECTS,
    ),
    // Deno and Bun.
    ("globalThis.Deno", "Command run", PROCESS),
    ("globalThis.Deno", "dlopen", NATIVE),
    ("globalThis.Deno", "readFile readFileSync readTextFile readTextFileSync readDir readDirSync stat", READ),
    (
        "globalThis.Deno",
        "writeFile writeFileSync writeTextFile writeTextFileSync mkdir remove rename create",
        WRITE,
    ),
    ("globalThis.Deno", "connect connectTls", CONNECTS),
    ("globalThis.Deno.env", "get has", NAME),
    ("globalThis.Deno.env", "toObject", ANY_VARIABLE),
    ("bun", "", &[Same("globalThis.Bun")]),
    ("globalThis.Bun", "spawn spawnSync $", PROCESS),
    ("globalThis.Bun", "file", READ),
    ("globalThis.Bun", "write", WRITE),
    ("globalThis.Bun", "env", &[Same("process.env")]),
    ("bun:ffi", "dlopen cc linkSymbols", NATIVE),
];
