//! Installing the peers, and building our wheel.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{page, workspace_root};

/// Under an older Python, pip would look for older peers.
const OLDEST_PYTHON: (u32, u32) = (3, 12);

/// The programs that the jobs run.
pub struct Environments {
    /// Has our package, and every Python peer but alibi.
    pub python: PathBuf,
    pub alibi_python: PathBuf,
    pub shap_rs: PathBuf,
}

impl Environments {
    pub fn prepare(folder: &Path, base: &Path) -> Result<Self> {
        let python = install(&folder.join("peers"), base, &["peers.txt", "peers-no-deps.txt"])?;
        let alibi_python = install(&folder.join("alibi"), base, &["alibi.txt"])?;
        install_our_wheel(&python, &folder.join("wheel"))?;

        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--release", "--locked", "--target-dir"]).arg(folder.join("shap-rs"));
        succeed(build.current_dir(workspace_root().join("xtask/compare/shap-rs")))?;
        Ok(Self { python, alibi_python, shap_rs: folder.join("shap-rs/release/run-shap-rs") })
    }
}

/// The two readers of CSV, as variables for the job that times them. pyarrow is kept from the other
/// peers, since pandas would keep its strings in it, and so change their times.
pub fn readers(folder: &Path, base: &Path) -> Result<[(&'static str, PathBuf); 2]> {
    let python = install(&folder.join("arrow"), base, &["arrow.txt"])?;
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--locked", "--package", "xai-datasets"]);
    build.args(["--no-default-features", "--example", "read_table", "--target-dir"]);
    succeed(build.arg(folder.join("reader")).current_dir(workspace_root()))?;
    let ours = folder.join("reader/release/examples/read_table");
    Ok([("XAI_ARROW_PYTHON", python), ("XAI_READ_TABLE", ours)])
}

/// Makes the environment anew unless it was finished from the same lists. Returns its Python.
fn install(environment: &Path, base: &Path, lists: &[&str]) -> Result<PathBuf> {
    let lists =
        Vec::from_iter(lists.iter().map(|l| workspace_root().join("xtask/compare").join(l)));
    let wanted = lists.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    let (python, receipt) = (environment.join("bin/python"), environment.join("installed.txt"));
    if python.exists() && fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
        return Ok(python);
    }
    let version = Command::new(base).arg("--version").output();
    let version =
        version.with_context(|| format!("cannot run {}; see --python", base.display()))?;
    require_current(base, &String::from_utf8_lossy(&version.stdout))?;

    eprintln!("Installing peers in {}", environment.display());
    succeed(Command::new(base).args(["-m", "venv", "--clear"]).arg(environment))?;
    for list in lists {
        let alone = list.to_string_lossy().ends_with("-no-deps.txt").then_some("--no-deps");
        succeed(pip_install(&python).args(alone).arg("--requirement").arg(list))?;
    }
    page::write(&receipt, &wanted)?;
    Ok(python)
}

/// `printed` is the answer to `--version`.
pub fn require_current(python: &Path, printed: &str) -> Result<()> {
    let version = printed.trim().strip_prefix("Python ").unwrap_or("of no known version");
    let mut numbers = version.split('.').map_while(|number| number.parse().ok());
    let (major, minor) = OLDEST_PYTHON;
    ensure!(
        numbers.next().zip(numbers.next()) >= Some(OLDEST_PYTHON),
        "the peers need Python {major}.{minor} or later, and {} is {version}; name another with \
         --python",
        python.display()
    );
    Ok(())
}

fn install_our_wheel(python: &Path, folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let mut build = Command::new(python);
    build.args(["-m", "maturin", "build", "--locked", "--interpreter"]).arg(python);
    succeed(build.arg("--out").arg(folder).current_dir(workspace_root().join("crates/xai-py")))?;
    let wheel = fs::read_dir(folder)?.next().context("maturin built no wheel")??.path();
    succeed(pip_install(python).args(["--force-reinstall", "--no-deps", "--no-index"]).arg(wheel))
}

fn pip_install(python: &Path) -> Command {
    let mut pip = Command::new(python);
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
    pip
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
