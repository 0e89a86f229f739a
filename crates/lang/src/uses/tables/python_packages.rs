//! Popular Python packages.

use super::Row;
use super::effect::Effect::*;
use super::effect::*;

const VERBS: &str = "get post put patch delete head options ws_connect ?";
const CLIENTS: &str = "requests requests.api requests.Session httpx httpx.Client httpx.AsyncClient \
                       aiohttp.ClientSession curl_cffi.requests curl_cffi.requests.Session";
const SAFE_LOADERS: &[&str] = &["SafeLoader", "CSafeLoader", "BaseLoader", "CBaseLoader"];
const SOURCE: Slot = Slot(0, &["filepath_or_buffer", "path_or_buf", "io", "path", "source", "fname", "file"]);

pub(super) const ROWS: &[Row] = &[
    // HTTP and other protocols.
    (CLIENTS, VERBS, CONNECTS),
    (CLIENTS, "request stream", CONNECTS_SECOND),
    ("requests.Session httpx.Client httpx.AsyncClient", "send", CONNECTS),
    ("requests.Session", "prepare_request", &[Passes]),
    ("requests httpx", "Request", &[Spells(Slot(1, &["url"]))]),
    ("httpx.Client httpx.AsyncClient", "build_request", &[Spells(Slot(1, &["url"]))]),
    ("httpx.URL yarl.URL", "", &[Spells(FIRST)]),
    (
        "requests.session requests.sessions.Session cloudscraper.create_scraper",
        "",
        &[Same("requests.Session")],
    ),
    ("requests_cache.CachedSession requests_oauthlib.OAuth2Session", "", &[Same("requests.Session")]),
    ("niquests coze_workload_identity.requests", "", &[Same("requests")]),
    ("httpx.Client httpx.AsyncClient aiohttp.ClientSession", "", &[Base(Slot(0, &["base_url"]))]),
    ("aiohttp urllib3 urllib3.PoolManager urllib3.ProxyManager", "request urlopen", CONNECTS_SECOND),
    ("urllib3", "HTTPConnectionPool HTTPSConnectionPool connection_from_url", CONNECTS),
    ("httplib2.Http", "request", CONNECTS),
    ("pycurl", "Curl", ANY_HOST),
    ("websockets websockets.client websockets.sync.client websockets.asyncio.client", "connect", CONNECTS),
    ("websocket", "create_connection WebSocketApp", CONNECTS),
    ("grpc grpc.aio", "insecure_channel secure_channel", CONNECTS),
    ("paramiko.SSHClient asyncssh", "connect", CONNECTS),
    ("paramiko.Transport fabric.Connection aiosmtplib.SMTP", "", CONNECTS),
    ("dns.resolver", "resolve query", ANY_HOST),
    ("feedparser", "parse", &[Loads(FIRST)]),
    ("wget", "download", &[Connects(Slot(0, &["url"])), Uses(Power::Write)]),
    ("uvicorn", "run", &[Service(Slot(BY_NAME, &["host"]), "127.0.0.1")]),
    ("flask.Flask", "run", &[Service(Slot(0, &["host"]), "127.0.0.1")]),
    (
        "mcp.client.sse mcp.client.streamable_http",
        "sse_client streamablehttp_client streamable_http_client",
        CONNECTS,
    ),
    // Databases.
    ("psycopg psycopg2 asyncpg pymysql aiomysql MySQLdb mysql.connector", "connect", DATABASE),
    ("redis redis.asyncio", "Redis StrictRedis from_url", DATABASE),
    ("redis.Redis redis.asyncio.Redis", "from_url", DATABASE),
    ("pymongo.MongoClient motor.motor_asyncio.AsyncIOMotorClient elasticsearch.Elasticsearch", "", DATABASE),
    ("sqlalchemy sqlmodel", "create_engine", &[Loads(Slot(0, &["url"]))]),
    ("sqlalchemy.ext.asyncio", "create_async_engine", &[Loads(Slot(0, &["url"]))]),
    ("aiosqlite duckdb", "connect", DATABASE_FILE),
    // Hosted APIs.
    ("openai", "OpenAI AsyncOpenAI", &hosted("api.openai.com", "OPENAI_API_KEY")),
    ("openai", "AzureOpenAI AsyncAzureOpenAI", &[Connects(Slot(BY_NAME, &["azure_endpoint", "base_url"]))]),
    ("anthropic", "Anthropic AsyncAnthropic", &hosted("api.anthropic.com", "ANTHROPIC_API_KEY")),
    ("groq", "Groq AsyncGroq", &hosted("api.groq.com", "GROQ_API_KEY")),
    ("langchain_openai", "ChatOpenAI OpenAIEmbeddings", &hosted("api.openai.com", "OPENAI_API_KEY")),
    ("langchain_anthropic", "ChatAnthropic", &hosted("api.anthropic.com", "ANTHROPIC_API_KEY")),
    ("mistralai", "Mistral", &service("api.mistral.ai")),
    (
        "google.genai.Client google.generativeai.GenerativeModel",
        "",
        &service("generativelanguage.googleapis.com"),
    ),
    ("slack_sdk", "WebClient", &service("slack.com")),
    ("github", "Github", &service("api.github.com")),
    ("stripe", "StripeClient", &service("api.stripe.com")),
    (
        "boto3 boto3.Session boto3.session.Session",
        "client resource",
        &[Connects(Slot(BY_NAME, &["endpoint_url"]))],
    ),
    (
        "google.cloud.storage.Client google.cloud.bigquery.Client googleapiclient.discovery.build",
        "",
        ANY_HOST,
    ),
    ("litellm", "completion acompletion embedding", ANY_HOST),
    ("huggingface_hub", "hf_hub_download snapshot_download", &[Calls(Power::AnyHost), Uses(Power::Write)]),
    ("yfinance.Ticker yfinance.download yt_dlp.YoutubeDL edge_tts.Communicate gtts.gTTS", "", ANY_HOST),
    ("edge_tts.~ gtts.~", "save", WRITE),
    (
        "transformers.* diffusers.*",
        "from_pretrained",
        &[
            Uses(Power::Read),
            When(Slot(BY_NAME, &["local_files_only"]), Test::Except(&["True"]), Power::AnyHost),
        ],
    ),
    // Processes.
    ("pexpect", "spawn spawnu run", PROCESS),
    ("sh plumbum.cmd", "*", PROCESS),
    ("plumbum.local invoke.run psutil.Popen git.Repo git.Git ffmpeg.run pypandoc.convert_file", "", PROCESS),
    ("anyio trio", "run_process open_process", PROCESS),
    ("pdf2image", "convert_from_path convert_from_bytes", PROCESS),
    ("pytesseract", "image_to_string image_to_data", PROCESS),
    ("playwright.sync_api.sync_playwright playwright.async_api.async_playwright", "", PROCESS),
    ("playwright.~", "goto", &[Loads(Slot(0, &["url"]))]),
    ("playwright.~", "screenshot pdf", &[When(Slot(BY_NAME, &["path"]), Test::Given, Power::Write)]),
    ("patchright", "", &[Same("playwright")]),
    ("mcp.stdio_client mcp.client.stdio.stdio_client", "", PROCESS),
    // These run ffmpeg.
    ("moviepy moviepy.editor", "VideoFileClip AudioFileClip", &[Calls(Power::Process), Calls(Power::Read)]),
    ("moviepy.~", "write_videofile write_audiofile write_gif", &[Uses(Power::Process), Uses(Power::Write)]),
    ("pydub.AudioSegment", "from_file from_mp3", &[Uses(Power::Process), Uses(Power::Read)]),
    ("pydub.~", "export", SAVES),
    ("selenium.webdriver", "Chrome Firefox Edge Safari", &[Uses(Power::Process), Calls(Power::AnyHost)]),
    // Formats that run code when they are read.
    ("dill cloudpickle", "load loads", EVAL),
    ("jsonpickle", "decode loads", EVAL),
    ("joblib.load pandas.read_pickle", "", &[Uses(Power::Eval), Loads(SOURCE)]),
    ("yaml", "load load_all", &[When(Slot(1, &["Loader"]), Test::Except(SAFE_LOADERS), Power::Eval)]),
    ("yaml", "unsafe_load unsafe_load_all", EVAL),
    ("yaml yaml.loader", "SafeLoader CSafeLoader BaseLoader CBaseLoader", &[]),
    (
        "torch",
        "load",
        &[When(Slot(BY_NAME, &["weights_only"]), Test::Except(&["True"]), Power::Eval), Loads(SOURCE)],
    ),
    (
        "numpy",
        "load",
        &[When(Slot(2, &["allow_pickle"]), Test::GivenExcept(&["False"]), Power::Eval), Loads(SOURCE)],
    ),
    ("pandas.eval numexpr.evaluate sympy.sympify sympy.parse_expr", "", EVAL),
    // Native code.
    ("cffi.FFI pyximport.install numpy.ctypeslib.load_library jpype.startJVM", "", NATIVE),
    ("win32com.client", "Dispatch DispatchEx", NATIVE),
    // The environment.
    ("dotenv", "load_dotenv dotenv_values find_dotenv", READ),
    ("decouple", "config", &[Variable(FIRST)]),
    // A class that extends one of these is lowered to a call of this member.
    ("pydantic_settings.BaseSettings pydantic.BaseSettings", "model_fields", &[Variable(FIRST)]),
    // Files.
    ("aiofiles.open anyio.open_file h5py.File", "", &[Opens(Slot(1, &["mode"]))]),
    ("aiofiles", "os", &[Same("os")]),
    ("anyio trio", "Path", &[Same("pathlib.Path")]),
    (
        "pandas polars",
        "read_csv read_table read_excel read_json read_parquet read_feather read_html read_xml scan_csv \
         scan_parquet ExcelFile",
        &[Loads(SOURCE)],
    ),
    ("pandas.~", "to_csv to_json to_excel to_parquet to_pickle", &[When(SOURCE, Test::Given, Power::Write)]),
    ("numpy", "loadtxt genfromtxt fromfile", &[Loads(SOURCE)]),
    ("numpy", "save savez savez_compressed savetxt", WRITE),
    ("pandas.ExcelWriter torch.save joblib.dump cv2.imwrite xlsxwriter.Workbook", "", WRITE),
    ("soundfile.write imageio.imwrite imageio.mimsave torchaudio.save cv2.VideoWriter", "", SAVES),
    ("reportlab.pdfgen.canvas.Canvas reportlab.platypus.SimpleDocTemplate", "", SAVES),
    ("soundfile.read librosa.load imageio.imread torchaudio.load cv2.VideoCapture", "", &[Loads(SOURCE)]),
    ("lxml.etree defusedxml.ElementTree", "", &[Same("xml.etree.ElementTree")]),
    ("defusedxml.minidom", "", &[Same("xml.dom.minidom")]),
    ("matplotlib.pyplot matplotlib.~", "savefig", WRITE),
    ("PIL.Image.open cv2.imread fitz.open pymupdf.open pdfplumber.open", "", &[Loads(SOURCE)]),
    (
        "openpyxl.load_workbook docx.Document pptx.Presentation pypdf.PdfReader PyPDF2.PdfReader",
        "",
        &[Loads(SOURCE)],
    ),
    ("PIL.~ openpyxl.~ docx.~ pptx.~", "save", SAVES),
    ("jinja2", "FileSystemLoader", READ),
];
