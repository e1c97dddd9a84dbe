//! A loopback HTTP server on a thread of its own, so that it works under any runtime.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;
use std::{io, thread};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, rt, web};
use tokio::sync::oneshot;

use super::Request;

const LARGEST_REQUEST: usize = 64 * 1024 * 1024;

pub struct Server {
    address: SocketAddr,
    _stop_on_drop: oneshot::Sender<()>,
}

impl Server {
    /// Port 0 takes any free one.
    pub fn start<Answer, Answering>(port: u16, answer: Answer) -> io::Result<Self>
    where
        Answer: Fn(Request) -> Answering + Clone + Send + 'static,
        Answering: Future<Output = HttpResponse> + 'static,
    {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        let (stop, stopped) = oneshot::channel::<()>();
        let app = move || {
            let answer = answer.clone();
            let handler = move |head: HttpRequest, body: web::Bytes| answer(Request::read(&head, &body));
            App::new().app_data(web::PayloadConfig::new(LARGEST_REQUEST)).default_service(web::to(handler))
        };
        thread::spawn(move || {
            rt::System::new().block_on(async move {
                // No timeouts: on a busy machine they would close connections that are about to be used.
                let server = HttpServer::new(app)
                    .workers(1)
                    .disable_signals()
                    .keep_alive(Duration::ZERO)
                    .client_request_timeout(Duration::ZERO)
                    .listen(listener)
                    .expect("the listener is already bound")
                    .run();
                let handle = server.handle();
                rt::spawn(server);
                let _ = stopped.await;
                handle.stop(false).await;
            });
        });
        Ok(Self { address, _stop_on_drop: stop })
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }
}
