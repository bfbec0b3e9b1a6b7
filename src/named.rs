//! Enums whose variants have one name, shared by the command line, JSON and the panel.

/// A closed set of choices, each with a fixed lower-case name.
pub trait Named: Copy + PartialEq + 'static {
    /// Every choice, in display order.
    const ALL: &'static [Self];

    /// The name that users type and read.
    fn name(self) -> &'static str;

    /// The choice with this name.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name() == name)
    }

    /// The following choice, wrapping round.
    fn next(self) -> Self {
        let after = Self::ALL.iter().skip_while(|&&choice| choice != self).nth(1);
        *after.unwrap_or(&Self::ALL[0])
    }
}

macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        pub enum $name {
            $($(#[$variant_meta])* #[cfg_attr(feature = "cli", value(name = $text))] $variant,)+
        }

        impl $crate::Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::Named::name(*self))
            }
        }
    };
}
pub(crate) use named_enum;

/// Joins items for a message: `a, b, c`.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
