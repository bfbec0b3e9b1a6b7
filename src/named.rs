//! Enums whose variants have one name, for menus, options and JSON.

use strum::{EnumMessage, VariantArray};

/// A closed set of choices, each with a fixed name.
pub trait Named: Copy + PartialEq + 'static {
    /// Every choice, in display order.
    const ALL: &'static [Self];

    /// The name that users type and read.
    fn name(self) -> &'static str;

    /// A few words on what the choice means.
    fn meaning(self) -> &'static str;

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

impl<T> Named for T
where
    T: Copy + PartialEq + VariantArray + EnumMessage + Into<&'static str>,
{
    const ALL: &'static [Self] = T::VARIANTS;

    fn name(self) -> &'static str {
        self.into()
    }

    fn meaning(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}

/// Joins items for a message: `a, b, c`.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
