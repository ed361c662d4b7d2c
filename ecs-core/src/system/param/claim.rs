//! What parameters borrow, which of them clash, and what to tell the programmer then.

use std::any::{TypeId, type_name};

use super::Param;
use crate::json::short_name;
use crate::query::{Accesses, Condition, Query, ViewQuery};
use crate::storage::{ComponentType, Storage, Tables};

/// What one parameter borrows.
#[allow(missing_docs)]
pub enum Claim {
    View(Box<ViewClaim>),
    Resource(ResourceClaim),
    /// The index of a type, which the function brings up to date.
    Index(ComponentType, fn(&mut Storage)),
    /// The event on this channel.
    Event(usize),
    Commands,
    World,
    Time,
    /// It reads only what no parameter can change.
    Nothing,
}

/// See [`Claim`].
pub struct ViewClaim {
    /// In the order of the terms.
    pub(crate) accesses: Accesses,
    pub(crate) matches: fn(&Tables, usize) -> u64,
    condition: Condition,
    is_sparse: bool,
}

/// See [`Claim`].
#[derive(Clone, Copy)]
pub struct ResourceClaim {
    pub(crate) id: TypeId,
    pub(crate) path: &'static str,
    pub(crate) writes: bool,
    pub(crate) is_optional: bool,
}

impl Claim {
    pub(crate) fn view<Q: ViewQuery>() -> Self {
        let mut accesses = Accesses::new();
        Q::Query::accesses(&mut accesses);
        Self::View(Box::new(ViewClaim {
            accesses,
            matches: Q::Query::tables,
            condition: Q::condition(),
            is_sparse: Q::Query::SPARSE,
        }))
    }

    pub(crate) fn resource<T: 'static>(writes: bool, is_optional: bool) -> Self {
        Self::Resource(ResourceClaim {
            id: TypeId::of::<T>(),
            path: type_name::<T>(),
            writes,
            is_optional,
        })
    }

    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::View(a), Self::View(b)) => {
                let mut contested = a.contested(b).peekable();
                // A sparse set is borrowed whole.
                contested.peek().is_some()
                    && (a.condition.overlaps(&b.condition)
                        || contested.any(ComponentType::is_sparse))
            }
            (Self::Resource(a), Self::Resource(b)) => a.id == b.id && (a.writes || b.writes),
            (Self::Event(_), Self::Event(_) | Self::Time) | (Self::Time, Self::Event(_)) => true,
            (Self::Time, _) | (_, Self::Time) => false,
            (Self::Commands, Self::Commands) | (Self::World, _) | (_, Self::World) => true,
            _ => false,
        }
    }

    /// Whether a later function must wait for this claim to end, though one function may have both.
    #[cfg(feature = "rayon")]
    pub(crate) fn outdates(&self, later: &Self) -> bool {
        matches!((self, later), (Self::View(view), Self::Index(component, _))
    if view.accesses.iter().any(|it| it.writes && it.component == *component))
    }

    /// Whether the function can change the world through it.
    pub(crate) fn writes(&self) -> bool {
        match self {
            Self::View(view) => view.accesses.iter().any(|it| it.writes),
            Self::Resource(resource) => resource.writes,
            other => matches!(other, Self::Commands | Self::World),
        }
    }

    pub(crate) fn borrows(&self, component: ComponentType) -> bool {
        matches!(self, Self::View(view) if view.borrows(component))
    }
}

impl ViewClaim {
    fn borrows(&self, component: ComponentType) -> bool {
        (self.accesses.iter()).any(|access| access.component == component)
    }

    /// The types that both borrow, and at least one writes.
    fn contested(&self, other: &Self) -> impl Iterator<Item = ComponentType> {
        let own = self.accesses.iter();
        let found = own.filter(|a| other.accesses.iter().any(|b| a.clashes_with(b)));
        found.map(|access| access.component)
    }

    /// A type that it writes, and borrows a second time.
    fn repeated(&self) -> Option<ComponentType> {
        let mut own = self.accesses.iter().enumerate();
        let found = own.find(|(nth, a)| self.accesses[..*nth].iter().any(|b| a.clashes_with(b)));
        found.map(|(_, access)| access.component)
    }

