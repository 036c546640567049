//! Parts by name: what a recipe is built from, and what listings show.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::param::{ParamInfo, Values};
use crate::{Error, Part, Result, Spec};

/// A part that can be built from a recipe. [`part!`](crate::part) implements it.
pub trait Declared: Part + Default + 'static {
    /// Its doc comment.
    const DOC: &'static str;

    /// Its parameters.
    fn params() -> Vec<ParamInfo>;

    /// Sets the parameters that `spec` states. Other keys are not looked at.
    fn configure(self, spec: &Spec, parts: &Catalogue) -> Result<Self>;
}

/// A kind of part, such as `dyn SampleGenerator<f64>`.
pub trait Kind: Part + 'static {
    /// Its name in listings and messages.
    const NAME: &'static str;
}

/// Says that a `P` is of this kind.
pub trait KindOf<P>: Kind {
    /// Hides the part's type.
    fn erase(part: P) -> Arc<Self>;
}

/// Makes a trait with one float parameter a [`Kind`] of part.
#[macro_export]
macro_rules! kind {
    ($trait:ident, $name:literal) => {
        impl<F: $crate::Float> $crate::Kind for dyn $trait<F> {
            const NAME: &'static str = $name;
        }

        impl<F: $crate::Float, P: $trait<F> + 'static> $crate::KindOf<P> for dyn $trait<F> {
            fn erase(part: P) -> ::std::sync::Arc<Self> {
                ::std::sync::Arc::new(part)
            }
        }
    };
}

/// A crate's list of built-in parts. It exports each, and writes the crate's `register` function.
#[macro_export]
macro_rules! built_in {
    ($trait:ident<$F:ident>: $($(#[$condition:meta])? $module:ident::$part:ident $(<$float:ident>)?),+ $(,)?) => {
        $($(#[$condition])? pub use $module::$part;)+

        /// Adds these parts to `catalogue`, for rows of one float type.
        pub fn register<$F: $crate::Float>(catalogue: &mut $crate::Catalogue) {
            $($(#[$condition])? catalogue.add::<dyn $trait<$F>, $part$(<$float>)?>();)+
        }
    };
}

/// A part that recipes can name.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PartInfo {
    /// The kind of part, such as "generator".
    pub kind: &'static str,
    /// What it does, in one line.
    pub about: String,
    /// Its name, and its parameters with their defaults.
    pub defaults: Spec,
    /// The meaning and limits of each parameter.
    pub params: Vec<ParamInfo>,
    /// A constructor for each float type, under the ids of its kind and of its own type.
    builders: Vec<(TypeId, TypeId, Builder)>,
}

type Builder = fn(&Spec, &Catalogue) -> Result<Box<dyn Any>>;

/// Parts that can be built by name. The default has none.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    parts: Vec<PartInfo>,
}

impl Catalogue {
    /// Adds `P` as a part of the kind `K`. A name that two parts have cannot be built.
    pub fn add<K: KindOf<P> + ?Sized, P: Declared>(&mut self) {
        let build: Builder =
            |spec, parts| Ok(Box::new(K::erase(P::default().configure(spec, parts)?)));
        let mut part = PartInfo {
            kind: K::NAME,
            about: first_paragraph(P::DOC),
            defaults: P::default().spec(),
            params: P::params(),
            builders: vec![(TypeId::of::<K>(), TypeId::of::<P>(), build)],
        };
        match self.position(K::NAME, &part.defaults.name) {
            Some(at) => {
                part.builders.append(&mut self.parts[at].builders);
                self.parts[at] = part;
            }
            None => {
                let last = self.parts.iter().rposition(|other| other.kind == K::NAME);
                self.parts.insert(last.map_or(self.parts.len(), |last| last + 1), part);
            }
        }
    }

    /// The parts, grouped by kind.
    pub fn parts(&self) -> &[PartInfo] {
        &self.parts
    }

    /// The parts that the parameter `key` accepts; none if it takes a plain value.
    pub fn parts_for<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a PartInfo> {
        let mut params = self.parts.iter().flat_map(|part| &part.params);
        let kind = params.find_map(|param| match param.values {
            Values::Part(kind) if param.key == key => Some(kind),
            _ => None,
        });
        self.parts.iter().filter(move |part| part.kind == kind.unwrap_or(key))
    }

    /// Builds the part that `spec` names. A name or key that is not known is an error.
    pub fn build<K: Kind + ?Sized>(&self, spec: &Spec) -> Result<Arc<K>> {
        self.build_allowing(spec, &[])
    }

    /// Like [`Self::build`], where `spec` may also have the keys of `others`.
    pub fn build_allowing<K: Kind + ?Sized>(
        &self,
        spec: &Spec,
        others: &[ParamInfo],
    ) -> Result<Arc<K>> {
        let names = self.parts_for(K::NAME).map(|part| &*part.defaults.name);
        let at = self.position(K::NAME, &spec.name);
        let part = &self.parts[at.ok_or_else(|| Error::unknown(K::NAME, &spec.name, names))?];
        let (name, keys) = (&part.defaults.name, part.params.iter().chain(others).map(|p| p.key));
        let mut builders = part.builders.iter().filter(|(kind, ..)| *kind == TypeId::of::<K>());
        let other_float = || Error::part(name, "it does not take this float type");
        let (_, own, build) = builders.next().ok_or_else(other_float)?;
        if builders.any(|(_, other, _)| other != own) {
            return Err(Error::part(
                name,
                "two parts are registered under this name; rename yours",
            ));
        }
        let is_unknown = |key: &str| keys.clone().all(|known| known != key);
        if let Some((key, _)) = spec.params.iter().find(|(key, _)| is_unknown(key)) {
            return Err(Error::unknown(&format!("key of `{name}`:"), key, keys));
        }
        Ok(*build(spec, self)?.downcast().map_err(|_| other_float())?)
    }

    fn position(&self, kind: &str, name: &str) -> Option<usize> {
        let is_it = |part: &PartInfo| part.defaults.name.eq_ignore_ascii_case(name);
        self.parts.iter().position(|part| part.kind == kind && is_it(part))
    }
}

/// The first paragraph of a doc comment, as one line of plain text with no full stop.
pub(crate) fn first_paragraph(doc: &str) -> String {
    let lines = doc.lines().map(str::trim).take_while(|line| !line.is_empty());
    Vec::from_iter(lines).join(" ").replace('`', "").trim_end_matches('.').to_owned()
}
