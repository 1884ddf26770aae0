//! Keeps the pool's threads looking for work while a network trains.
//!
//! A step hands out work some thirty times, and a thread that has dozed off in between takes about
//! as long to wake as its share takes to do.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// A thread stops looking after so long without work. It may have started inside a job that others
/// wait for, so it must never wait for them.
const PATIENCE: Duration = Duration::from_millis(2);

thread_local! {
    static IS_LOOKING: Cell<bool> = const { Cell::new(false) };
}

/// The other threads stay awake while work keeps coming, but yield their cores to any program.
pub fn keep_pool_awake() {
    let own = rayon::current_thread_index();
    rayon::spawn_broadcast(move |thread| {
        if Some(thread.index()) == own || IS_LOOKING.replace(true) {
            return;
        }
        let mut worked = Instant::now();
        while worked.elapsed() < PATIENCE {
            match rayon::yield_now() {
                Some(rayon::Yield::Executed) => worked = Instant::now(),
                _ => std::thread::yield_now(),
            }
        }
        IS_LOOKING.set(false);
    });
}
