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
use super::tree::Node;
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
    let numbers = HugeNumbers::of([(text, offset)])?;
    let (mut value, wrapping) = numbers.read(text, offset)?;
    migrate(&mut value)?;
    Ok(numbers.write(value, wrapping, &text[offset..]))
}

/// Calls `migrate` with one object of all these names and texts, each as [`migrate_text`] would.
///
/// Returns the components that it leaves, the old ones first. One that it has not changed has no
/// new text.
///
/// # Errors
/// Fails if a text is broken, if `migrate` fails, or if it leaves no object.
pub fn migrate_components(
    components: &[(&str, &str)],
    migrate: impl FnOnce(&mut Value) -> Result<(), String>,
) -> Result<Vec<(String, Option<String>)>, String> {
    let explain = |problem: Problem| problem.message().to_owned();
    let numbers =
        HugeNumbers::of(components.iter().map(|&(_, text)| (text, 0))).map_err(explain)?;
    let before = components.iter().map(|(_, text)| numbers.read(text, 0));
    let before: Vec<_> = before.collect::<Result<_, _>>().map_err(explain)?;
    let all = components.iter().zip(&before);
    let mut all: Value = all
        .map(|(&(name, _), (value, _))| (name, value.clone()))
        .collect();
    migrate(&mut all)?;
    let Value::Object(mut all) = all else {
        return Err("it must leave an object of components by name".to_owned());
    };
    let mut after = Vec::new();
    for (&(name, text), (old, wrapping)) in components.iter().zip(before) {
        if let Some(new) = all.remove(name) {
            after.push((
                name.to_owned(),
                (new != old).then(|| numbers.write(new, wrapping, text)),
            ));
        }
    }
    // The order of a map depends on the features of `serde_json`.
    for (name, new) in BTreeMap::from_iter(all) {
        after.push((name, Some(numbers.write(new, Wrapping::default(), ""))));
    }
    Ok(after)
}

/// What a component's text has around its value.
#[derive(Default)]
struct Wrapping {
    enabled: Option<Value>,
    was_wrapped: bool,
}

/// The float that stands for each number past 64 bits, and the way back.
#[derive(Default)]
struct HugeNumbers<'a> {
    floats: HashMap<&'a str, f64>,
    originals: HashMap<u64, &'a str>,
}

impl<'a> HugeNumbers<'a> {
    /// Of the values at these offsets of these texts.
    fn of(values: impl IntoIterator<Item = (&'a str, usize)>) -> Result<Self, Problem> {
        let mut huge = BTreeMap::new();
        for (text, offset) in values {
            Reader::at(text, offset).tree(0, &mut |number| {
                let (size, digits) = size_and_digits(&number);
                // From here on, an integer may not fit an `i64`.
                if size >= i64::MAX as f64 {
                    huge.entry((size.to_bits(), digits)).or_insert(number.span);
                }
                Ok(Value::Null)
            })?;
        }
        let (mut numbers, mut last) = (Self::default(), 0.0_f64);
        for ((bits, digits), span) in huge {
            last = f64::from_bits(bits).max(last.next_up());
            if last.is_infinite() {
                return Err(Problem::error(
                    span,
                    "this number is too large to be migrated",
                ));
            }
            numbers.floats.insert(digits, last);
            numbers.originals.insert(last.to_bits(), digits);
        }
        Ok(numbers)
    }

    fn read(&self, text: &str, offset: usize) -> Result<(Value, Wrapping), Problem> {
        let mut value = Reader::at(text, offset).tree(0, &mut |number| {
            let (size, digits) = size_and_digits(&number);
            let size = *self.floats.get(digits).unwrap_or(&size);
            Ok(if digits == number.text() { size } else { -size }.into())
        })?;
        let enabled = value
            .as_object_mut()
            .and_then(|all| all.remove(ENABLED_KEY));
        let was_wrapped = (value.as_object()).is_some_and(|all| all.keys().eq([VALUE_KEY]));
        if was_wrapped {
            value = value[VALUE_KEY].take();
        }
        Ok((
            value,
            Wrapping {
                enabled,
                was_wrapped,
            },
        ))
    }

    fn write(&self, mut value: Value, wrapping: Wrapping, old: &str) -> String {
        let wraps = match value.as_object() {
            Some(fields) => wrapping.was_wrapped && fields.keys().any(|key| is_reserved(key)),
            None => wrapping.enabled.is_some(),
        };
        if wraps {
            value = json!({ VALUE_KEY: value });
        }
        if let Some(enabled) = wrapping.enabled {
            value[ENABLED_KEY] = enabled;
        }
        let mut writer = Writer::compact();
        write(&mut writer, &value, old, &self.originals);
        writer.finish()
    }
}

fn size_and_digits<'a>(number: &Number<'a>) -> (f64, &'a str) {
    let digits = number.text().trim_start_matches('-');
    (digits.parse().unwrap_or(f64::INFINITY), digits)
}

/// Keys that the text `old` has too are written in its order.
fn write(writer: &mut Writer, value: &Value, old: &str, originals: &HashMap<u64, &str>) {
    let old_children = || Node::new(old).children();
    if let Value::Array(items) = value {
        let old = old_children();
        writer.begin_array();
        for (nth, item) in items.iter().enumerate() {
            writer.element();
            write(
                writer,
                item,
                old.get(nth).map_or("", |old| old.1.text()),
                originals,
            );
        }
        writer.end_array();
    } else if let Value::Object(fields) = value {
        let old = old_children();
        let places: HashMap<&str, usize> = old.iter().map(|old| &*old.0).zip(0..).collect();
        let place = |key: &str| places.get(key).copied().unwrap_or(usize::MAX);
        let mut fields: Vec<_> = fields.iter().collect();
        fields.sort_by_key(|&(key, _)| (place(key), key));
        writer.begin_object();
        for (key, field) in fields {
            writer.key(key);
            write(
                writer,
                field,
                old.get(place(key)).map_or("", |old| old.1.text()),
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
