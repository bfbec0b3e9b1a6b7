//! The arguments that name a sky and a view: read from the command line, and written back to one.

mod adjust;
mod painting;
mod reading;
mod sky;
mod view;

pub use adjust::{AdjustArgs, SunPlace, sun_place};
pub use painting::PaintingArgs;
pub use reading::{ReadingArgs, reading_option};
pub use sky::SkyArgs;
pub use view::ViewArgs;

use std::ops::RangeInclusive;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use welkin::Named;
use welkin::camera::Heading;

/// A request that is wrong whatever the files hold.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub &'static str);

/// A parser for one of the library's choices, whose meanings become the help.
pub fn choice<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let values = T::ALL.iter().map(|value| PossibleValue::new(value.name()).help(value.meaning()));
    PossibleValuesParser::new(values).try_map(|name| T::from_name(&name).ok_or("unknown name"))
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path or option holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// A parser for numbers in a range. It refuses NaN too.
pub fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

pub fn finite(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.abs() <= 1e12)
        .ok_or_else(|| "expected a finite number".into())
}

pub fn exposure(text: &str) -> Result<f32, String> {
    within(-64.0..=64.0)(text)
}

pub fn three_numbers(text: &str) -> Result<[f32; 3], String> {
    let numbers: Vec<f32> = text.split(',').map(finite).collect::<Result<_, _>>()?;
    numbers
        .try_into()
        .map_err(|_| "expected three numbers with commas between, such as 90,0,0".into())
}

pub fn heading(text: &str) -> Result<Heading, String> {
    match text.split(',').map(finite).collect::<Result<Vec<_>, _>>()?[..] {
        [yaw] => Ok(Heading::new(yaw, 0.0, 0.0)),
        [yaw, pitch, roll] => Ok(Heading::new(yaw, pitch, roll)),
        _ => Err("expected a yaw such as 90, or a yaw, pitch and roll such as 90,5,0".into()),
    }
}
