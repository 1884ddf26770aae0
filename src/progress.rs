//! Progress on standard error: a bar on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Tells the user something. Unlike `eprintln!`, it does not panic on a closed pipe.
pub fn say(message: impl std::fmt::Display) {
    let clear_bar = if std::io::stderr().is_terminal() {
        "\r\x1b[2K"
    } else {
        ""
    };
    let _ = writeln!(
        std::io::stderr(),
        "{clear_bar}{}",
        crate::table::printable(&message.to_string())
    );
}

/// Tells the user of something that may need their attention.
pub fn warn(message: impl std::fmt::Display) {
    say(format_args!("warning: {message}"));
}

/// A count of work done, shown until it is dropped.
pub struct Progress {
    bar: ProgressBar,
    last_logged: Mutex<Instant>,
}

impl Progress {
    pub fn new(label: impl Into<String>, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{prefix} [{bar:24}] {percent}%, {eta} left {wide_msg}",
            None => "{prefix} {human_pos} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr())
            .with_style(style.progress_chars("=> "))
            .with_prefix(label.into());
        let last_logged = Mutex::new(Instant::now());
        Self { bar, last_logged }
    }

    pub fn advance(&self, done: u64) {
        self.bar.inc(done);
        if self.bar.is_hidden()
            && let Ok(mut last) = self.last_logged.try_lock()
            && last.elapsed() >= LOG_INTERVAL
        {
            *last = Instant::now();
            let of_total = self.bar.length().map_or_default(|total| {
                format!(
                    " of {}, {} s left",
                    HumanCount(total),
                    self.bar.eta().as_secs()
                )
            });
            let done = HumanCount(self.bar.position());
            say(format_args!(
                "{} {done}{of_total} {}",
                self.bar.prefix(),
                self.bar.message()
            ));
        }
    }

    /// Sets the words shown after the count, such as a rate.
    pub fn detail(&self, message: impl Into<String>) {
        self.bar.set_message(message.into());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
