//! The server's types matched with this program's, and reading their values.

use std::any::Any;
use std::ops::Range;

use crate::codec::Encoder;
use crate::codec::binary::{ByteReader, ByteWriter, SomeFields, Stored};
use crate::codec::schema::Shape;
use crate::entity::Entity;
use crate::json::{ByHandle, Node, Raw, Reader, Resolve, WriteError, Writer};
use crate::net::form::Form;
use crate::net::json::text_of;
use crate::net::schema::{TypeSchema, replication};
use crate::net::wire::Cursor;
use crate::net::{NetError, Result, bad, bits, tamed};
use crate::reflect::replication::ReplicationInfo;
use crate::reflect::{Lookup, ValueType};

/// The most JSON that one value is turned into.
const MAX_JSON: u64 = 64 << 20;

pub(super) struct Type {
    pub theirs: TypeSchema,
    /// Absent if this program lacks it, or does not replicate it.
    pub local: Option<Local>,
}

pub(super) struct Local {
    pub of: ValueType,
    pub info: &'static ReplicationInfo,
    /// For each of the server's fields, the index and the name of ours.
    fields: Vec<Option<(u8, String)>>,
    /// Whether those all have the server's binary form. If not, they go through JSON.
    pub is_direct: bool,
    /// Whether bytes of that form may still be no value of ours, as a list of the wrong length is no array.
    may_be_refused: bool,
    /// The private fields that a value cannot be without: their indices, their bytes, and their members in JSON.
    fallbacks: (Vec<u8>, Vec<u8>, String),
}

/// The fields of the values in a message, in our saved form or as the members of a JSON object.
#[derive(Default)]
pub(super) struct Unpacked {
    bytes: Vec<u8>,
    indices: Vec<u8>,
}

/// One value among those.
#[derive(Clone)]
pub(super) struct Span {
    bytes: Range<u32>,
    indices: Range<u32>,
}

impl Unpacked {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.indices.clear();
    }

    #[inline]
    fn bytes(&self, span: &Span) -> &[u8] {
        &self.bytes[span.bytes.start as usize..span.bytes.end as usize]
    }

    #[inline]
    pub fn indices(&self, span: &Span) -> &[u8] {
        &self.indices[span.indices.start as usize..span.indices.end as usize]
    }

    #[inline]
    pub fn fields(&self, span: &Span) -> SomeFields<'_> {
        SomeFields {
            reader: ByteReader::new(self.bytes(span)),
            indices: self.indices(span).iter(),
        }
    }
}

impl Type {
    pub fn new(theirs: TypeSchema) -> Result<Self> {
        let found = if theirs.is_resource {
            Lookup::resource(&theirs.name)
        } else {
            Lookup::component(&theirs.name)
        }
        .found();
        let local = found.and_then(|of| Some((of, TypeSchema::of(of)?, replication(of)?)));
        let local = local
            .map(|(of, ours, info)| Local::new(&theirs, of, &ours, info))
            .transpose();
        Ok(Self {
            local: local.map_err(|why| theirs.mismatch(&why))?,
            theirs,
        })
    }

    /// Reads some fields of a value. One that `is_new` gets its private ones too.
    #[inline(always)]
    pub fn unpack(
        &self,
        from: &mut Cursor,
        fields: u64,
        is_new: bool,
        entity: &dyn Fn(u32) -> Result<Entity>,
        out: &mut Unpacked,
    ) -> Result<Span> {
        let start = (out.bytes.len() as u32, out.indices.len() as u32);
        for nth in bits(fields) {
            let (field, at) = (
                self.theirs
                    .fields
                    .get(nth)
                    .ok_or_else(|| bad("it has a field that its type lacks"))?,
                out.bytes.len(),
            );
            field
                .form
                .unpack(from, field.precision, entity, &mut out.bytes)?;
            match self
                .local
                .as_ref()
                .and_then(|it| Some((it, it.fields[nth].as_ref()?)))
            {
                Some((local, (index, name))) => {
                    out.indices.push(*index);
                    if !local.is_direct {
                        self.write_member(nth, name, at, &mut out.bytes)?;
                    }
                }
                None => out.bytes.truncate(at),
            }
        }
        if let Some(local) = self.local.as_ref().filter(|_| is_new) {
            out.indices.extend(&local.fallbacks.0);
            out.bytes.extend(if local.is_direct {
                &local.fallbacks.1
            } else {
                local.fallbacks.2.as_bytes()
            });
        }
        let end = u32::try_from(out.bytes.len())
            .ok()
            .filter(|&it| it < 1 << 31)
            .ok_or_else(|| bad("its values are too large"))?;
        let span = Span {
            bytes: start.0..end,
            indices: start.1..out.indices.len() as u32,
        };
        match &self.local {
            Some(local) if local.may_be_refused && !is_new => {
                (local.info.check)(&mut out.fields(&span))
                    .map_err(|it| self.theirs.mismatch(&it.to_string()))
                    .map(|()| span)
            }
            _ => Ok(span),
        }
    }

