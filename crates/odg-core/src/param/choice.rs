use crate::{Error, Result, Value};

/// An enum whose variants have names in recipes and on the command line.
pub trait Choice: Copy + 'static {
    /// Every variant.
    const ALL: &'static [Self];

    /// The variant's name.
    fn name(self) -> &'static str;

    /// The variant called `text`, in any letter case. An error names `parameter`.
    fn parse(parameter: &str, text: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|choice| choice.name()).collect();
            Error::parameter(parameter, format!("one of {}", names.join(", ")), text)
        })
    }
}

impl<C: Choice> From<C> for Value {
    fn from(choice: C) -> Self {
        Self::Text(choice.name().to_owned())
    }
}

/// Declares an enum together with its [`Choice`] names.
#[macro_export]
macro_rules! choice {
    ($(#[$meta:meta])* $vis:vis enum $type:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $type {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $crate::param::Choice for $type {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl ::std::fmt::Display for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad($crate::param::Choice::name(*self))
            }
        }
    };
}
