//! The functions that stock `sqlite3` has and the bundled build lacks. Views use the mathematical ones.

use regex::Regex;
use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;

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
    connection.create_scalar_function("regexp", 2, flags, regexp)
}

/// `text regexp pattern`, whose arguments come in the other order.
fn regexp(call: &mut Context) -> rusqlite::Result<Option<bool>> {
    let text = match (call.get_raw(0), call.get_raw(1)) {
        (ValueRef::Null, _) | (_, ValueRef::Null) => return Ok(None),
        (_, ValueRef::Integer(number)) => number.to_string().into(),
        (_, ValueRef::Real(number)) => number.to_string().into(),
        (_, ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => String::from_utf8_lossy(bytes),
    };
    let pattern =
        call.get_or_create_aux(0, |pattern| anyhow::Ok(Regex::new(pattern.as_str()?)?))?;
    Ok(Some(pattern.is_match(&text)))
}

fn number(call: &Context, index: usize) -> Option<f64> {
    call.get(index).ok()
}

/// As in stock SQLite, a value outside a function's domain gives NULL.
fn finite(compute: impl Fn() -> Option<f64>) -> Option<f64> {
    compute().filter(|value| value.is_finite())
}
