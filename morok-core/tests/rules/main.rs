//! Checks each firing of each rewrite rule, and the bounds that rules rely on, against an independent meaning.
//!
//! Nothing is random. `MOROK_REACH` is how far the small integers go each side of zero: 4 unless it is set, and at
//! least 2.

mod arithmetic;
mod bounds;
mod check;
mod division;
mod engine;
mod families;
mod formula;
mod meaning;
mod normal_forms;
#[path = "../stages/rule_names.rs"]
mod rule_names;
mod values;
