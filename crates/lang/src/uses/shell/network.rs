//! The commands that connect to a host.

use skillquay_model::Capability;

use super::is_file;
use super::options::Options;
use crate::uses::text;

const CURL_VALUED: &str = "A b c C d D e E F H K m o r T u U w x X y Y z cacert cert config connect-timeout cookie \
                           cookie-jar data data-ascii data-binary data-raw data-urlencode dump-header form header \
                           json key limit-rate max-filesize max-redirs max-time oauth2-bearer output output-dir \
                           proto proxy range referer request resolve retry retry-delay retry-max-time upload-file \
                           url user user-agent write-out";
const WGET_VALUED: &str = "O o P i t T U a e header output-document directory-prefix input-file tries timeout \
                           user-agent post-data post-file method user password";

/// What the command does, if it is one of those known here.
pub(super) fn capabilities(name: &str, words: &[String]) -> Option<Vec<Capability>> {
    let parse = |valued| Options::parse(words, valued);
    let (targets, reads, writes): (Vec<&str>, _, _) = match name {
        "curl" => {
            let options = parse(CURL_VALUED);
            let sends_file = options
                .values("d F data data-binary json form")
                .any(|it| it.starts_with('@') || it.contains("=@"));
            let is_stdin = options.values("d data data-binary json").any(|data| data == "@-");
            let reads = (sends_file && !is_stdin) || options.values("T upload-file K config").any(is_file);
            let writes = options.has("O remote-name")
                || options.values("o output c cookie-jar D dump-header").any(is_file);
            (options.operands.iter().copied().chain(options.values("url x proxy")).collect(), reads, writes)
        }
        "wget" => {
            let options = parse(WGET_VALUED);
            let writes = !options.has("spider") && options.values("O output-document").all(is_file);
            (options.operands.clone(), options.has("i input-file post-file"), writes)
        }
        "ssh" | "sftp" | "nc" | "ncat" | "netcat" | "telnet" | "ftp" | "ping" | "dig" | "nslookup"
        | "host" => {
            let options = parse("c F i J l L o p P R w W");
            (options.operands.into_iter().take(1).collect(), false, false)
        }
        "scp" | "rsync" => {
            let options = parse("e F i o P exclude include");
            let is_remote = |word: &&str| word.split('/').next().is_some_and(|start| start.contains(':'));
            let remotes: Vec<_> = options.operands.iter().copied().filter(is_remote).collect();
            let is_upload = options.operands.last().is_some_and(is_remote);
            if remotes.is_empty() {
                return Some(vec![Capability::FsRead, Capability::FsWrite]);
            }
            (remotes, is_upload, !is_upload)
        }
        "git" if words.first().is_some_and(|verb| verb == "clone") => {
            (parse("b branch depth o c").operands.into_iter().skip(1).take(1).collect(), false, true)
        }
        _ => return None,
    };
    if words.iter().any(|word| word == "--version" || word == "--help") {
        return Some(Vec::new());
    }
    let mut hosts: Vec<_> = targets.into_iter().map(text::host).collect();
    if hosts.is_empty() {
        hosts.push(text::ANY.to_owned());
    }
    let files = [reads.then_some(Capability::FsRead), writes.then_some(Capability::FsWrite)];
    Some(hosts.into_iter().map(Capability::Network).chain(files.into_iter().flatten()).collect())
}
