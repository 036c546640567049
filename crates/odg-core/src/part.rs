use std::fmt;

use crate::{Footprint, Spec};

/// What all parts have in common. `impl Part for MyPart {}` is enough for a part of your own.
#[auto_impl::auto_impl(Arc)]
pub trait Part: fmt::Debug + Send + Sync {
    /// The part's name and parameters, as a recipe states them.
    fn spec(&self) -> Spec {
        Spec::new(std::any::type_name::<Self>())
    }

    /// Which majority rows the part looks at. Declaring less than all of them lets it run on
    /// data larger than memory.
    fn footprint(&self) -> Footprint {
        Footprint::EVERYTHING
    }
}

/// Declares a part, with each parameter's name, type, default, limits and meaning in one place.
///
/// The part gets `Default`, [`Part`], a setter for each parameter, and what a registry needs to
/// build and list it. A setter returns a `Result` if its parameter has [limits](crate::param::Limits).
/// Listings show the first paragraph of each doc comment. With no `footprint`, the part may look at
/// any row.
///
/// ```
/// use odg_core::{Footprint, Part, part};
///
/// part! {
///     /// Looks at the rows nearby.
///     #[part("nearby", footprint = |part| Footprint::nearest(part.k))]
///     pub struct Nearby {
///         /// The number of nearest rows.
///         k: usize = 5 => AtLeast(1),
///     }
/// }
///
/// assert_eq!(Nearby::default().k(3)?.spec().get("k"), Some(&3.into()));
/// assert!(Nearby::default().k(0).is_err());
/// # Ok::<(), odg_core::Error>(())
/// ```
///
/// `#[part("name", new)]` gives a part of one parameter a constructor that takes it. A part that
/// holds other parts is written as `struct Name<F>`, and gets no setters.
///
/// For a struct that you write yourself, `part!(Nearby, "nearby", [k], |part| …)` implements only
/// [`Part`]. That suits a part which holds data, and so cannot come from a recipe.
#[macro_export]
macro_rules! part {
    ($(#[doc = $doc:literal])+ #[part($($head:tt)+)] $vis:vis struct $type:ident;) => {
        $(#[doc = $doc])+
        #[derive(Debug, Clone, Copy, PartialEq, Default)]
        $vis struct $type;

        $crate::part!(@declare $type, [$($doc)+], ($($head)+), []);
    };
    ($(#[doc = $doc:literal])+ #[part($name:literal, new $($head:tt)*)] $vis:vis struct $type:ident {
        $(#[doc = $meaning:literal])+ $key:ident: $of:ty = $default:expr $(=> $limits:expr)? $(,)?
    }) => {
        $crate::part!($(#[doc = $doc])+ #[part($name $($head)*)] $vis struct $type {
            $(#[doc = $meaning])+ $key: $of = $default $(=> $limits)?
        });

        impl $type {
            #[doc = concat!("The part with this [`", stringify!($key), "`](Self::", stringify!($key), ").")]
            pub fn new($key: $of) -> $crate::part!(@checked $($limits)?) {
                Self::DEFAULT.$key($key)
            }
        }
    };
    ($(#[doc = $doc:literal])+ #[part($($head:tt)+)] $vis:vis struct $type:ident {
        $($(#[doc = $meaning:literal])+
        $key:ident: $of:ty = $default:expr $(=> $limits:expr)?),+ $(,)?
    }) => {
        $(#[doc = $doc])+
        #[derive(Debug, Clone, Copy, PartialEq)]
        $vis struct $type {
            $($key: $of),+
        }

        impl Default for $type {
            fn default() -> Self {
                Self::DEFAULT
            }
        }

        #[allow(dead_code)]
        impl $type {
            /// The part with each parameter at its default.
            pub const DEFAULT: Self = Self { $($key: $default),+ };

            /// The parameters, in the order of their declaration.
            pub fn values(self) -> ($($of,)+) {
                ($(self.$key,)+)
            }

            $($crate::part!(@setter [$($meaning)+] $key: $of = $default $(=> $limits)?);)+
        }

        $crate::part!(@declare $type, [$($doc)+], ($($head)+),
            [$([$($meaning)+] $key: $of $(=> $limits)?),+]);
    };
    ($(#[doc = $doc:literal])+ #[part($($head:tt)+)] $vis:vis struct $type:ident<$float:ident> {
        $($(#[doc = $meaning:literal])+
        $shown:vis $key:ident: $of:ty = $default:expr $(=> $limits:expr)?),+
        $(; $state:ident: $state_type:ty)? $(,)?
    }) => {
        $(#[doc = $doc])+
        #[derive(Clone)]
        #[must_use]
        $vis struct $type<$float> {
            $($(#[doc = $meaning])+ $shown $key: $of,)+
            $($state: $state_type,)?
        }

        impl<$float> ::std::fmt::Debug for $type<$float> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.debug_struct(stringify!($type))$(.field(stringify!($key), &self.$key))+.finish()
            }
        }

        impl<$float: $crate::Float> Default for $type<$float> {
            fn default() -> Self {
                Self { $($key: $default,)+ $($state: Default::default())? }
            }
        }

        $crate::part!(@declare $type<$float>, [$($doc)+], ($($head)+),
            [$([$($meaning)+] $key: $of $(=> $limits)?),+]);
    };

    (@setter [$($meaning:literal)+] $key:ident: $of:ty = $default:expr) => {
        $(#[doc = $meaning])+
        #[doc = concat!("\n\nThe default is `", stringify!($default), "`.")]
        #[must_use]
        pub fn $key(mut self, $key: $of) -> Self {
            self.$key = $key;
            self
        }
    };
    (@setter [$($meaning:literal)+] $key:ident: $of:ty = $default:expr => $limits:expr) => {
        $(#[doc = $meaning])+
        #[doc = concat!("\n\nThe default is `", stringify!($default), "`, and the limits are `")]
        #[doc = concat!(stringify!($limits), "`.")]
        pub fn $key(mut self, $key: impl $crate::param::Argument<$of>) -> $crate::Result<Self> {
            self.$key = $crate::part!(@limits $limits).check(stringify!($key), $key.value())?;
            Ok(self)
        }
    };
    (@checked) => { Self };
    (@checked $limits:expr) => { $crate::Result<Self> };
    (@limits) => { $crate::param::Limits::Any };
    (@limits $limits:expr) => {{
        use $crate::param::Limits::*;
        $limits
    }};
    (@declare $type:ident $(<$float:ident>)?, $docs:tt, ($name:literal), $params:tt) => {
        $crate::part!(@declare $type $(<$float>)?, $docs,
            ($name, footprint = |_| $crate::Footprint::EVERYTHING), $params);
    };
    (@declare $type:ident $(<$float:ident>)?, [$($doc:literal)+],
        ($name:literal, footprint = $footprint:expr),
        [$([$($meaning:literal)+] $key:ident: $of:ty $(=> $limits:expr)?),*]
    ) => {
        $crate::part!(@part ($($float)?) $type$(<$float>)?, $name, [$($key),*], $footprint);

        $(const _: () = assert!(
            $crate::param::is_free($name, stringify!($key)),
            concat!("recipes reserve the key `", stringify!($key), "`; rename the parameter"),
        );)*

        impl$(<$float: $crate::Float>)? $crate::Declared for $type$(<$float>)? {
            const DOC: &'static str = concat!($($doc, "\n"),+);

            fn params() -> Vec<$crate::param::ParamInfo> {
                vec![$($crate::param::ParamInfo::new::<$of>(
                    stringify!($key),
                    concat!($($meaning, "\n"),+),
                    $crate::part!(@limits $($limits)?),
                )),*]
            }

            #[allow(unused_mut, unused_variables)]
            fn configure(
                mut self,
                spec: &$crate::Spec,
                parts: &$crate::Catalogue,
            ) -> $crate::Result<Self> {
                $(if let Some(value) = spec.get(stringify!($key)) {
                    let value = $crate::param::Parameter::read(stringify!($key), value, parts)?;
                    self.$key = $crate::part!(@limits $($limits)?).check(stringify!($key), value)?;
                })*
                Ok(self)
            }
        }
    };
    (@part ($($float:ident)?) $type:ty, $name:literal, [$($key:ident),*], $footprint:expr) => {
        impl$(<$float: $crate::Float>)? $crate::Part for $type {
            fn spec(&self) -> $crate::Spec {
                $crate::Spec::new($name)$(.with(stringify!($key), Clone::clone(&self.$key)))*
            }

            fn footprint(&self) -> $crate::Footprint {
                let footprint: fn(&Self) -> $crate::Footprint = $footprint;
                footprint(self)
            }
        }
    };
    ($type:ty, $name:literal, [$($key:ident),*], $footprint:expr) => {
        $crate::part!(@part () $type, $name, [$($key),*], $footprint);
    };
}
