//! The modules that runtimes and packages provide.

/// Python's standard library, in any version from 3.9 on.
pub(super) const PYTHON: &str = "\
    __future__ __main__ _collections_abc _ctypes _io _pickle _posixsubprocess _socket _thread abc aifc \
    annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb \
    binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop \
    collections colorsys compileall compression concurrent configparser contextlib contextvars copy \
    copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email \
    encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools \
    gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib \
    imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale \
    logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing \
    netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb \
    pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile profiling \
    pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib \
    resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd \
    smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat \
    statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile \
    telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace \
    traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv \
    warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport \
    zlib zoneinfo";

/// The modules of Node.js that need no `node:` prefix.
pub(super) const NODE: &str = "\
    assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns \
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring \
    readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads \
    zlib";

/// Distributions, and their modules that go by another name.
pub(super) const MODULES: &[(&str, &str)] = &[
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("biopython", "Bio"),
    ("discord-py", "discord"),
    ("djangorestframework", "rest_framework"),
    ("dnspython", "dns"),
    ("gitpython", "git"),
    ("google-api-python-client", "googleapiclient"),
    ("google-search-results", "serpapi"),
    ("grpcio", "grpc"),
    ("ipython", "IPython"),
    ("matplotlib", "mpl_toolkits pylab"),
    ("msgpack-python", "msgpack"),
    ("mysqlclient", "MySQLdb"),
    ("openai-agents", "agents"),
    ("openai-whisper", "whisper"),
    ("opencv-contrib-python", "cv2"),
    ("opencv-python-headless", "cv2"),
    ("opencv-python", "cv2"),
    ("pillow", "PIL"),
    ("protobuf", "google"),
    ("pycryptodome", "Crypto"),
    ("pycryptodomex", "Cryptodome"),
    ("pygithub", "github"),
    ("pyjwt", "jwt"),
    ("pymongo", "bson gridfs"),
    ("pymupdf", "fitz"),
    ("pyopenssl", "OpenSSL"),
    ("pyserial", "serial"),
    ("python-dateutil", "dateutil"),
    ("python-docx", "docx"),
    ("python-dotenv", "dotenv"),
    ("python-pptx", "pptx"),
    ("pywin32", "win32api win32com"),
    ("pyyaml", "yaml"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
    ("setuptools", "pkg_resources"),
    ("tavily-python", "tavily"),
];

/// Distributions, and the modules of the dependencies that are part of their interface.
pub(super) const BROUGHT_ALONG: &[(&str, &str)] = &[
    ("aiohttp", "yarl multidict"),
    ("anthropic", "httpx pydantic anyio typing_extensions"),
    ("boto3", "botocore"),
    ("fastapi", "starlette pydantic anyio typing_extensions"),
    ("flask", "werkzeug jinja2 click markupsafe"),
    ("httpx", "httpcore anyio certifi idna"),
    ("jinja2", "markupsafe"),
    ("matplotlib", "numpy PIL"),
    ("mcp", "httpx pydantic anyio"),
    ("openai", "httpx pydantic anyio typing_extensions"),
    ("pandas", "numpy dateutil"),
    ("pydantic-settings", "pydantic dotenv"),
    ("pydantic", "pydantic_core annotated_types typing_extensions"),
    ("requests", "urllib3 certifi idna charset_normalizer"),
    ("scikit-learn", "numpy scipy joblib"),
    ("scipy", "numpy"),
    ("sqlmodel", "sqlalchemy pydantic"),
    ("yfinance", "pandas numpy requests"),
];
