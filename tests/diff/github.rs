//! A fake of GitHub Enterprise Server's comments API, on a loopback port.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub const BOT: &str = "github-actions[bot]";
const ISSUES: &str = "/api/v3/repos/acme/skills/issues";
const PAGE_SIZE: usize = 100;

/// What goes wrong with one write.
pub enum Mishap {
    /// It is refused with this status and these header lines.
    Refused(u16, &'static str),
    /// It is carried out, but the reply is a 502.
    ReplyLost,
}

#[derive(Default)]
pub struct State {
    /// The author and the text of each comment. Its id is its index.
    pub comments: Vec<(String, String)>,
    pub mishaps: VecDeque<Mishap>,
    /// Whose personal token is in use; `None` for a workflow's.
    pub user: Option<&'static str>,
    pub writes: usize,
}

pub struct GitHub {
    pub url: String,
    pub token: String,
    state: Arc<Mutex<State>>,
}

impl GitHub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/api/v3", listener.local_addr().unwrap());
        let github = Self { url, token: format!("fake-{:x}", fastrand::u64(..)), state: Arc::default() };
        let (state, token) = (Arc::clone(&github.state), github.token.clone());
        std::thread::spawn(move || listener.incoming().for_each(|it| serve(it.unwrap(), &state, &token)));
        github
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>, token: &str) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let (status, headers, reply) = match head[0].split(' ').collect::<Vec<_>>()[..] {
        [method, target, _] if header("authorization") == Some(&format!("Bearer {token}")) => {
            state.lock().unwrap().answer(method, target, &serde_json::from_slice(&body).unwrap_or_default())
        }
        _ => refusal(401, "", "Bad credentials"),
    };
    let (reply, closing) = (reply.to_string(), "connection: close\r\n\r\n");
    write!(stream, "HTTP/1.1 {status} Reply\r\n{headers}content-length: {}\r\n{closing}{reply}", reply.len())
        .unwrap();
}

fn refusal(status: u16, headers: &str, message: &str) -> (u16, String, Value) {
    (status, headers.to_owned(), json!({"message": message}))
}

impl State {
    fn answer(&mut self, method: &str, target: &str, body: &Value) -> (u16, String, Value) {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        match (method, path.strip_prefix(ISSUES).unwrap_or(path)) {
            ("GET", "/api/v3/user") => match self.user {
                Some(login) => (200, String::new(), json!({"login": login})),
                None => refusal(403, "", "Resource not accessible by integration"),
            },
            ("GET", "/7/comments") => {
                self.page(query.split_once("&page=").map_or(1, |(_, it)| it.parse().unwrap()))
            }
            ("POST", "/7/comments") => self.write(None, body),
            ("PATCH", route) if let Some(id) = route.strip_prefix("/comments/") => {
                self.write(id.parse().ok(), body)
            }
            _ => refusal(404, "", "Not Found"),
        }
    }

    fn page(&self, number: usize) -> (u16, String, Value) {
        let comments = self.comments.iter().enumerate().skip((number - 1) * PAGE_SIZE).take(PAGE_SIZE);
        let comments =
            comments.map(|(id, (login, body))| json!({"id": id, "user": {"login": login}, "body": body}));
        let link =
            format!("link: <{ISSUES}/7/comments?per_page={PAGE_SIZE}&page={}>; rel=\"next\"\r\n", number + 1);
        (200, if number * PAGE_SIZE < self.comments.len() { link } else { String::new() }, comments.collect())
    }

    fn write(&mut self, id: Option<usize>, body: &Value) -> (u16, String, Value) {
        self.writes += 1;
        let (text, mishap) = (body["body"].as_str().unwrap().to_owned(), self.mishaps.pop_front());
        if let Some(Mishap::Refused(status, headers)) = mishap {
            return refusal(status, headers, "Not now");
        }
        if text.chars().count() > 65_536 {
            return refusal(422, "", "Body is too long");
        }
        match id {
            Some(id) => self.comments[id].1 = text,
            None => self.comments.push((self.user.unwrap_or(BOT).to_owned(), text)),
        }
        if mishap.is_some() { refusal(502, "", "Bad Gateway") } else { (201, String::new(), json!({})) }
    }
}
