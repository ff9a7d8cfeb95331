//! A filter in front of the csv crate, which by design accepts any bytes: it would let an open
//! quote swallow the rest of the file, and take `, "a,b"` for two fields.

use std::{
    collections::{BTreeSet, VecDeque},
    io::{self, Read},
};

use super::{CsvOption, ReadError, limits};

const BYTE_ORDER_MARK_AND_QUOTE: u32 = u32::from_be_bytes(*b"\xef\xbb\xbf\"");

#[derive(Clone, Copy, PartialEq)]
enum State {
    BetweenRecords,
    SkippedLine,
    FieldStart,
    Bare,
    Quoted,
    /// After a quote within quotes, which ends the field unless another follows.
    QuoteSeen,
    /// In the padding after a closing quote.
    Closed,
}

/// The lines that a record is on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lines {
    pub first: u64,
    pub last: u64,
}

/// Drops skipped lines and the padding around quotes, refuses broken quoting and huge records,
/// and counts lines as an editor does. A refusal is an [`io::Error`] around a [`ReadError`].
pub struct Framing<R> {
    source: R,
    separator: u8,
    first_line: u64,
    skip_lines: BTreeSet<u64>,
    state: State,
    line: u64,
    /// The last four bytes, the latest lowest.
    recent: u32,
    record_line: u64,
    record_bytes: usize,
    finished: VecDeque<Lines>,
    fault: Option<ReadError>,
    /// The padding that opens the present field. It is passed on unless a quote follows it.
    padding: Vec<u8>,
    /// What has been let through, and not yet read.
    passed: VecDeque<u8>,
}

impl<R> Framing<R> {
    pub fn new(source: R, separator: u8, first_line: u64, skip_lines: BTreeSet<u64>) -> Self {
        Self {
            source,
            separator,
            first_line,
            skip_lines,
            state: State::BetweenRecords,
            line: 1,
            recent: 0,
            record_line: 1,
            record_bytes: 0,
            finished: VecDeque::new(),
            fault: None,
            padding: Vec::new(),
            passed: VecDeque::new(),
        }
    }

    pub fn source(&self) -> &R {
        &self.source
    }

    /// The lines of the oldest record that has been passed on and not yet asked about.
    pub fn take_lines(&mut self) -> Lines {
        let unfinished = Lines { first: self.record_line, last: self.line };
        self.finished.pop_front().unwrap_or(unfinished)
    }

    fn take_in(&mut self, mut bytes: &[u8]) -> Result<(), &'static str> {
        loop {
            let (run, rest) = bytes.split_at(self.plain_run(bytes));
            if let Some(&last) = run.last() {
                if self.state == State::BetweenRecords {
                    (self.state, self.record_line, self.record_bytes) = (State::Bare, self.line, 0);
                }
                (self.recent, self.record_bytes) = (last.into(), self.record_bytes + run.len());
                self.passed.extend(run);
            }
            let Some((&byte, rest)) = rest.split_first() else { return Ok(()) };
            self.step(byte)?;
            bytes = rest;
        }
    }

    /// How many of the first `bytes` would be passed on as they are: a whole line that has no quote,
    /// or the text within quotes.
    fn plain_run(&self, bytes: &[u8]) -> usize {
        let is_padding = |byte: &u8| matches!(byte, b' ' | b'\t') && *byte != self.separator;
        match self.state {
            State::Quoted => {
                before_quote_or_line_end(bytes).min(limits::RECORD_BYTES - self.record_bytes)
            }
            State::BetweenRecords
                if self.padding.is_empty()
                    && bytes.first().is_some_and(|first| !is_padding(first))
                    && self.line >= self.first_line
                    && !self.skip_lines.contains(&self.line) =>
            {
                let (line, rest) = bytes.split_at(before_quote_or_line_end(bytes));
                // Padding that is longer than any level is cut short, which is left to the steps.
                let is_short = line.len() <= limits::LEVEL_BYTES
                    || (line.len() <= limits::RECORD_BYTES && !line.iter().any(is_padding));
                if is_short && matches!(rest.first(), Some(b'\n' | b'\r')) { line.len() } else { 0 }
            }
            _ => 0,
        }
    }

    /// Passes `byte` on, holds it back or drops it, or else says why the record is refused.
    fn step(&mut self, byte: u8) -> Result<(), &'static str> {
        use State::*;
        let ends_line = matches!(byte, b'\n' | b'\r');
        let ends_crlf = byte == b'\n' && self.recent as u8 == b'\r';
        self.recent = self.recent << 8 | u32::from(byte);
        let is_padding = matches!(byte, b' ' | b'\t') && byte != self.separator;
        if self.state == BetweenRecords && !ends_line && !is_padding {
            let skipped = self.line < self.first_line || self.skip_lines.contains(&self.line);
            self.state = if skipped { SkippedLine } else { FieldStart };
            (self.record_line, self.record_bytes) = (self.line, 0);
        }
        self.record_bytes += usize::from(self.state != BetweenRecords && !ends_line);
        self.record_bytes += usize::from(self.state == Quoted && ends_line);
        if self.record_bytes > limits::RECORD_BYTES {
            return Err("the record is longer than the limit of 1 MiB; is a quote left open?");
        }

        let passes;
        (self.state, passes) = match self.state {
            BetweenRecords => (BetweenRecords, false),
            SkippedLine => (if ends_line { BetweenRecords } else { SkippedLine }, false),
            Quoted => (if byte == b'"' { QuoteSeen } else { Quoted }, true),
            _ if ends_line => {
                self.finished.push_back(Lines { first: self.record_line, last: self.line });
                (BetweenRecords, true)
            }
            _ if byte == self.separator => (FieldStart, true),
            FieldStart | QuoteSeen if byte == b'"' => (Quoted, true),
            FieldStart if is_padding => (FieldStart, false),
            // The quote would become part of the cell, except in the first row that csv is given.
            Bare if self.recent == BYTE_ORDER_MARK_AND_QUOTE => {
                return Err("a byte-order mark stands before a quote; were two files joined?");
            }
            FieldStart | Bare => (Bare, true),
            QuoteSeen | Closed if is_padding => (Closed, false),
            QuoteSeen | Closed => {
                return Err("text follows a closing quote; a quote is left open, or one inside \
                            a quoted cell is not doubled");
            }
        };
        self.line += u64::from(ends_line && !ends_crlf);
        if is_padding && matches!(self.state, BetweenRecords | FieldStart) {
            self.padding.extend((self.padding.len() < limits::LEVEL_BYTES).then_some(byte));
        } else if !self.padding.is_empty() {
            if passes && self.state != Quoted {
                self.passed.extend(&self.padding);
            }
            self.padding.clear();
        }
        if passes {
            self.passed.push_back(byte);
        }
        Ok(())
    }

    fn refuse(&mut self, cause: &str) {
        let options = &[CsvOption::Separator, CsvOption::SkipLines];
        self.fault = Some(ReadError::new(cause, options).on_line(self.record_line));
    }
}

