//! The text of a schedule, such as `v1 tile_rows=6 pack=off`.
//!
//! Users commit these strings, so version 1 is frozen: no name may go, change its meaning, lose a value, or fit
//! fewer functions. `tests/schedules` pins all that.

use std::fmt;
use std::str::FromStr;

use super::{Knob, Tuning};

const VERSION: &str = "v1";
const SWITCH: [&str; 2] = ["off", "on"];

impl Knob {
    fn is_switch(self) -> bool {
        self.legal() == (0..=1)
    }

    fn read(self, text: &str) -> Option<u32> {
        if self.is_switch() {
            return SWITCH.iter().position(|word| *word == text).map(|value| value as u32);
        }
        text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// Its values, in words.
    fn values(self) -> String {
        let (least, most) = self.legal().into_inner();
        if self.is_switch() {
            "`on` or `off`".into()
        } else {
            format!("a whole number from {least} to {most}")
        }
    }
}

impl Tuning {
    fn with_setting(self, setting: &str) -> Result<Self, String> {
        let Some((name, value)) = setting.split_once('=').filter(|(name, _)| !name.is_empty()) else {
            return Err(format!(
                "expected a setting such as `vectors=4`, with no spaces in it, but found `{setting}`"
            ));
        };
        let Some(knob) = Knob::ALL.into_iter().find(|knob| knob.name() == name) else {
            let names = Knob::ALL.map(Knob::name).join("`, `");
            return Err(format!("a schedule has no setting `{name}`\nhelp: the settings are `{names}`"));
        };
        if self.settings().any(|(earlier, _)| earlier == knob) {
            return Err(format!("`{name}` is set twice"));
        }
        knob.read(value)
            .and_then(|value| self.with(knob, value))
            .ok_or_else(|| format!("`{name}` must be {}, but it is `{value}`", knob.values()))
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(VERSION)?;
        self.settings().try_for_each(|(knob, value)| match knob.is_switch() {
            true => write!(f, " {}={}", knob.name(), SWITCH[value as usize]),
            false => write!(f, " {}={value}", knob.name()),
        })
    }
}

impl FromStr for Tuning {
    /// The message, perhaps with help on a second line.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split_whitespace();
        let is_version = |word: &str| word.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
        match words.next() {
            Some(VERSION) => words.try_fold(Self::default(), Self::with_setting),
            Some(word) if is_version(word) => Err(format!(
                "this schedule is in format `{word}`, but this release of Morok reads only `{VERSION}`\n\
                 help: update Morok, or run `morok tune` again"
            )),
            _ => Err(format!(
                "a schedule starts with its format, as in \"{VERSION} vectors=4\"\n\
                 help: `morok tune FILE FUNCTION` prints one"
            )),
        }
    }
}
