//! Stock SQLite has mathematical functions, and views use them, but the bundled build lacks them.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};

type Unary = fn(f64) -> f64;

const UNARY: [(&str, Unary); 8] = [
    ("ln", f64::ln),
    ("log", f64::log10),
    ("log10", f64::log10),
    ("log2", f64::log2),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
];

pub(super) fn register(connection: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    for (name, function) in UNARY {
        connection.create_scalar_function(name, 1, flags, move |call| {
            Ok(finite(|| Some(function(number(call, 0)?))))
        })?;
    }
    for name in ["pow", "power"] {
        connection.create_scalar_function(name, 2, flags, |call| {
            Ok(finite(|| Some(number(call, 0)?.powf(number(call, 1)?))))
        })?;
    }
    Ok(())
}

fn number(call: &Context, index: usize) -> Option<f64> {
    call.get(index).ok()
}

/// As in stock SQLite, a value outside a function's domain gives NULL.
fn finite(compute: impl Fn() -> Option<f64>) -> Option<f64> {
    compute().filter(|value| value.is_finite())
}
