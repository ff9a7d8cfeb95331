//! Reading the divorce set, from made-up files of its shape and from the real one.

use std::{env, fs, path::Path};

use xai_datasets::{Column, Dataset, Error, Result, divorce};

fn read(text: &str) -> Result<Dataset> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    divorce::read(&file)
}

fn headerless(rows: usize) -> String {
    let answers = |row: usize| String::from_iter((0..54).map(|q| format!("{},", (row + q) % 5)));
    (0..rows).map(|row| format!("{}{}\n", answers(row), row % 2)).collect()
}

#[test]
fn both_forms_give_the_same_centred_answers() {
    let plain = read(&headerless(170)).unwrap();
    let header = String::from_iter((1..=54).map(|n| format!("Atr{n},"))) + "Class\n";
    let uci = (header + &headerless(170)).replace(',', ";").replace('\n', "\r\n");
    assert_eq!(read(&uci).unwrap(), plain);
    assert_eq!(plain.table().row(0)[..5], [-2.0, -1.0, 0.0, 1.0, 2.0]);
    assert_eq!(plain.labels()[..2], [0, 1]);
    assert_eq!(plain.classes(), ["married", "divorced"]);
    assert_eq!(plain.table().schema().columns()[53], Column::integer("Atr54"));
    assert_eq!(plain.descriptions().unwrap()[9], "shared goals");
}

#[test]
fn other_data_is_refused() {
    let good = headerless(170);
    for text in [
        headerless(169),
        good.replacen('4', "5", 1),
        good.replacen("0\n", "2\n", 1),
        good.replace('\n', ",0\n"),
    ] {
        assert!(matches!(read(&text), Err(Error::WrongData { .. })), "{:?}", read(&text).err());
    }
    assert!(matches!(divorce::read("no/such/divorce.csv"), Err(Error::Io { .. })));
}

#[test]
#[ignore = "needs divorce.csv in XAI_DATA_DIR"]
fn the_real_divorce_file_is_found_and_read() {
    let directory = env::var_os("XAI_DATA_DIR").expect("XAI_DATA_DIR is set");
    let data = divorce::read(Path::new(&directory).join("divorce.csv")).unwrap();
    assert_eq!(divorce::find().unwrap().as_ref(), Some(&data));
    assert_eq!(data.table().values().dim(), (170, 54));
    assert_eq!(data.labels().iter().sum::<usize>(), 84);
    let thesis_row = 152;
    assert_eq!(data.classes()[data.labels()[thesis_row]], "married");
    assert_eq!(data.table().row(thesis_row)[..2], [-1.0, -2.0]);
}
