//! Divorce Predictors: 170 people's answers to 54 questions about their marriage.
//!
//! Collected by Yöntem, Adem, İlhan and Kılıçarslan (2019), and published as no. 539 of the UCI
//! Machine Learning Repository. The data is not part of this crate: [`read`] or [`find`] your own
//! copy, or fetch one with `download`, which the feature of that name adds.
//!
//! - The columns `Atr1` to `Atr54` hold the file's answers minus 2, so from −2 to 2. High values go
//!   with divorce on nearly every question, the positively worded too: they do not mean agreement.
//! - Class 0 is `married` (86 rows) and class 1 is `divorced` (84 rows), as the study's 84 divorced
//!   participants show. Skluzáček (2020) names them the other way round.
//! - The columns' descriptions are short model-written labels, not the questionnaire's wording.

#[cfg(feature = "download")]
mod fetch;
mod parse;

use std::{env, path::PathBuf};

pub use parse::read;

use crate::{Dataset, Error, Result};

const FILE_NAME: &str = "divorce.csv";

/// Reads `divorce.csv` from the directory that `XAI_DATA_DIR` names, or else from the download
/// cache. `None` if it is in neither. It never uses the network.
///
/// The cache is `XAI_CACHE_DIR`, or else `xai` in the user's cache directory.
///
/// # Errors
/// As [`read`], if a file is there but cannot be used.
pub fn find() -> Result<Option<Dataset>> {
    find_in([directory_from("XAI_DATA_DIR"), cache_directory()].into_iter().flatten())
}

/// Fetches a plain copy of the data from GitHub into the cache that [`find`] looks in, and reads
/// it. The copy is checked by SHA-256, and a good one in the cache is not fetched again.
///
/// # Errors
/// If the request fails, the answer is not the expected file, or the cache cannot be written.
#[cfg(feature = "download")]
pub fn download() -> Result<Dataset> {
    let remote = fetch::Remote {
        address: "https://raw.githubusercontent.com/semnan-university-ai/Divorce-Predictors/\
                  49fe8b3b216987755088362c69f3d27abb0ecc12/divorce.csv",
        sha256: "50f8297ba95399105e8e3d5709c48d3c9fce4146259c8e03d9dd19c7d6163aa7",
        most_bytes: 1 << 20,
        timeout: std::time::Duration::from_secs(60),
        proxy: ureq::Proxy::try_from_env(),
    };
    let cache = cache_directory()
        .ok_or_else(|| remote.failure("there is no cache directory; set XAI_CACHE_DIR"))?;
    read(remote.fetch_into(&cache, FILE_NAME)?)
}

fn find_in(directories: impl IntoIterator<Item = PathBuf>) -> Result<Option<Dataset>> {
    for path in directories.into_iter().map(|directory| directory.join(FILE_NAME)) {
        if path.try_exists().map_err(|cause| Error::io(&path, cause))? {
            return read(path).map(Some);
        }
    }
    Ok(None)
}

fn cache_directory() -> Option<PathBuf> {
    directory_from("XAI_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("xai")))
}

fn directory_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_first_directory_with_the_file_wins_even_if_the_file_is_bad() {
        let [empty, bad, good] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        fs::write(bad.path().join(FILE_NAME), "1,2\n").unwrap();
        fs::write(good.path().join(FILE_NAME), ("3,".repeat(54) + "1\n").repeat(170)).unwrap();
        let search =
            |places: &[&tempfile::TempDir]| find_in(places.iter().map(|d| d.path().into()));

        assert_eq!(search(&[&empty]).unwrap(), None);
        assert_eq!(search(&[&empty, &good, &bad]).unwrap().unwrap().labels(), [1; 170]);
        assert!(search(&[&bad, &good]).is_err());
    }
}