fn before_quote_or_line_end(bytes: &[u8]) -> usize {
    let stops = |byte: u8| (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    // A block is tested without a branch for each byte, and so in one vector.
    let is_plain = |block: &&[u8; 16]| !block.iter().fold(false, |any, &byte| any | stops(byte));
    let start = 16 * bytes.as_chunks().0.iter().take_while(is_plain).count();
    start + bytes[start..].iter().take_while(|&&byte| !stops(byte)).count()
}

impl<R: Read> Read for Framing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.passed.is_empty() {
            // Raised only once the records before it have been passed on.
            if let Some(fault) = &self.fault {
                return Err(io::Error::other(fault.clone()));
            }
            let filled = match self.source.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                outcome => outcome?,
            };
            match filled {
                0 if self.state == State::Quoted => self.refuse("a quote is never closed"),
                0 => break,
                _ => {}
            }
            if let Err(cause) = self.take_in(&buffer[..filled]) {
                self.refuse(cause);
            }
        }
        self.passed.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::internal::random::StreamKey;

    use super::*;

    #[test]
    fn runs_of_plain_bytes_are_framed_as_they_are_one_by_one() {
        let (long, padding) =
            ("x".repeat(limits::LEVEL_BYTES), " ".repeat(limits::LEVEL_BYTES + 1));
        let common = ["a", "12.5", "some longer text", ",", ",", "\t", " ", "\n", "\n", "\r\n"];
        let rare = ["\"", "\"\"", "\r", ",\"q,\nq\",", "\u{feff}", &long, &padding];
        for seed in 0..3000 {
            let mut random = StreamKey::new(seed, "framing").stream();
            let mut piece = |_| match random.random_bool(0.08) {
                true => rare[random.random_range(0..rare.len())],
                false => common[random.random_range(0..common.len())],
            };
            let text: String = (0..60).map(&mut piece).collect();
            let separator = if seed % 3 == 0 { b'\t' } else { b',' };
            let [mut fast, mut slow] =
                [(); 2].map(|()| Framing::new((), separator, 1 + seed % 2, BTreeSet::from([4])));
            let mut blocks = text.as_bytes().chunks(random.random_range(1..3000));
            let outcome = blocks.try_for_each(|block| fast.take_in(block));
            assert_eq!(outcome, text.bytes().try_for_each(|byte| slow.step(byte)), "{text:?}");
            let facts = |own: &Framing<()>| {
                format!(
                    "{:?}",
                    (&own.passed, &own.finished, own.line, own.record_line, own.record_bytes)
                )
            };
            assert_eq!(facts(&fast), facts(&slow), "{text:?}");
        }
    }
}
