//! Broken and hostile sources end in a finding, never in a crash or a hang.

use skillquay_lang::{Request, analyze, analyze_without_uses};
use skillquay_model::{At, File};

use crate::{Repository, analyse, uses};

/// Analyses one file on a thread whose stack is far too small for it.
fn rules_on_a_small_stack(path: &'static str, text: String) -> Vec<&'static str> {
    let work = move || analyse(&[(path, &text)]).findings.iter().map(|finding| finding.rule).collect();
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap()
}

/// A file, and the text before, opening, inside, closing and after its nested part.
const SHAPES: &[(&str, [&str; 5])] = &[
    ("skill/a.py", ["x = open,", "[", "1", "]", ""]),
    ("skill/a.py", ["x = open", "", "", "+1", ""]),
    ("skill/a.py", ["x = ", "-", "open", "", ""]),
    ("skill/a.py", ["x = ", "lambda:", "open", "", ""]),
    ("skill/a.py", ["x = open", "", "", ".a", ""]),
    ("skill/a.ts", ["x = ", "[", "fetch", "]", ""]),
    ("skill/a.ts", ["x = ", "(/*)*/", "fetch", ",1)", ""]),
    ("skill/a.ts", ["x = ", "{a:", "fetch", "}", ""]),
    ("skill/a.ts", ["let x: ", "A<", "B", ">", ""]),
    ("skill/a.ts", ["x = ", "a=>", "fetch", "", ""]),
    ("skill/a.ts", ["x = ", "new ", "URL", "", ""]),
    ("skill/a.ts", ["", "if(a)", "fetch", "", ""]),
    ("skill/a.js", ["x = ", "!", "fetch", "", ""]),
    ("skill/a.js", ["x = ", "`${", "fetch", "}`", ""]),
    ("skill/a.js", ["x = ", "<a>", "", "</a>", ""]),
    ("skill/a.rs", ["type X = ", "A<B,", "C", ">", ";"]),
    ("skill/a.rs", ["type X = ", "&", "C", "", ";"]),
    ("skill/a.rs", ["const X: u8 = ", "[", "std::x", "]", ";"]),
    ("skill/a.rs", ["const X: u8 = ", "|a,b|", "1", "", ";"]),
    ("skill/a.rs", ["const X: u8 = ", "-#[a] ", "1", "", ";"]),
    ("skill/a.rs", ["fn f() {", "if a {} else ", "{}", "", "}"]),
    ("skill/a.rs", ["fn f() {", "{", "", "}", "}"]),
    ("skill/a.rs", ["fn f() {", "m!{", "", "}", "}"]),
    ("skill/a.sh", ["", "$(a ", "b", ")", ""]),
];

fn nest([before, open, inside, close, after]: [&str; 5], depth: usize) -> String {
    [before, &open.repeat(depth), inside, &close.repeat(depth), after].concat()
}

#[test]
fn deep_nesting_is_a_finding() {
    for (path, shape) in SHAPES {
        assert_eq!(rules_on_a_small_stack(path, nest(*shape, 5_000)), ["source-too-complex"], "{shape:?}");
    }
}

#[test]
fn nesting_around_the_limit_is_read_or_refused() {
    for (path, shape) in SHAPES {
        assert_eq!(rules_on_a_small_stack(path, nest(*shape, 50)), [""; 0], "{shape:?}");
        for depth in [140, 190, 290, 580] {
            let rules = rules_on_a_small_stack(path, nest(*shape, depth));
            assert!(rules.iter().all(|rule| *rule == "source-too-complex"), "{shape:?} at {depth}");
        }
    }
}

#[test]
fn a_huge_file_is_a_finding() {
    assert_eq!(rules_on_a_small_stack("skill/a.py", "x = 1\n".repeat(800_000)), ["source-too-complex"]);
}

#[test]
fn long_chains_and_cycles_of_names_end() {
    let chain: String = (0..3000).map(|index| format!("a{} = a{index} + a{index}\n", index + 1)).collect();
    let text = format!(
        "import os\na0 = 'x'\n{chain}os.getenv(a3000)\ndef f(): return g()\ndef g(): return f()\nf()"
    );
    assert_eq!(uses(&analyse(&[("skill/a.py", &text)])), "env:*");
    let cycle = [("skill/a.rs", "mod a; use self::a::*; use b::*; fn f() { std::x(crate::y) }")];
    assert_eq!(uses(&analyse(&cycle)), "");
}

#[test]
fn broken_code_is_a_finding_and_still_shows_what_it_can() {
    let analysis = analyse(&[("skill/a.py", "import os\nos.system('a')\ndef (")]);
    assert_eq!((uses(&analysis).as_str(), analysis.findings[0].rule), ("process", "syntax-error"));
    for (path, rule) in [
        ("skill/a.ts", "syntax-error"),
        ("skill/a.rs", "syntax-error"),
        ("skill/a.sh", "script-syntax-error"),
    ] {
        assert_eq!(rules_on_a_small_stack(path, "if ( {".to_owned()), [rule]);
    }
}

#[test]
fn mangled_sources_never_panic() {
    let sets = [
        ("skill/a.py", include_str!("python.txt")),
        ("skill/a.ts", include_str!("typescript.txt")),
        ("skill/a.rs", include_str!("rust.txt")),
        ("skill/a.sh", include_str!("shell.txt")),
    ];
    for (path, cases) in sets {
        for (_, code) in cases.split("\n=== ").filter_map(|case| case.split_once('\n')) {
            for cut in (0..code.len()).step_by(7) {
                let (start, end) = code.split_at(cut);
                for text in [start.to_owned(), format!("{start}天{}", &end[1..])] {
                    let places = analyse(&[(path, &text)]).uses.into_iter().map(|found| found.place.at);
                    for at in places {
                        assert!(
                            matches!(at, At::Bytes(range) if text.get(range.clone()).is_some()),
                            "{text}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn leaving_out_the_uses_changes_no_finding() {
    let files = [File::new("skill/a.py", "open('a')\ndef ("), File::new("skill/b.sh", "if ( {")];
    let sources = Repository(files.to_vec());
    let request = Request { sources: &sources, folder: "skill", shared: &[], files: &files, handler: None };
    let (full, quick) = (analyze(&request), analyze_without_uses(&request));
    assert_eq!((quick.findings.len(), quick.uses.len()), (2, 0));
    assert_eq!(quick.findings, full.findings);
}
