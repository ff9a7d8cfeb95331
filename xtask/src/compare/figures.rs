//! How figures are written.

/// Three significant digits, or every digit before the point.
pub fn significant(number: f64) -> String {
    if number > 0.0 && number < 1e-4 {
        return format!("{number:.1e}");
    }
    let decimals = if number > 0.0 { (2.0 - number.log10().floor()).max(0.0) } else { 0.0 };
    format!("{number:.*}", decimals as usize)
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", significant(seconds * 1e6)),
        ..1.0 => format!("{} ms", significant(seconds * 1e3)),
        _ => format!("{} s", significant(seconds)),
    }
}

/// Rounded down, so that a near miss does not read as its target.
pub fn times(ratio: f64) -> String {
    match ratio {
        ..10.0 => format!("{:.2}×", (ratio * 100.0).floor() / 100.0),
        ..100.0 => format!("{:.1}×", (ratio * 10.0).floor() / 10.0),
        ..=10_000.0 => format!("{}×", grouped(ratio as u64)),
        // Beyond this, the figure that it comes from is rounding error.
        _ => "> 10,000×".into(),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn share(share: f64) -> String {
    format!("{share:.3}")
}

pub fn count_of_rows(rows: u64) -> String {
    format!("{} row{}", grouped(rows), if rows == 1 { "" } else { "s" })
}

pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", grouped(bytes.div_ceil(1_000_000)))
}

pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
