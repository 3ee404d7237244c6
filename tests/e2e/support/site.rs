//! A web site on loopback, whose pages report back what they received.

use std::{collections::HashMap, net::TcpListener, sync::Arc};

use axum::{
    Router,
    extract::Request,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::post,
};
use parking_lot::Mutex;
use tokio::runtime::Runtime;

use super::eventually;

type Files = HashMap<String, (&'static str, Vec<u8>)>;

pub struct Site {
    port: u16,
    files: Arc<Mutex<Files>>,
    log: Arc<Mutex<Vec<String>>>,
    _runtime: Runtime,
}

impl Site {
    pub fn start() -> Site {
        Site::with_routes(Router::new())
    }

    /// A site with handlers of the test's own besides.
    pub fn with_routes(routes: Router) -> Site {
        let (files, log) = (Arc::<Mutex<Files>>::default(), Arc::<Mutex<Vec<String>>>::default());
        let (served, written) = (files.clone(), log.clone());
        let routes = routes
            .route("/log", post(async move |lines: String| written.lock().extend(lines.lines().map(String::from))))
            .fallback(async move |request: Request| match served.lock().get(request.uri().path()).cloned() {
                Some((content_type, body)) => ([(header::CONTENT_TYPE, content_type)], body).into_response(),
                None => (StatusCode::NOT_FOUND, "not found").into_response(),
            });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        listener.set_nonblocking(true).unwrap();
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), routes).await });
        let site = Site { port, files, log, _runtime: runtime };
        site.script("/log.js", include_str!("../../pages/log.js"));
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same path on another site, which the browser gives a process of its own.
    pub fn cross_site_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// Serves a file, and returns its URL.
    pub fn file(&self, path: &str, content_type: &'static str, body: impl Into<Vec<u8>>) -> String {
        self.files.lock().insert(path.into(), (content_type, body.into()));
        self.url(path)
    }

    pub fn script(&self, path: &str, source: impl Into<Vec<u8>>) -> String {
        self.file(path, "text/javascript", source)
    }

    /// Serves a page that can call the functions of `log.js`, and returns its URL.
    pub fn page(&self, path: &str, html: &str) -> String {
        self.file(path, "text/html; charset=utf-8", format!("<!doctype html><script src=/log.js></script>{html}"))
    }

    /// The lines reported so far.
    pub fn lines(&self) -> Vec<String> {
        self.log.lock().clone()
    }

    /// The lines reported so far, joined by spaces.
    pub fn log(&self) -> String {
        self.lines().join(" ")
    }

    pub fn clear_log(&self) {
        self.log.lock().clear();
    }

    /// Waits until the log is no longer on its way to `expected`, and asserts that it is that.
    #[track_caller]
    pub fn expect_log(&self, expected: &str) {
        let start = std::time::Instant::now();
        let on_its_way =
            |log: &String| log != expected && expected.starts_with(log) && start.elapsed() < super::PATIENCE / 2;
        assert_eq!(eventually("the log", || Some(self.log()).filter(|log| !on_its_way(log))), expected);
    }

    /// Waits for one line.
    #[track_caller]
    pub fn expect_line(&self, line: &str) {
        eventually(&format!("{line:?} in the log"), || self.lines().iter().any(|it| it == line).then_some(()));
    }
}
