//! Files that are damaged, or expand too far.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};
use rand::RngExt;
use xai_core::internal::random::StreamKey;

use crate::*;

fn read_bytes(bytes: &[u8]) -> Result<Batch> {
    Ok(read(from_bytes(bytes)?, &["age", "city", "job", "branch", "day"])?.0)
}

#[test]
fn a_mutated_file_is_refused_or_read_and_a_checksum_keeps_it_true() {
    for (name, is_all_checked) in [
        ("loans.csv.gz", true),
        ("loans.xlsx", true),
        ("loans-pandas.parquet", false),
        ("loans-polars.parquet", false),
        ("loans-groups.parquet", false),
        ("loans-spark/part-0.snappy.parquet", false),
    ] {
        let sound = fs::read(fixture(name)).unwrap();
        let expected = read_bytes(&sound).unwrap();
        let (random, mut refused) = (&mut StreamKey::new(0, name).stream(), 0);
        for trial in 0..200 {
            let (mut bytes, place) = (sound.clone(), random.random_range(0..sound.len()));
            match trial % 4 {
                0 => bytes[place] ^= 1 << random.random_range(0..8),
                1 => bytes[place] = random.random(),
                2 => bytes[place..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                _ => drop(bytes.splice(place..place + 1, [])),
            }
            match read_bytes(&bytes) {
                Ok(batch) => assert!(!is_all_checked || batch == expected, "{name}, {trial}"),
                Err(Error::Read(_)) => refused += 1,
                Err(other) => panic!("{name}, trial {trial}: not a refusal: {other}"),
            }
        }
        assert!(refused > 50, "{name}: {refused}");
        for length in [8, sound.len() / 2, sound.len() - 1] {
            assert!(refusal(read_bytes(&sound[..length])).cause.contains("damaged or cut short"));
        }
    }
}

#[test]
fn a_gzip_file_is_checked_before_any_row_is_given() {
    let mut bytes = fs::read(fixture("loans.csv.gz")).unwrap();
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert!(refusal(from_bytes(bytes)).cause.contains("damaged"));
}

#[test]
fn a_file_that_expands_past_a_limit_is_refused() {
    let mut member = GzEncoder::new(Vec::new(), Compression::default());
    member.write_all(&[b'\n'; 1 << 20]).unwrap();
    let gzip = member.finish().unwrap().repeat(2000);
    assert!(refusal(from_bytes(gzip)).cause.contains("limit of 250 times its size"));

    let error = refusal(read(open("huge-page.parquet"), &["text"]));
    assert!(error.cause.contains("limit of 512 MiB"), "{error}");

    // An entry of a zip archive's directory states its unpacked size 24 bytes from its start.
    let mut workbook = fs::read(fixture("loans.xlsx")).unwrap();
    let size = workbook.windows(4).rposition(|tag| tag == b"PK\x01\x02").unwrap() + 24;
    for (stated, cause) in [(1_u32 << 30, "limit of 250 times"), (1, "damaged")] {
        workbook[size..size + 4].copy_from_slice(&stated.to_le_bytes());
        assert!(refusal(from_bytes(workbook.clone())).cause.contains(cause));
    }
}
