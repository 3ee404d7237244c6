//! MCP on standard input and output.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use rmcp::ServiceExt;
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::sync::CancellationToken;

use super::Server;

/// After the end of input, how long calls that are in progress have to answer.
const LAST_REPLIES: Duration = Duration::from_millis(100);

/// Serves one client until its input ends.
pub async fn serve(server: Server) -> io::Result<()> {
    let ended = CancellationToken::new();
    let input = Watched { input: tokio::io::stdin(), ended: ended.clone() };
    let session = async {
        // A client that leaves without a handshake has done nothing wrong.
        match server.serve((input, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(_) if ended.is_cancelled() => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    // rmcp would wait seconds for calls to end, and keys must not stay down meanwhile.
    tokio::select! {
        outcome = session => outcome,
        () = async { ended.cancelled().await; tokio::time::sleep(LAST_REPLIES).await } => Ok(()),
    }
}

/// Input that says when it has ended.
struct Watched<R> {
    input: R,
    ended: CancellationToken,
}

impl<R: AsyncRead + Unpin> AsyncRead for Watched<R> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let outcome = ready!(Pin::new(&mut self.input).poll_read(context, buffer));
        if room > 0 && buffer.remaining() == room {
            self.ended.cancel();
        }
        Poll::Ready(outcome)
    }
}
