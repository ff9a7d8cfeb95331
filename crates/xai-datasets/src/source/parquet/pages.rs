//! A column's pages, with their sizes checked before memory is set aside for them.
//!
//! The parquet crate believes the sizes that a file states. A failed allocation aborts the program,
//! and cannot be caught as a panic can.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use parquet::{
    column::page::{Page, PageMetadata, PageReader},
    errors::{ParquetError, Result},
    file::{
        metadata::ColumnChunkMetaData,
        reader::{ChunkReader, Length},
        serialized_reader::SerializedPageReader,
    },
};

use crate::ReadError;

/// The most that the largest pages of the columns being read may hold together, once unpacked.
const MOST_PAGE_BYTES: u64 = 512 << 20;

/// The sum, over the columns of a row group, of the largest page that each has come to.
#[derive(Clone, Default)]
pub struct PageMemory(Arc<AtomicU64>);

pub fn open(
    file: &Arc<File>,
    chunk: &ColumnChunkMetaData,
    memory: &PageMemory,
) -> Result<Box<dyn PageReader>> {
    let file = WatchedFile { file: file.clone(), memory: memory.clone(), largest_page: 0.into() };
    let pages =
        SerializedPageReader::new(Arc::new(file), chunk, chunk.num_values() as usize, None)?;
    Ok(Box::new(CheckedPages(pages)))
}

/// The file as one column reads it. The parquet crate asks for a reader at each page's header.
struct WatchedFile {
    file: Arc<File>,
    memory: PageMemory,
    largest_page: AtomicU64,
}

impl Length for WatchedFile {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for WatchedFile {
    type T = BufReader<File>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = self.file.get_read(start)?;
        let size = unpacked_size(header.fill_buf()?).unwrap_or(0);
        let growth = size.saturating_sub(self.largest_page.fetch_max(size, Relaxed));
        if self.memory.0.fetch_add(growth, Relaxed) + growth > MOST_PAGE_BYTES {
            let cause = format!(
                "its pages expand past the limit of {} MiB; unless it is damaged, write it with \
                 smaller pages",
                MOST_PAGE_BYTES >> 20
            );
            return Err(ParquetError::External(Box::new(ReadError::new(cause, &[]))));
        }
        Ok(header)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.file.get_bytes(start, length)
    }
}

/// The size that a page's `header` states. In Thrift's compact encoding the header starts with two
/// 32-bit fields, the page's type and this size, each behind the tag 0x15. A number is doubled, and
/// written seven bits to a byte from the lowest, with the top bit set on all bytes but the last.
fn unpacked_size(header: &[u8]) -> Option<u64> {
    let [0x15, _, 0x15, size @ ..] = header else { return None };
    let last = size.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    Some(size[..=last].iter().rev().fold(0, |high, byte| high << 7 | u64::from(byte & 0x7f)) / 2)
}

struct CheckedPages(SerializedPageReader<WatchedFile>);

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, .. })
                if num_values as usize > buf.len() =>
            {
                Err(ParquetError::General("a dictionary has more values than bytes".into()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
