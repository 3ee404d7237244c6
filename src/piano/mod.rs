//! The built-in piano, served on loopback from inside the binary.

use std::{io, net::Ipv4Addr};

use axum::{Router, routing::get};
use tokio::net::TcpListener;

const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("style.css")),
    ("/piano.js", "text/javascript; charset=utf-8", include_str!("piano.js")),
    ("/synth.js", "text/javascript; charset=utf-8", include_str!("synth.js")),
];

/// Serves the piano for the rest of the process's life, and returns its URL.
pub async fn serve() -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/", listener.local_addr()?);
    let router = FILES.into_iter().fold(Router::new(), |router, (path, content_type, body)| {
        let headers = [
            ("content-type", content_type),
            ("content-security-policy", "default-src 'self'"),
            // Isolation sharpens the page's clock from 0.1 ms to 5 us.
            ("cross-origin-opener-policy", "same-origin"),
            ("cross-origin-embedder-policy", "require-corp"),
        ];
        router.route(path, get(move || async move { (headers, body) }))
    });
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(url)
}