    /// Turns the field at the end of `bytes` into a member of an object, with its comma.
    fn write_member(&self, nth: usize, name: &str, at: usize, bytes: &mut Vec<u8>) -> Result {
        let saved = bytes.split_off(at);
        let json = match &self.theirs.fields[nth].encoding {
            Some(encoding) => {
                let (stored, mut writer) = (
                    Stored::read(encoding, &mut ByteReader::new(&saved), &mut { MAX_JSON })
                        .map_err(bad)?,
                    Writer::compact(),
                );
                stored.write(true, &ByHandle, &mut writer).map_err(bad)?;
                writer.finish()
            }
            None => Node::parse(Cursor(&saved).text()?)
                .map_err(bad)?
                .text()
                .to_owned(),
        };
        let member = if self.theirs.is_record {
            [Raw::string(name).as_str(), ":", &json, ","].concat()
        } else {
            json
        };
        bytes.extend(member.into_bytes());
        Ok(())
    }

    /// Adds a value to a buffer. Through JSON, the fields that the message lacks are those of `live`.
    pub fn build(
        &self,
        local: &Local,
        (unpacked, span): (&Unpacked, &Span),
        live: &str,
        names: &dyn Resolve,
        buffer: &mut dyn Any,
    ) -> Result {
        if local.is_direct {
            return (local.info.build)(buffer, &mut unpacked.fields(span))
                .map_err(|it| self.theirs.mismatch(&it.to_string()));
        }
        let mut json = String::from_utf8_lossy(unpacked.bytes(span)).into_owned();
        if self.theirs.is_record {
            let is_given = |key: &str| {
                local
                    .fields
                    .iter()
                    .flatten()
                    .any(|it| it.1 == key && unpacked.indices(span).contains(&it.0))
            };
            let kept = Node::new(live)
                .children()
                .into_iter()
                .filter(|it| !is_given(&it.0));
            json = format!(
                "{{{json}{}}}",
                String::from_iter(kept.map(|(key, value)| {
                    [Raw::string(&key).as_str(), ":", value.text(), ","].concat()
                }))
            );
        }
        let mut problems = Vec::new();
        (local.of.0.decode)(buffer, &mut Reader::new(&json), names, &mut problems)
            .map(drop)
            .ok_or_else(|| {
                self.theirs.mismatch(
                    &problems
                        .iter()
                        .find(|it| it.is_error())
                        .map(ToString::to_string)
                        .unwrap_or_default(),
                )
            })
    }
}

impl TypeSchema {
    #[cold]
    fn mismatch(&self, why: &str) -> NetError {
        NetError::Mismatch {
            name: tamed(&self.name),
            why: tamed(why),
        }
    }
}

impl Local {
    fn new(
        theirs: &TypeSchema,
        of: ValueType,
        ours: &TypeSchema,
        info: &'static ReplicationInfo,
    ) -> Result<Self, String> {
        if theirs.version != ours.version {
            return Err(format!(
                "it has version {}, and ours {}",
                theirs.version, ours.version
            ));
        } else if theirs.is_record != ours.is_record {
            return Err("only one of them is a struct with named fields".to_owned());
        }
        let shape = of.shape();
        let record = if let (Shape::Record(record), true) = (&*shape, ours.is_record) {
            Some(record)
        } else {
            None
        };
        let mut local = Self {
            of,
            info,
            fields: Vec::new(),
            is_direct: of.encoding().is_some(),
            may_be_refused: false,
            fallbacks: Default::default(),
        };
        for field in &theirs.fields {
            let name = record.map_or(Some(""), |it| Some(it.field(&field.name)?.name()));
            let own = (0..)
                .zip(&ours.fields)
                .find(|it| Some(&*it.1.name) == name && !it.1.is_private && !local.has(it.0));
            if let Some((_, own)) = own {
                if !field.fits(own) {
                    return Err(format!(
                        "its `{}` is {}, and ours {}",
                        field.name, field.sort, own.sort
                    ));
                }
                local.is_direct &= field.encoding == own.encoding;
                local.may_be_refused |= own.form.has(|it| matches!(it, Form::List(..)));
            }
            local
                .fields
                .push(own.map(|(index, it)| (index, it.name.clone())));
        }
        local.may_be_refused &= local.is_direct;
        for (index, field) in (0..).zip(record.map_or(&[][..], |it| it.fields())) {
            if field.is_required() && !local.has(index) {
                let lacking =
                    || format!("it does not send `{}`, which has no default", field.name());
                let write = |encoder: &mut Encoder| {
                    (info.fallback_json)(index.into(), encoder).ok_or_else(|| WriteError::new(""))
                };
                let json = text_of(&write, &ByHandle).map_err(|_| lacking())?;
                let mut writer = ByteWriter::new(&|_| None, false);
                local.is_direct &= (info.fallback_bytes)(index.into(), &mut writer).is_some();
                local.fallbacks.0.push(index);
                local.fallbacks.1.extend(writer.bytes);
                local
                    .fallbacks
                    .2
                    .extend([Raw::string(field.name()).as_str(), ":", &json, ","]);
            }
        }
        Ok(local)
    }

    fn has(&self, index: u8) -> bool {
        self.fields.iter().flatten().any(|it| it.0 == index)
    }
}
