//! Work that the server's thread hands to the game's.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ecs_core::World;
use tokio::sync::{mpsc, oneshot};

use super::refusal::{Refusal, Result};
use super::session::Session;

/// Once a poll has taken this long, the other jobs wait for the next.
const BUDGET: Duration = Duration::from_micros(200);

/// Does a slice of its work, and returns whether that was the last.
type Job = Box<dyn FnMut(&mut Session, &mut World) -> bool + Send>;

pub(super) fn channel() -> (Game, Jobs) {
    let (sender, arrivals) = mpsc::channel(64);
    let waiting = VecDeque::new();
    (Game(sender), Jobs { arrivals, waiting })
}

/// The server's end.
pub(super) struct Game(mpsc::Sender<Job>);

impl Game {
    /// Calls `work` in one poll after another, until it has a result or this future is dropped.
    pub async fn run_sliced<T: Send + 'static>(
        &self,
        mut work: impl FnMut(&mut Session, &mut World) -> Option<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let mut reply = Some(reply);
        let job: Job = Box::new(move |session, world| {
            if reply.as_ref().is_none_or(oneshot::Sender::is_closed) {
                return true;
            }
            let result = work(session, world);
            let finished = result.and_then(|result| Some(reply.take()?.send(result)));
            finished.is_some()
        });
        // A job that cannot be sent is dropped, which ends the wait too.
        let _ = self.0.send(job).await;
        (answer.await).map_err(|_| Refusal("the game panicked, or has stopped".into()))
    }

    /// Calls `work` in a coming poll, unless this future is dropped before.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Session, &mut World) -> T + Send + 'static,
    ) -> Result<T> {
        let mut work = Some(work);
        let once = move |session: &mut _, world: &mut _| Some(work.take()?(session, world));
        self.run_sliced(once).await
    }
}

/// The game's end.
pub(super) struct Jobs {
    arrivals: mpsc::Receiver<Job>,
    waiting: VecDeque<Job>,
}

impl Jobs {
    /// Gives the jobs a turn each, as far as the budget goes.
    pub fn run(&mut self, session: &mut Session, world: &mut World) {
        while let Ok(job) = self.arrivals.try_recv() {
            self.waiting.push_back(job);
        }
        if self.waiting.is_empty() {
            return;
        }
        let start = Instant::now();
        session.attach(world);
        for _ in 0..self.waiting.len() {
            if let Some(mut job) = self.waiting.pop_front()
                && !job(session, world)
            {
                self.waiting.push_back(job);
            }
            if start.elapsed() > BUDGET {
                break;
            }
        }
    }
}
