//! What a `Value` forgets: the order of keys, and the digits of numbers past 64 bits.
//!
//! The migration sees such a number as the nearest float that stands for no other number. Wherever
//! it leaves or moves that float, the original digits are written back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use ecs_core::format::{Kind, Problem, Reader};
use foldhash::HashMap;
use serde_json::{Number, Value};

/// From here on, an integer may not fit an `i64`.
const HUGE: f64 = i64::MAX as f64;

enum Node<'a> {
    Plain(Value),
    /// The digits of a huge number, and its sign.
    Huge(&'a str, bool),
    Array(Vec<Node<'a>>),
    Object(Vec<(Cow<'a, str>, Node<'a>)>),
}

pub(super) struct Original<'a> {
    root: Node<'a>,
    /// The digits that a positive float stands for, by its bits.
    digits: HashMap<u64, &'a str>,
}

impl<'a> Original<'a> {
    /// Reads a value whose syntax and depth have been checked.
    pub fn read(text: &'a str, offset: usize) -> Result<(Self, Value), Problem> {
        let mut huge = BTreeMap::new();
        let root = read_node(text, &mut Reader::at(text, offset), &mut huge)?;
        let mut stand_ins = HashMap::default();
        let mut last = 0.0_f64;
        for ((bits, digits), span) in huge {
            last = f64::from_bits(bits).max(last.next_up());
            if last.is_infinite() {
                return Err(Problem::error(
                    span,
                    "this number is too large to be migrated",
                ));
            }
            stand_ins.insert(digits, last);
        }
        let value = to_value(&root, &stand_ins);
        let digits = stand_ins
            .iter()
            .map(|(digits, float)| (float.to_bits(), *digits));
        let digits = digits.collect();
        Ok((Self { root, digits }, value))
    }

    /// The text of the migrated value. Keys that it has kept are in their old order.
    pub fn write(&self, value: &Value) -> String {
        let mut text = String::new();
        self.write_to(&mut text, value, Some(&self.root));
        text
    }

    fn write_to(&self, text: &mut String, value: &Value, old: Option<&Node>) {
        match value {
            Value::Array(items) => {
                let old = match old {
                    Some(Node::Array(old)) => &old[..],
                    _ => &[],
                };
                text.push('[');
                for (nth, item) in items.iter().enumerate() {
                    *text += if nth > 0 { "," } else { "" };
                    self.write_to(text, item, old.get(nth));
                }
                text.push(']');
            }
            Value::Object(fields) => {
                let old = match old {
                    Some(Node::Object(old)) => &old[..],
                    _ => &[],
                };
                let places: HashMap<&str, usize> =
                    old.iter().map(|(key, _)| &**key).zip(0..).collect();
                let place = |key: &str| places.get(key).copied().unwrap_or(usize::MAX);
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_by_key(|&(key, _)| (place(key), key));
                text.push('{');
                for (nth, (key, field)) in fields.into_iter().enumerate() {
                    *text += if nth > 0 { "," } else { "" };
                    let _ = write!(text, "{}:", Value::from(key.as_str()));
                    self.write_to(text, field, old.get(place(key)).map(|(_, node)| node));
                }
                text.push('}');
            }
            _ => {
                let float = value.as_f64().filter(|_| value.is_f64());
                let _ = match float.and_then(|float| self.digits.get(&float.abs().to_bits())) {
                    Some(digits) if float < Some(0.0) => write!(text, "-{digits}"),
                    Some(digits) => write!(text, "{digits}"),
                    None => write!(text, "{value}"),
                };
            }
        }
    }
}

/// Where each huge number stands, by the bits of its nearest float and by its digits.
type HugeNumbers<'a> = BTreeMap<(u64, &'a str), std::ops::Range<usize>>;

fn read_node<'a>(
    text: &'a str,
    reader: &mut Reader<'a>,
    huge: &mut HugeNumbers<'a>,
) -> Result<Node<'a>, Problem> {
    Ok(match reader.peek()? {
        Kind::Array => {
            let mut items = Vec::new();
            reader.begin_array()?;
            while reader.next_element()? {
                items.push(read_node(text, reader, huge)?);
            }
            Node::Array(items)
        }
        Kind::Object => {
            let mut fields = Vec::new();
            reader.begin_object()?;
            while let Some((key, _)) = reader.next_key()? {
                fields.push((key, read_node(text, reader, huge)?));
            }
            Node::Object(fields)
        }
        Kind::Number => {
            let span = reader.skip()?;
            let token = &text[span.clone()];
            let float = token.parse::<f64>().unwrap_or(f64::INFINITY);
            let integer = (token.parse::<u64>().map(Number::from))
                .or_else(|_| token.parse::<i64>().map(Number::from));
            match integer {
                Ok(integer) if token != "-0" => Node::Plain(integer.into()),
                _ if float.abs() < HUGE => Node::Plain(float.into()),
                _ => {
                    let digits = token.trim_start_matches('-');
                    huge.entry((float.abs().to_bits(), digits)).or_insert(span);
                    Node::Huge(digits, float < 0.0)
                }
            }
        }
        _ => Node::Plain(reader.value()?),
    })
}

fn to_value(node: &Node, stand_ins: &HashMap<&str, f64>) -> Value {
    match node {
        Node::Plain(value) => value.clone(),
        Node::Huge(digits, true) => (-stand_ins[digits]).into(),
        Node::Huge(digits, false) => stand_ins[digits].into(),
        Node::Array(items) => items.iter().map(|item| to_value(item, stand_ins)).collect(),
        Node::Object(fields) => (fields.iter())
            .map(|(key, field)| (key.as_ref(), to_value(field, stand_ins)))
            .collect(),
    }
}