    /// A filter that would keep `other` off this view's entities, and whether this view has to
    /// borrow the filter's type. One that it merely filters by is the likelier to be meant.
    fn filter_for(&self, other: &Self) -> Option<(bool, String)> {
        let certain = self.condition.certain();
        let (component, wanted) = certain
            .filter(|&own| !other.condition.certain().any(|theirs| theirs == own))
            .filter(|&(component, _)| !other.borrows(component))
            .min_by_key(|&(component, _)| self.borrows(component))?;
        let filter = if wanted { "Without" } else { "With" };
        let text = format!("{filter}<{}>", short_name(component.path()));
        Some((self.borrows(component), text))
    }
}

/// One parameter of a function.
pub struct Declared {
    /// What messages call it.
    pub(crate) label: String,
    pub(crate) claim: Claim,
}

impl Declared {
    /// The parameter at `position`, from 1. Its name is known only to `#[system]`, and may be empty.
    pub fn new(position: usize, name: &str, claim: Claim) -> Self {
        let label = match name {
            "" => format!("parameter {position}"),
            name => format!("`{name}`"),
        };
        Self { label, claim }
    }

    pub(crate) fn unnamed<P: Param>(position: usize) -> Self {
        let label = format!("parameter {position} (`{}`)", short_name(type_name::<P>()));
        let claim = P::claim();
        Self { label, claim }
    }
}

/// Why these parameters cannot be borrowed together, and how to mend that.
pub(crate) fn mistake(params: &[Declared]) -> Option<String> {
    params.iter().enumerate().find_map(|(nth, param)| {
        if let Claim::View(view) = &param.claim
            && let Some(component) = view.repeated()
        {
            let label = &param.label;
            return Some(format!(
                "{label} borrows {component:?} mutably and a second time; name it once"
            ));
        }
        let mut earlier = params[..nth].iter();
        let first = earlier.find(|other| other.claim.clashes_with(&param.claim))?;
        Some(describe_clash(first, param))
    })
}

fn describe_clash(first: &Declared, second: &Declared) -> String {
    let both = format!("{} and {}", first.label, second.label);
    match (&first.claim, &second.claim) {
        (Claim::View(a), Claim::View(b)) => {
            if let Some(component) = a.contested(b).find(|one| one.is_sparse()) {
                return format!(
                    "{both} borrow the sparse {component:?}, and one of them writes it; a sparse \
                     set is borrowed whole, so take one view, or remove `sparse`"
                );
            }
            let component = a.contested(b).next().map_or("", ComponentType::type_name);
            let note = if a.is_sparse || b.is_sparse {
                " (a sparse component cannot keep views apart)"
            } else {
                ""
            };
            let fixes = [(a.filter_for(b), second), (b.filter_for(a), first)].into_iter();
            let fixes = fixes.filter_map(|(filter, param)| Some((filter?, &param.label)));
            let fix = match fixes.min_by_key(|((is_borrowed, _), _)| *is_borrowed) {
                Some(((_, filter), label)) => format!("add `{filter}` to {label}"),
                None => "give one `With<T>` and the other `Without<T>`, for a component `T` that \
                         tells their entities apart"
                    .to_owned(),
            };
            format!(
                "{both} could borrow the same entity's {component}, and one of them writes it{note}; \
                 {fix}, or take one view and call `get_disjoint_mut`"
            )
        }
        (Claim::Event(_), _) | (_, Claim::Event(_)) => format!(
            "{both} clash: a system for an event takes one `On`, and neither `dt` nor the whole \
             world; take `Commands` and views, or add a second system"
        ),
        (Claim::World, _) | (_, Claim::World) => {
            format!(
                "{both} clash, as one is the whole world; take that alone, and call `run` on it"
            )
        }
        (Claim::Resource(resource), _) => format!(
            "{both} borrow the resource {0}, and one of them writes it; take one `ResMut<{0}>`",
            short_name(resource.path)
        ),
        _ => format!("{both} are both `Commands`; take one"),
    }
}
