//! Fetching a file of known content into a cache.

use std::{
    fmt::Display,
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use ureq::{Agent, Proxy, tls::TlsConfig};

use crate::{Error, Result};

pub(super) struct Remote<'a> {
    pub address: &'a str,
    pub sha256: &'a str,
    pub most_bytes: u64,
    pub timeout: Duration,
    pub proxy: Option<Proxy>,
}

impl Remote<'_> {
    /// The path of a checked copy in `directory`, fetched only if none is there.
    pub fn fetch_into(&self, directory: &Path, name: &str) -> Result<PathBuf> {
        let path = directory.join(name);
        let cached = fs::File::open(&path).and_then(|file| self.read_limited(file));
        if cached.is_ok_and(|bytes| sha256(&bytes) == self.sha256) {
            return Ok(path);
        }
        let bytes = self.request()?;
        let found = sha256(&bytes);
        if found != self.sha256 {
            return Err(self.failure(format!("its SHA-256 is {found}, not {}", self.sha256)));
        }
        write_atomically(directory, &path, &bytes).map_err(|cause| Error::io(&path, cause))?;
        Ok(path)
    }

    pub fn failure(&self, cause: impl Display) -> Error {
        Error::Download { address: self.address.into(), cause: cause.to_string() }
    }

    fn request(&self) -> Result<Vec<u8>> {
        // Deprecated for lacking post-quantum key exchange, which a public, hashed file can spare.
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let agent = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .timeout_global(Some(self.timeout))
            .proxy(self.proxy.clone())
            .build()
            .new_agent();
        let response = agent.get(self.address).call().map_err(|cause| self.failure(cause))?;
        self.read_limited(response.into_body().into_reader()).map_err(|cause| self.failure(cause))
    }

    fn read_limited(&self, source: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if source.take(self.most_bytes + 1).read_to_end(&mut bytes)? as u64 > self.most_bytes {
            return Err(io::Error::other(format!("it is larger than {} bytes", self.most_bytes)));
        }
        Ok(bytes)
    }
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn write_atomically(directory: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        net::TcpListener,
        thread,
    };

    use super::*;

    /// The digest of "abc", from FIPS 180.
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    fn remote(address: &str) -> Remote<'_> {
        let timeout = Duration::from_secs(30);
        Remote { address, sha256: ABC, most_bytes: 10, timeout, proxy: None }
    }

    fn listen(scheme: &str) -> (TcpListener, String) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("{scheme}://{}/file", listener.local_addr().unwrap());
        (listener, address)
    }

    /// The address of a loopback server that answers one request.
    fn serve(status: &str, length: usize, body: &str) -> String {
        let (listener, address) = listen("http");
        let answer = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{body}");
        thread::spawn(move || {
            let (mut socket, _) = listener.accept().unwrap();
            BufReader::new(&socket).lines().find(|line| line.as_ref().unwrap().is_empty());
            socket.write_all(answer.as_bytes()).unwrap();
        });
        address
    }

    #[test]
    fn a_good_file_is_cached_and_not_fetched_again() {
        let home = tempfile::tempdir().unwrap();
        let cache = home.path().join("not/yet/there");
        let path = remote(&serve("200 OK", 3, "abc")).fetch_into(&cache, "file").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"abc");
        assert_eq!(fs::read_dir(&cache).unwrap().count(), 1);
        assert_eq!(remote(&serve("500 No", 0, "")).fetch_into(&cache, "file").unwrap(), path);
    }

    #[test]
    fn a_damaged_copy_is_replaced() {
        let cache = tempfile::tempdir().unwrap();
        fs::write(cache.path().join("file"), "ab").unwrap();
        let path = remote(&serve("200 OK", 3, "abc")).fetch_into(cache.path(), "file").unwrap();
        assert_eq!(fs::read(path).unwrap(), b"abc");
    }

    #[test]
    fn a_bad_answer_is_named_and_leaves_nothing_behind() {
        for (address, cause) in [
            (serve("200 OK", 3, "abd"), "its SHA-256 is"),
            (serve("200 OK", 12, "abcabcabcabc"), "larger than 10 bytes"),
            (serve("200 OK", 9, "abc"), "disconnected"),
            (serve("404 Not Found", 0, ""), "404"),
        ] {
            let cache = tempfile::tempdir().unwrap();
            let error = remote(&address).fetch_into(cache.path(), "file").unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
        }
    }

    #[test]
    fn a_silent_server_times_out() {
        let (_listener, address) = listen("http");
        let impatient = Remote { timeout: Duration::from_millis(50), ..remote(&address) };
        let error = impatient.request().unwrap_err();
        assert!(error.to_string().contains("timeout"), "{error}");
    }

    #[test]
    fn an_https_address_starts_a_tls_handshake() {
        let (listener, address) = listen("https");
        let server = thread::spawn(move || {
            let mut record_start = [0; 2];
            listener.accept().unwrap().0.read_exact(&mut record_start).unwrap();
            record_start
        });
        assert!(matches!(remote(&address).request(), Err(Error::Download { .. })));
        assert_eq!(server.join().unwrap(), [0x16, 0x03]);
    }
}
