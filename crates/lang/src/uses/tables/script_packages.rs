//! Popular npm packages.

use super::Row;
use super::effect::Effect::*;
use super::effect::*;

const VERBS: &str = "get post put patch delete del head options request stream postForm ?";
const BASE: Effect = Base(Slot(0, &["baseURL", "prefixUrl"]));

pub(super) const ROWS: &[Row] = &[
    // HTTP and other protocols.
    ("axios got ky superagent needle request", VERBS, CONNECTS),
    ("axios got ky request ofetch node-fetch cross-fetch isomorphic-fetch ws eventsource", "", CONNECTS),
    ("superagent needle", "", CONNECTS_SECOND),
    ("axios got ky ofetch", "create extend", &[BASE, Returns("axios")]),
    ("axios.AxiosInstance axios.axios got.got ky.KyInstance", "", &[Same("axios")]),
    ("undici", "fetch request stream Client Pool WebSocket EventSource", CONNECTS),
    ("ofetch.ofetch ofetch.$fetch cross-fetch.fetch ws.WebSocket eventsource.EventSource", "", CONNECTS),
    (
        "socket.io-client socket.io-client.io graphql-request.GraphQLClient graphql-request.request",
        "",
        CONNECTS,
    ),
    ("nodemailer.createTransport ssh2.Client.connect mqtt.connect amqplib.connect", "", CONNECTS),
    ("express", "listen", &[Connects(Slot(1, &[]))]),
    // Databases.
    ("pg.Client pg.Pool postgres mongodb.MongoClient mongoose.connect redis.createClient", "", DATABASE),
    ("mysql mysql2 mysql2/promise", "createConnection createPool", DATABASE),
    ("ioredis ioredis.Redis", "", DATABASE),
    ("better-sqlite3 sqlite3.Database", "", DATABASE_FILE),
    // Hosted APIs.
    ("openai openai.OpenAI", "", &hosted("api.openai.com", "OPENAI_API_KEY")),
    ("@anthropic-ai/sdk @anthropic-ai/sdk.Anthropic", "", &hosted("api.anthropic.com", "ANTHROPIC_API_KEY")),
    ("@google/genai.GoogleGenAI", "", &service("generativelanguage.googleapis.com")),
    ("@google/generative-ai.GoogleGenerativeAI", "", &service("generativelanguage.googleapis.com")),
    ("octokit @octokit/rest @octokit/core", "Octokit", &[Service(Slot(0, &["baseUrl"]), "api.github.com")]),
    ("@slack/web-api", "WebClient", &service("slack.com")),
    ("stripe stripe.Stripe", "", &service("api.stripe.com")),
    ("@supabase/supabase-js", "createClient", CONNECTS),
    (
        "@aws-sdk/client-s3.S3Client @aws-sdk/client-dynamodb.DynamoDBClient @aws-sdk/client-sqs.SQSClient",
        "",
        ANY_HOST,
    ),
    // Processes.
    ("execa", "execa execaSync execaCommand execaCommandSync execaNode $ sync command commandSync", PROCESS),
    ("execa cross-spawn nano-spawn open simple-git fluent-ffmpeg", "", &[Calls(Power::Process)]),
    ("cross-spawn.sync cross-spawn.spawn simple-git.simpleGit zx.$ shelljs.exec node-pty.spawn", "", PROCESS),
    ("tinyexec", "x exec", PROCESS),
    (
        "puppeteer puppeteer-core playwright.chromium playwright.firefox playwright.webkit",
        "launch launchPersistentContext",
        PROCESS,
    ),
    ("playwright-core @playwright/test", "", &[Same("playwright")]),
    ("puppeteer.~ puppeteer-core.~ playwright.~", "goto", &[Loads(Slot(0, &["url"]))]),
    // Code, and formats that run code when they are read.
    ("vm2.VM vm2.NodeVM isolated-vm.Isolate node-serialize.unserialize", "", EVAL),
    ("safe-eval eval require-from-string", "", &[Calls(Power::Eval)]),
    // Native code.
    ("koffi.load ffi-napi.Library ffi-napi.DynamicLibrary ffi-napi.ForeignFunction ffi.Library", "", NATIVE),
    ("ffi-rs", "open load define", NATIVE),
    ("bindings node-gyp-build", "", &[Calls(Power::Native)]),
    // A schema that parses `process.env` reads the variables that its record names.
    ("zod zod.z zod/v4 zod/v4.z", "object", &[Passes]),
    // Files.
    ("graceful-fs fs-extra", "", &[Same("fs")]),
    // These are the additions of `fs-extra`.
    ("fs", "readJson readJsonSync readJSON readJSONSync pathExists pathExistsSync", READ),
    (
        "fs",
        "writeJson writeJsonSync writeJSON outputFile outputFileSync outputJson ensureDir ensureDirSync \
         ensureFile emptyDir mkdirp mkdirs remove removeSync move moveSync",
        WRITE,
    ),
    ("fs", "copy copySync", READ_WRITE),
    ("dotenv", "config", READ),
    ("glob fast-glob globby", "", &[Calls(Power::Read)]),
    ("glob fast-glob globby", "glob globSync globby globbySync sync async stream", READ),
    ("chokidar", "watch", READ),
    ("rimraf mkdirp write-file-atomic", "", &[Calls(Power::Write)]),
    ("rimraf mkdirp", "rimraf rimrafSync mkdirp mkdirpSync sync", WRITE),
    ("shelljs", "cat ls find grep", READ),
    ("shelljs", "rm mv mkdir touch", WRITE),
    ("shelljs", "cp", READ_WRITE),
    ("sharp.~", "toFile", WRITE),
];
