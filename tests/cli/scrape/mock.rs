//! A loopback server that logs what it is asked, and can misbehave on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use url::Url;

#[derive(Clone, Debug)]
pub struct Request {
    pub url: Url,
    pub agent: String,
    pub at: Instant,
}

impl Request {
    pub fn get(&self, name: &str) -> Option<String> {
        let mut pairs = self.url.query_pairs();
        pairs.find_map(|(key, value)| (key == name).then(|| value.into_owned()))
    }

    pub fn has(&self, part: &str) -> bool {
        self.url.as_str().contains(part)
    }
}

#[derive(Clone)]
pub enum Response {
    Bytes(Vec<u8>),
    /// Says nothing until the client gives up.
    Hang,
}

impl Response {
    pub fn new(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Self {
        let body = body.as_ref();
        let headers: String = headers.iter().flat_map(|line| [line, "\r\n"]).collect();
        let length = body.len();
        let head = format!(
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
        );
        Self::Bytes([head.as_bytes(), body].concat())
    }

    pub fn json(status: u16, body: serde_json::Value) -> Self {
        Self::new(status, &[JSON], body.to_string())
    }

    pub fn html(body: impl AsRef<str>) -> Self {
        let page = format!("<html><body>{}</body></html>", body.as_ref());
        Self::new(200, &[HTML], page)
    }

    pub fn redirect(to: &str) -> Self {
        Self::new(302, &[&format!("Location: {to}")], "")
    }

    pub fn raw(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

pub const JSON: &str = "Content-Type: application/json";
pub const HTML: &str = "Content-Type: text/html; charset=utf-8";

type Handler = Box<dyn Fn(&Request) -> Response + Send>;

struct State {
    handler: Handler,
    /// A part of an address, what to answer there, and how many more times.
    faults: Vec<(String, Response, usize)>,
    log: Vec<Request>,
}

pub struct Mock {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn new(handler: impl Fn(&Request) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            handler: Box::new(handler),
            faults: Vec::new(),
            log: Vec::new(),
        }));
        let (base, shared) = (address.clone(), state.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (base, state) = (base.clone(), shared.clone());
                std::thread::spawn(move || serve(stream, &base, &state));
            }
        });
        Self { address, state }
    }

    /// Answers so, once, at an address that holds `part`.
    pub fn once(&self, part: &str, response: Response) {
        let faults = &mut self.state.lock().unwrap().faults;
        faults.push((part.into(), response, 1));
    }

    /// Answers so until it is mended.
    pub fn always(&self, part: &str, response: Response) {
        let faults = &mut self.state.lock().unwrap().faults;
        faults.push((part.into(), response, usize::MAX));
    }

    pub fn mend(&self) {
        self.state.lock().unwrap().faults.clear();
    }

    /// The requests since the log was last taken.
    pub fn take_log(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().log)
    }

    pub fn requests(&self) -> usize {
        self.state.lock().unwrap().log.len()
    }
}

fn serve(mut stream: TcpStream, base: &str, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let agent = head.iter().find_map(|it| it.strip_prefix("user-agent: "));
    let path = head.first()?.split(' ').nth(1)?;
    let request = Request {
        url: format!("{base}{path}").parse().ok()?,
        agent: agent.unwrap_or_default().into(),
        at: Instant::now(),
    };
    let response = {
        let state = &mut *state.lock().unwrap();
        state.log.push(request.clone());
        let mut faults = state.faults.iter_mut();
        match faults.find(|(part, _, left)| *left > 0 && request.has(part)) {
            Some((_, response, left)) => {
                *left -= 1;
                response.clone()
            }
            None => (state.handler)(&request),
        }
    };
    match response {
        Response::Bytes(bytes) => stream.write_all(&bytes).ok(),
        Response::Hang => stream.read(&mut [0]).ok().map(drop),
    }
}
