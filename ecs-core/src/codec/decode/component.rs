//! The outermost value: `_enabled`, the `_value` wrapper, and reading again where that helps.

use super::codec::{Codec, Form};
use super::retry::Retry;
use super::unknown::Unknown;
use super::{DecodeError, Decoder, Mark, Segment, null_means_default};
use crate::codec::layout::Style;
use crate::codec::layout::channels::{BufferedNames, MAX_READINGS};
use crate::json::{
    ENABLED_KEY, Key, Problem, Reader, Resolve, UnknownFields, VALUE_KEY, is_reserved,
};

/// A component, with what its JSON said beyond its fields.
pub(crate) struct Decoded<T> {
    pub value: T,
    pub enabled: bool,
    /// Whether the text chose a type or a variant, as in an untagged enum, or a default stood in.
    pub guessed: bool,
    /// Whether serde may have read a part from a buffer of its own, where unknown fields go unseen.
    pub was_buffered: bool,
    pub unknown: Option<Box<UnknownFields>>,
}

/// Reads the next value of `reader`, and adds all its problems, with paths relative to it.
///
/// The result is `None` exactly if one of them is an error. Unless the syntax is broken, the reader
/// ends up after the value either way.
pub(crate) fn decode<T>(
    codec: &Codec<T>,
    reader: &mut Reader<'_>,
    refs: &dyn Resolve,
    problems: &mut Vec<Problem>,
) -> Option<Decoded<T>> {
    let mut slot = Slot::new(codec);
    let plain = (codec.is_plain)();
    let read = read_component(&mut slot, codec.form, plain, reader, refs, problems)?;
    Some(Decoded {
        value: slot.value?,
        enabled: read.enabled,
        guessed: read.guessed,
        was_buffered: read.was_buffered,
        unknown: read.unknown,
    })
}

/// Where the value goes. It hides the type, so that the rest is compiled once.
pub(crate) trait Target {
    fn read(&mut self, decoder: &mut Decoder<'_>) -> Result<(), DecodeError>;

    /// Takes the type's `Default`, if it has one.
    fn take_default(&mut self) -> bool;
}

pub(crate) struct Slot<'a, T> {
    codec: &'a Codec<T>,
    pub value: Option<T>,
}

impl<'a, T> Slot<'a, T> {
    pub fn new(codec: &'a Codec<T>) -> Self {
        Self { codec, value: None }
    }
}

impl<T> Target for Slot<'_, T> {
    fn read(&mut self, decoder: &mut Decoder<'_>) -> Result<(), DecodeError> {
        self.value = Some((self.codec.read)(decoder, self.codec.form.variant())?);
        Ok(())
    }

    fn take_default(&mut self) -> bool {
        self.value = self.codec.default.map(|default| default());
        self.value.is_some()
    }
}

/// [`decode`] into `target`, which has a value if the result is `Some`.
pub(crate) fn read_component(
    target: &mut dyn Target,
    form: Form,
    plain: bool,
    reader: &mut Reader<'_>,
    refs: &dyn Resolve,
    problems: &mut Vec<Problem>,
) -> Option<Decoded<()>> {
    let mut decoder = Decoder {
        reader: reader.clone(),
        refs,
        problems: Vec::new(),
        unknown: None,
        depth: 0,
        wrappers: 0,
        takes_enabled: form.variant().is_none(),
        enabled: true,
        enabled_key: None,
        enabled_problems: Vec::new(),
        ignored: None,
        guessed: false,
        was_buffered: false,
        retry: Retry::default(),
    };
    let buffered = (!plain).then(BufferedNames::begin);
    let start = decoder.mark();
    // What was wrong while `"NaN"` was a string, in case making it a float does not help.
    let mut as_strings = None;
    for reading in 1..=MAX_READINGS {
        let changes = decoder.retry.changes;
        if !plain {
            BufferedNames::note_offset(start.start);
        }
        decoder.read_once(target, form, start);
        if buffered.as_ref().is_some_and(|names| names.answer(refs)) {
            // This reading saw placeholders, so what it found wrong proves nothing.
            decoder.retry.show_all();
            decoder
                .problems
                .push(Problem::error(start.start..start.start, CHANGING_NAMES));
        } else if !decoder.has_errors_since(0) {
            as_strings = None;
            break;
        } else if decoder.retry.changes == changes {
            if !decoder.retry.met_non_finite || decoder.retry.non_finite_as_floats {
                break;
            }
            decoder.retry.show_all();
            decoder.retry.non_finite_as_floats = true;
            as_strings = Some(decoder.problems.clone());
        }
        if reading < MAX_READINGS {
            decoder.restart(start);
        }
    }
    let mut decoded = Decoded {
        value: (),
        enabled: decoder.enabled,
        guessed: decoder.guessed,
        was_buffered: decoder.was_buffered,
        unknown: None,
    };
    if decoder.problems.is_empty() {
        *reader = reader.moved_to(decoder.reader.position());
        return Some(decoded);
    }
    // Broken syntax or nesting is the one problem worth reporting: the others may follow from it.
    if let Err(problem) = reader.skip() {
        problems.push(problem);
        return None;
    }
    let failed = decoder.has_errors_since(0);
    problems.extend(as_strings.unwrap_or(decoder.problems));
    if let Some(unknown) = &decoder.unknown {
        unknown.for_each_string(&mut |text| refs.mention(text));
    }
    decoded.unknown = decoder.unknown;
    (!failed).then_some(decoded)
}

