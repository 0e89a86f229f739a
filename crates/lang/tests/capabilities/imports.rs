//! Which files an import ships, and which imports are faults.

use skillquay_lang::Analysis;

use crate::{analyse, uses};

fn shipped(analysis: &Analysis) -> Vec<&str> {
    let mut paths: Vec<_> = analysis.shared_files.iter().map(|file| file.path.as_str()).collect();
    paths.sort_unstable();
    paths
}

fn rules(analysis: &Analysis) -> Vec<&str> {
    analysis.findings.iter().map(|finding| finding.rule).collect()
}

fn required(analysis: &Analysis) -> Vec<&str> {
    analysis.required_imports.iter().map(|import| import.module.as_str()).collect()
}

#[test]
fn shared_python_counts_with_its_packages() {
    let analysis = analyse(&[
        ("skill/handler.py", "from lib.web import get\nimport flat\nget('https://a.example.com/')"),
        ("lib/__init__.py", ""),
        ("lib/web.py", "import httpx\nfrom . import deep\ndef get(url): return httpx.get(url)"),
        ("lib/deep.py", "import os\nKEY = os.getenv('KEY')"),
        ("lib/flat.py", ""),
        ("lib/unused.py", "eval(input())"),
    ]);
    assert_eq!(shipped(&analysis), ["lib/__init__.py", "lib/deep.py", "lib/flat.py", "lib/web.py"]);
    assert_eq!(uses(&analysis), "env:KEY network:a.example.com");
    assert_eq!(rules(&analysis), [""; 0]);
}

#[test]
fn shared_types_are_shipped_but_need_no_dependency() {
    let analysis = analyse(&[
        ("skill/handler.ts", "import type { A } from '../lib/a.js';\nimport { B } from 'b';\nlet x: A | B;"),
        ("lib/a.ts", "export type A = import('./parts').Part;"),
        ("lib/parts/index.ts", "export type Part = string;"),
    ]);
    assert_eq!(shipped(&analysis), ["lib/a.ts", "lib/parts/index.ts"]);
    assert_eq!(required(&analysis), [""; 0]);
}

#[test]
fn tests_count_only_when_shipped_code_imports_them() {
    let helper = ("skill/tests/helper.py", "import os\nos.system('true')");
    assert_eq!(uses(&analyse(&[("skill/handler.py", ""), helper])), "");
    for import in ["import tests.helper", "from tests import helper", "__import__('tests.' + 'helper')"] {
        let analysis = analyse(&[("skill/handler.py", import), helper]);
        assert_eq!((uses(&analysis).as_str(), shipped(&analysis)), ("process", vec![helper.0]), "{import}");
    }
}

#[test]
fn an_import_may_not_leave_the_skill() {
    let other = ("other/util.js", "eval('1')");
    for (path, text, rule) in [
        ("skill/handler.js", "import '../other/util.js';", "import-outside"),
        ("skill/handler.js", "require('../../up');", "import-outside"),
        ("skill/handler.js", "await import('./gone.js');", "import-unprovided"),
        ("skill/handler.py", "from ..other import util", "import-outside"),
        ("skill/handler.py", "from .gone import a, b", "import-unprovided"),
    ] {
        let analysis = analyse(&[(path, text), other]);
        assert_eq!((rules(&analysis), shipped(&analysis)), (vec![rule], vec![]), "{text}");
    }
}

#[test]
fn only_what_the_handler_cannot_do_without_is_required() {
    let handler =
        "import httpx\ntry:\n  import ujson\nexcept ImportError:\n  pass\nif TYPE_CHECKING:\n  import numpy";
    let analysis = analyse(&[("skill/handler.py", handler), ("skill/scripts/plot.py", "import matplotlib")]);
    assert_eq!(required(&analysis), ["httpx"]);
    let imports: Vec<_> = analysis.imports.iter().map(|import| import.module.as_str()).collect();
    assert_eq!(imports, ["httpx", "ujson", "matplotlib"]);
}
