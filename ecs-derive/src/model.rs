//! What the parse stage makes of a type, and the later stages read.

use proc_macro2::Span;
use syn::{
    Expr, ExprPath, FnArg, Generics, Ident, ImplItemFn, ItemImpl, LitStr, Member, PatType, Path,
    Type, Visibility,
};

/// A rule of `rename_all`. Each gives what serde's rule of that name gives, so that a type reads
/// the same beside serde's derives.
#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Pascal,
    Camel,
    Snake,
    ScreamingSnake,
    Kebab,
    ScreamingKebab,
}

/// Which derive is running.
#[derive(Clone, Copy, PartialEq)]
pub enum Derive {
    Component,
    Data,
    Event,
    Resource,
}

impl Derive {
    /// The name of the derive's own attribute.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Data => "data",
            Self::Event => "event",
            Self::Resource => "resource",
        }
    }
}

pub struct Item {
    pub derive: Derive,
    pub ident: Ident,
    pub vis: Visibility,
    pub generics: Generics,
    /// Whether it is `repr(packed)`, so that its fields cannot be borrowed.
    pub is_packed: bool,
    /// The name in a scene.
    pub name: Name,
    pub options: Options,
    /// A derived `Default`. A macro sees only the `#[derive]` attributes that follow its own.
    pub derived_default: Option<Span>,
    pub body: Body,
}

pub enum Body {
    Struct(Fields),
    Enum(Vec<Variant>),
}

pub struct Variant {
    pub ident: Ident,
    /// The name in a file.
    pub name: Name,
    pub options: Options,
    pub fields: Fields,
}

pub struct Fields {
    /// Whether they are written in braces.
    pub are_named: bool,
    pub all: Vec<Field>,
}

pub struct Field {
    pub member: Member,
    pub vis: Visibility,
    /// With `Self` spelt out, so that it means the same inside helper types.
    pub ty: Type,
    /// The name in a file; for a tuple field, its position.
    pub name: Name,
    pub options: Options,
}

/// A name, and the token to blame for it.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl From<&LitStr> for Name {
    fn from(literal: &LitStr) -> Self {
        Self {
            text: literal.value(),
            span: literal.span(),
        }
    }
}

/// The attributes of a type, a variant or a field. Only those allowed in that place are set.
#[derive(Default)]
pub struct Options {
    pub doc: String,
    /// The keys given in our own attributes, as opposed to `#[serde(..)]`.
    pub keys: Vec<Ident>,
    pub name: Option<Name>,
    pub prefix: Option<Name>,
    pub rename: Option<Name>,
    pub rename_all: Option<Case>,
    pub aliases: Vec<Name>,
    pub default: Option<Fallback>,
    pub skip: bool,
    pub with: Option<Path>,
    /// The name of a variant of `OnDead`.
    pub on_dead: Option<Ident>,
    pub requires: Vec<Type>,
    /// The two fields that `position` stands for.
    pub position: Option<[Member; 2]>,
    pub version: Option<u32>,
    pub precision: Option<f64>,
    pub migrate: Option<ExprPath>,
    pub migrate_entity: Option<ExprPath>,
    pub root: Option<Path>,
}

/// Where a missing value comes from.
pub enum Fallback {
    /// `default`
    Trait,
    /// `#[component(default = expression)]`
    Value(Box<Expr>),
    /// `#[serde(default = "path")]`
    Call(ExprPath),
}

impl Options {
    pub fn key(&self, key: &str) -> Option<&Ident> {
        self.keys.iter().find(|given| *given == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.key(key).is_some()
    }

    /// Whether the derive reads and writes the fields of a type with these options.
    pub fn has_own_format(&self, derive: Derive) -> bool {
        derive == Derive::Data || !(self.has("serde") || self.has("transient"))
    }
}

impl Item {
    pub fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    /// The struct's fields, or those of each variant.
    pub fn field_groups(&self) -> Vec<&Fields> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum(variants) => variants.iter().map(|variant| &variant.fields).collect(),
        }
    }

    /// The fields of all of those.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.field_groups().into_iter().flat_map(|group| &group.all)
    }

    /// The [`field_groups`](Self::field_groups) without skipped variants.
    pub fn saved_groups(&self) -> Vec<&Fields> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum(variants) => {
                let saved = variants.iter().filter(|variant| !variant.options.skip);
                saved.map(|variant| &variant.fields).collect()
            }
        }
    }

    /// Whether each field has an array of its own.
    pub fn has_columns(&self) -> bool {
        let fits = |fields: &Fields| fields.are_named && !fields.all.is_empty();
        self.derive == Derive::Component
            && self.options.has("columns")
            && matches!(&self.body, Body::Struct(fields) if fits(fields))
    }

    /// The `default =` that makes the derive implement `Default`, if there is one.
    pub fn default_trigger(&self) -> Option<&Ident> {
        let (Derive::Component | Derive::Resource, Body::Struct(fields)) =
            (self.derive, &self.body)
        else {
            return None;
        };
        let mut options = fields.all.iter().map(|field| &field.options);
        options
            .find(|options| matches!(options.default, Some(Fallback::Value(_))))?
            .key("default")
    }
}

impl Fields {
    /// The fields that are in a file.
    pub fn saved(&self) -> impl Iterator<Item = &Field> {
        self.all.iter().filter(|field| !field.options.skip)
    }
}

/// The impl under `#[system]`.
pub struct System {
    /// The impl, without `methods`.
    pub item: ItemImpl,
    /// The methods that take parameters.
    pub methods: Vec<ImplItemFn>,
    pub rules: Vec<Rule>,
    /// Each `when` or `run_if`, with its value.
    pub conditions: Vec<(Ident, Expr)>,
    /// The scene name of the component that starts it.
    pub name: Option<Name>,
    /// Whether the attribute is there to let scenes start it, and not just for parameters or order.
    pub is_default_needed: bool,
    pub root: Option<Path>,
}

/// The parameters of a method, without `self`.
pub fn params(method: &ImplItemFn) -> impl Iterator<Item = &PatType> + Clone {
    method.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(param) => Some(param),
        FnArg::Receiver(_) => None,
    })
}

/// `before = Other` or `after = Other`.
pub struct Rule {
    pub key: Ident,
    pub other: Type,
}

/// A struct that stands for the tuple of its fields.
pub struct Group {
    pub kind: GroupKind,
    pub vis: Visibility,
    pub ident: Ident,
    pub generics: Generics,
    pub fields: syn::Fields,
    pub root: Option<Path>,
}

#[derive(Clone, Copy)]
pub enum GroupKind {
    Query,
    Bundle,
}

impl GroupKind {
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Query => "query",
            Self::Bundle => "bundle",
        }
    }
}
