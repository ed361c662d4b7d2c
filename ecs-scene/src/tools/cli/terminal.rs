//! All output, and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::diagnostic::{Diagnostic, counted, errors_first};

/// How many problems of a file get a window of its source, and how many get at least a line.
const IN_FULL: usize = 20;
const LISTED: usize = 500;

#[derive(Default)]
pub(super) struct Terminal {
    /// Standard output is kept for JSON, so text goes to standard error.
    reserved: bool,
    out_closed: bool,
    err_closed: bool,
    status: u8,
}

impl Terminal {
    pub fn reserve_stdout(&mut self) {
        self.reserved = true;
    }

    /// Whether the reader of `text` has gone away.
    pub fn is_closed(&self) -> bool {
        if self.reserved {
            self.err_closed
        } else {
            self.out_closed
        }
    }

    /// Prints lines for people. They may quote a file, so control characters are escaped.
    pub fn text(&mut self, text: &str) {
        let mut shown = String::with_capacity(text.len());
        for c in text.chars() {
            if c.is_control() && c != '\n' && c != '\t' {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        if self.reserved {
            self.stderr(shown)
        } else {
            self.stdout(&shown)
        }
    }

    /// Prints a document for programs, byte for byte, and ends its last line.
    pub fn json(&mut self, json: &str) {
        self.stdout(json.strip_suffix('\n').unwrap_or(json));
    }

    /// Prints a failure that belongs to no file.
    pub fn refuse(&mut self, status: u8, message: impl Display) {
        self.stderr(format_args!("error: {message}"));
        self.status = status;
    }

    pub fn fail(&mut self) {
        self.status = 1;
    }

    /// Prints errors, then warnings: the first ones with their source, the rest on a line each.
    pub fn problems(&mut self, problems: &[Diagnostic]) {
        self.list(problems, IN_FULL);
    }

    /// Prints problems on a line each.
    pub fn problems_briefly(&mut self, problems: &[Diagnostic]) {
        self.list(problems, 0);
    }

    pub fn finish(self) -> ExitCode {
        ExitCode::from(self.status)
    }

    fn list(&mut self, problems: &[Diagnostic], in_full: usize) {
        for (nth, problem) in errors_first(problems).take(LISTED).enumerate() {
            if nth < in_full {
                self.stderr(format_args!("{}\n", problem.colored()));
            } else {
                self.stderr(format_args!("{problem:#}"));
            }
        }
        if problems.len() > LISTED {
            let rest = counted(problems.len() - LISTED, "more problem", "more problems");
            self.stderr(format_args!(
                "... and {rest}; `check --json` lists them all"
            ));
        }
    }

    fn stdout(&mut self, text: &str) {
        if self.out_closed {
            return;
        }
        let mut stdout = io::stdout().lock();
        if let Err(error) = writeln!(stdout, "{text}").and_then(|()| stdout.flush()) {
            self.out_closed = true;
            // A reader such as `head` has what it wanted. A full disk is another matter.
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.refuse(1, format_args!("cannot write to standard output: {error}"));
            }
        }
    }

    /// anstream drops the colours unless they reach a terminal that wants them.
    fn stderr(&mut self, text: impl Display) {
        self.err_closed |= anstream::stderr()
            .write_all(format!("{text}\n").as_bytes())
            .is_err();
    }
}
