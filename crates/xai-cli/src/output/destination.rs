//! Standard output, or a file that is replaced only by a complete one.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use same_file::Handle;

use crate::failure::require_usage;

pub struct Destination {
    out: BufWriter<Target>,
    /// What errors call it.
    name: String,
}

enum Target {
    Stream(Box<dyn Write>),
    /// `spool` has no name, so a run that is killed leaves nothing behind.
    File {
        spool: File,
        path: PathBuf,
    },
}

impl Destination {
    /// Fails now, and not after the work, if `out` is one of `inputs` or cannot be written.
    pub fn open<'a>(
        out: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let out = out.filter(|&path| path != Path::new("-"));
        let name = out.map_or("to standard output".into(), |path| path.display().to_string());
        let target = match out {
            None => Target::Stream(Box::new(io::stdout())),
            Some(path) => {
                let fault = format!("--out {} is one of the inputs", path.display());
                require_usage(!inputs.into_iter().any(|input| is_same_file(path, input)), fault)?;
                Target::at(path).with_context(|| format!("cannot write {name}"))?
            }
        };
        Ok(Self { out: BufWriter::new(target), name })
    }

    pub fn complete(self) -> Result<()> {
        let target = self.out.into_inner().map_err(io::IntoInnerError::into_error);
        let completed = target.and_then(|target| match target {
            Target::Stream(mut stream) => stream.flush(),
            Target::File { spool, path } => replace(&path, spool),
        });
        Ok(completed.map_err(|error| naming(&self.name, error))?)
    }
}

/// Keeps the error's kind, by which a closed pipe is known.
fn naming(name: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

impl Target {
    fn at(path: &Path) -> Result<Self> {
        let path = match fs::metadata(path) {
            // A device or a pipe is written to. Renaming a file over it would destroy it.
            Ok(found) if !found.is_file() => {
                return Ok(Self::Stream(Box::new(OpenOptions::new().write(true).open(path)?)));
            }
            // /dev/stdout leads to the file that the shell opened, perhaps to append to it.
            Ok(_) if Handle::stdout().ok() == Some(Handle::from_path(path)?) => {
                return Ok(Self::Stream(Box::new(io::stdout())));
            }
            Ok(found) => {
                ensure!(!found.permissions().readonly(), "it is read-only");
                fs::canonicalize(path)?
            }
            Err(_) => std::path::absolute(path)?,
        };
        Ok(Self::File { spool: tempfile::tempfile_in(directory_of(&path))?, path })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::File { spool, .. } => spool,
        }
    }
}

/// Only plain files are opened to be compared, since opening a pipe would wait for its other end.
fn is_same_file(out: &Path, input: &Path) -> bool {
    let plain = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if input == Path::new("-") { Handle::stdin().ok() } else { plain(input) };
    input.is_some() && input == plain(out)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn replace(path: &Path, mut spool: File) -> io::Result<()> {
    // Made as any new file is, where tempfile's own would be private to its owner.
    let create = |path: &Path| File::create_new(path);
    let mut new = tempfile::Builder::new().make_in(directory_of(path), create)?;
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }
    spool.rewind()?;
    io::copy(&mut spool, new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| naming(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| naming(&self.name, error))
    }
}