const CHANGING_NAMES: &str = "this type asks for other entities each time that it is read";

/// Whether the type is an object with no key of its own that could be mistaken for ours.
fn is_plain_record(form: Form) -> bool {
    match form {
        Form::Derived(layout, _) => {
            let ours = |name: &&str| name.starts_with('_');
            !layout.is_enum
                && layout.variants.iter().all(|v| {
                    v.style == Style::Record && (v.has_plain_names || !v.names.iter().any(ours))
                })
        }
        Form::Payload(..) => true,
        Form::Serde(_) => false,
    }
}

/// What the outermost value looks like.
#[derive(PartialEq)]
enum Outline {
    Null,
    /// An object with no key but perhaps `_enabled`.
    Empty,
    Wrapped,
    Other,
}

impl<'de> Decoder<'de> {
    fn restart(&mut self, start: Mark) {
        self.reader = self.reader.moved_to(start.start);
        self.problems.clear();
        self.unknown = None;
        self.depth = 0;
        self.enabled = true;
        self.enabled_key = None;
        self.enabled_problems.clear();
        self.ignored = None;
    }

    #[inline]
    fn read_once(&mut self, target: &mut dyn Target, form: Form, start: Mark) {
        let outline = if is_plain_record(form) {
            Outline::Other
        } else {
            self.outline()
        };
        let mut result = match outline {
            Outline::Wrapped => self.read_wrapped(target),
            _ => target.read(self),
        };
        if result.is_err()
            && matches!(outline, Outline::Null | Outline::Empty)
            && target.take_default()
        {
            self.restart(start);
            self.guessed = true;
            if outline == Outline::Null {
                self.problems.push(null_means_default(start.start));
            }
            result = self.no_fields();
        }
        if result.is_err() || !self.is_clean(start) {
            self.unknown = self.recover(start, result.err(), Segment::None);
        }
        if !self.enabled_problems.is_empty() {
            self.problems.append(&mut self.enabled_problems);
        }
    }

    fn outline(&self) -> Outline {
        let mut ahead = self.reader.clone();
        if ahead.null() {
            return Outline::Null;
        }
        if ahead.token() != b'{' || ahead.begin_object().is_err() {
            return Outline::Other;
        }
        let mut outline = Outline::Empty;
        while let Ok(Some((key, _))) = ahead.next_key() {
            if key == VALUE_KEY {
                return Outline::Wrapped;
            } else if ahead.skip().is_err() {
                return Outline::Other;
            } else if key != ENABLED_KEY {
                outline = Outline::Other;
            }
        }
        outline
    }

    fn read_wrapped(&mut self, target: &mut dyn Target) -> Result<(), DecodeError> {
        self.enter(b'{', "an object")?;
        let (mut beside, mut unknown, mut first, mut failed) =
            (Unknown::default(), None, None, false);
        while let Some(key) = self.next_key()? {
            if key.0 != VALUE_KEY {
                failed |= !beside.keep(self, key, &[VALUE_KEY, ENABLED_KEY]);
            } else if let Some(first) = first.clone() {
                self.duplicate(key, first);
                failed = true;
            } else {
                first = Some(key.1);
                let mark = self.mark();
                let error = target.read(self).err();
                failed |= error.is_some();
                unknown = self.recover(mark, error, Segment::None);
            }
        }
        if let Some(beside) = beside.take() {
            unknown.get_or_insert_default().beside = Some(beside.fields.into_vec());
        } else if let Some(unknown) = &mut unknown
            && unknown.fields.iter().any(|(name, _)| is_reserved(name))
        {
            unknown.beside = Some(Vec::new());
        }
        self.unknown = unknown;
        if failed {
            Err(DecodeError::LOGGED)
        } else {
            Ok(())
        }
    }

    pub(super) fn read_enabled(&mut self, (_, span): Key<'_>) {
        let mark = self.mark();
        let problem = match (self.enabled_key.clone(), self.reader.boolean()) {
            (Some(first), _) => Problem::duplicate(ENABLED_KEY, span.clone(), first),
            (None, Ok(enabled)) => {
                self.enabled = enabled;
                self.enabled_key = Some(span);
                return;
            }
            (None, Err(_)) if self.is_null_at(mark.start) => null_means_default(mark.start),
            (None, Err(problem)) => problem,
        };
        self.enabled_key.get_or_insert(span);
        self.enabled_problems
            .push(problem.with_path(ENABLED_KEY.to_owned()));
        self.pass(mark);
    }
}
