//! A folder to run `xai` in, with a model whose library's answers are known.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder {
    directory: TempDir,
    pub expected: Value,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self { directory: TempDir::new().unwrap(), expected: Value::Null }
    }

    /// Holds a fixture's model as `model`, and its rows as `data.csv`.
    pub fn of(fixture: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../xai-models/tests/fixtures")
            .join(fixture);
        let expected =
            serde_json::from_slice(&fs::read(source.join("expected.json")).unwrap()).unwrap();
        let folder = Self { expected, ..Self::empty() };
        let model = ["model.json", "model.txt", "model.onnx"].map(|name| source.join(name));
        fs::copy(model.iter().find(|path| path.exists()).unwrap(), folder.path("model")).unwrap();
        folder.write("data.csv", as_csv(&folder.expected));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `name` as `data.csv` with each line changed. The header's index is 0.
    pub fn derive(&self, name: &str, change: impl Fn(usize, &str) -> String) {
        let data = self.read("data.csv");
        self.write(
            name,
            String::from_iter(data.lines().enumerate().map(|(i, line)| change(i, line) + "\n")),
        );
    }

    /// Arguments are split at spaces, and `~` stands for a space within one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xai"));
        command.args(arguments.split_whitespace().map(|argument| argument.replace('~', " ")));
        command.current_dir(&self.directory).env("ORT_DISABLE_TELEMETRY", "1");
        command
    }

    pub fn xai(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs `xai` with the file `input` sent down a pipe, in which it cannot seek.
    pub fn piped(&self, input: &str, arguments: &str) -> Outcome {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let bytes = fs::read(self.path(input)).unwrap();
        std::thread::spawn(move || writer.write_all(&bytes));
        Outcome::of(self.command(arguments).stdin(Stdio::from(reader)))
    }

    pub fn explain(&self, flags: &str) -> Outcome {
        self.xai(&format!("explain --model model --data data.csv {flags}"))
    }

    #[track_caller]
    pub fn records(&self, flags: &str) -> Vec<Value> {
        self.explain(&format!("--format jsonl {flags}")).lines()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn lines(self) -> Vec<Value> {
        let lines = Vec::from_iter(
            self.succeeded().stdout.lines().map(|line| serde_json::from_str(line).unwrap()),
        );
        assert!(!lines.is_empty());
        lines
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, cause: &str) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "{:?} does not say {cause:?}", self.stderr);
    }

    /// Both streams, for a snapshot.
    pub fn transcript(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }
}

fn as_csv(expected: &Value) -> String {
    let columns = list(&expected["schema"]["columns"]);
    let cell =
        |(cell, column): (&Value, &Value)| match (cell.as_f64(), &column["kind"]["categorical"]) {
            (None, _) => "NA".into(),
            (Some(code), Value::Array(levels)) => levels[code as usize].as_str().unwrap().into(),
            (Some(number), _) => number.to_string(),
        };
    let header = Vec::from_iter(columns.iter().map(|column| column["name"].as_str().unwrap()));
    let line = |row| Vec::from_iter(list(row).iter().zip(columns).map(cell)).join(",") + "\n";
    header.join(",") + "\n" + &String::from_iter(list(&expected["rows"]).iter().map(line))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// One field of each of a record's features.
pub fn of_features(record: &Value, field: &str) -> Vec<f64> {
    list(&record["features"]).iter().map(|feature| number(&feature[field])).collect()
}

pub fn shares(record: &Value) -> Vec<f64> {
    of_features(record, "attribution")
}

pub fn mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let numbers = Vec::from_iter(numbers);
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

/// The libraries' answers are 32-bit numbers of about 1.
#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-5, "{found} is not {expected}");
}

#[track_caller]
pub fn assert_same_shares(found: &[Value], expected: &[Value]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(shares(found).len(), shares(expected).len());
        shares(found).into_iter().zip(shares(expected)).for_each(|(a, b)| assert_close(a, b));
    }
}

#[track_caller]
pub fn assert_adds_up(record: &Value) {
    assert_close(
        number(&record["base"]) + shares(record).iter().sum::<f64>(),
        number(&record["prediction"]),
    );
}
