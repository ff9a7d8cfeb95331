//! What a result was measured on.

use std::{collections::BTreeMap, env::consts, fs, process::Command, thread};

/// What cannot be found out is left out.
pub fn describe() -> BTreeMap<String, String> {
    let processor = field("/proc/cpuinfo", "model name")
        .or_else(|| printed("sysctl", &["-n", "machdep.cpu.brand_string"]));
    let memory = field("/proc/meminfo", "MemTotal").and_then(|total| {
        let kibibytes: f64 = total.strip_suffix(" kB")?.parse().ok()?;
        Some(format!("{:.0} GiB", kibibytes / f64::from(1 << 20)))
    });
    let rust = printed("rustc", &["--version"]);
    let facts = [
        ("processor", processor),
        ("cores", thread::available_parallelism().ok().map(|cores| cores.to_string())),
        ("vectors", vectors().map(String::from)),
        ("memory", memory),
        ("system", Some(format!("{} {}", consts::OS, consts::ARCH))),
        ("Rust", rust.and_then(|line| Some(line.split(' ').nth(1)?.into()))),
        ("commit", printed("git", &["describe", "--always", "--dirty"])),
    ];
    facts.into_iter().filter_map(|(name, fact)| Some((name.into(), fact?))).collect()
}

fn vectors() -> Option<&'static str> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return Some(if is_x86_feature_detected!("avx512f") { "AVX-512" } else { "AVX2" });
    }
    None
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().into())
}

fn printed(program: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    let output = command.args(arguments).current_dir(crate::workspace_root()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
