//! A component's text through a migration, which edits a `Value`.
//!
//! A `Value` forgets the order of keys, and the digits of numbers past 64 bits. The migration sees
//! such a number as the nearest float that stands for no other number. Wherever it leaves or moves
//! that float, the original digits are written back.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::problem::Problem;
use super::reader::{Number, Reader};
use super::rewrite::children;
use super::writer::Writer;
use super::{ENABLED_KEY, VALUE_KEY, is_reserved};

/// The component at byte `offset` of `text`, as `migrate` leaves it. `migrate` sees neither
/// `_enabled` nor the `_value` wrapper.
///
/// # Errors
/// Fails if the text is broken, or if `migrate` does.
pub fn migrate_text(
    text: &str,
    offset: usize,
    migrate: impl FnOnce(&mut Value) -> Result<(), Problem>,
) -> Result<String, Problem> {
    let mut huge = BTreeMap::new();
    Reader::at(text, offset).tree(0, &mut |number| {
        let (size, digits) = size_and_digits(&number);
        // From here on, an integer may not fit an `i64`.
        if size >= i64::MAX as f64 {
            huge.entry((size.to_bits(), digits)).or_insert(number.span);
        }
        Ok(Value::Null)
    })?;
    let (mut floats, mut originals, mut last) = (HashMap::default(), HashMap::default(), 0.0_f64);
    for ((bits, digits), span) in huge {
        last = f64::from_bits(bits).max(last.next_up());
        if last.is_infinite() {
            return Err(Problem::error(
                span,
                "this number is too large to be migrated",
            ));
        }
        floats.insert(digits, last);
        originals.insert(last.to_bits(), digits);
    }
    let mut value = Reader::at(text, offset).tree(0, &mut |number| {
        let (size, digits) = size_and_digits(&number);
        let size = *floats.get(digits).unwrap_or(&size);
        Ok(if digits == number.text() { size } else { -size }.into())
    })?;

    let enabled = value
        .as_object_mut()
        .and_then(|all| all.remove(ENABLED_KEY));
    let was_wrapped = (value.as_object()).is_some_and(|all| all.keys().eq([VALUE_KEY]));
    if was_wrapped {
        value = value[VALUE_KEY].take();
    }
    migrate(&mut value)?;
    let wraps = match value.as_object() {
        Some(fields) => was_wrapped && fields.keys().any(|key| is_reserved(key)),
        None => enabled.is_some(),
    };
    if wraps {
        value = json!({ VALUE_KEY: value });
    }
    if let Some(enabled) = enabled {
        value[ENABLED_KEY] = enabled;
    }
    let mut writer = Writer::compact();
    write(&mut writer, &value, &text[offset..], &originals);
    Ok(writer.finish())
}

fn size_and_digits<'a>(number: &Number<'a>) -> (f64, &'a str) {
    let digits = number.text().trim_start_matches('-');
    (digits.parse().unwrap_or(f64::INFINITY), digits)
}

/// Keys that the text `old` has too are written in its order.
fn write(writer: &mut Writer, value: &Value, old: &str, originals: &HashMap<u64, &str>) {
    let old_children = || children(old).unwrap_or_default();
    if let Value::Array(items) = value {
        let old = old_children();
        writer.begin_array();
        for (nth, item) in items.iter().enumerate() {
            writer.element();
            write(
                writer,
                item,
                old.get(nth).map_or("", |old| old.value),
                originals,
            );
        }
        writer.end_array();
    } else if let Value::Object(fields) = value {
        let old = old_children();
        let places: HashMap<&str, usize> = old.iter().map(|old| &*old.key).zip(0..).collect();
        let place = |key: &str| places.get(key).copied().unwrap_or(usize::MAX);
        let mut fields: Vec<_> = fields.iter().collect();
        fields.sort_by_key(|&(key, _)| (place(key), key));
        writer.begin_object();
        for (key, field) in fields {
            writer.key(key);
            write(
                writer,
                field,
                old.get(place(key)).map_or("", |old| old.value),
                originals,
            );
        }
        writer.end_object();
    } else if let Some(float) = value.as_f64().filter(|_| value.is_f64())
        && let Some(digits) = originals.get(&float.abs().to_bits())
    {
        writer.token(if float < 0.0 { "-" } else { "" });
        writer.token(digits);
    } else {
        writer.token(&value.to_string());
    }
}
