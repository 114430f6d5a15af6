//! The settings in a model's files that change its results. Each is honoured, or refused by name.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The members of a JSON object. A null counts as absent.
#[derive(Clone, Default, Deserialize)]
pub struct Settings(Map<String, Value>);

impl Settings {
    /// The value of a setting, if it has one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    /// Each setting that has a value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (&**name, value))
    }

    /// The meaning of a setting's value. The first choice is that of an absent one.
    pub fn choose<T: Copy>(&self, name: &str, choices: &[(impl Clone + Into<Value>, T)]) -> Result<T> {
        self.get(name).map_or(Ok(choices[0].1), |value| choose(name, value, choices))
    }

    /// Refuses any value of a setting but these.
    pub fn allow(&self, name: &str, values: &[impl Clone + Into<Value>]) -> Result<()> {
        self.choose(name, &Vec::from_iter(values.iter().map(|value| (value.clone(), ()))))
    }

    /// Refuses these settings, unless they are empty.
    pub fn forbid(&self, names: &[&str]) -> Result<()> {
        match names.iter().find(|name| self.get(name).is_some_and(|value| *value != json!({}))) {
            Some(name) => bail!("the model has the setting `{name}`, which this program does not support"),
            None => Ok(()),
        }
    }

    /// Refuses one of transformers' models that is not plainly of this type. Others have weights of the same names.
    pub fn require_type(&self, model_type: &str) -> Result<()> {
        self.allow("model_type", &[model_type])?;
        self.forbid(&["auto_map", "pruned_heads", "quantization_config"])
    }
}

/// The meaning of a value that a setting has.
pub fn choose<T: Copy>(name: &str, value: &Value, choices: &[(impl Clone + Into<Value>, T)]) -> Result<T> {
    let known: Vec<Value> = choices.iter().map(|(known, _)| known.clone().into()).collect();
    let Some(at) = known.iter().position(|known| known == value) else {
        let known = Vec::from_iter(known.iter().map(Value::to_string)).join(", ");
        bail!("the model's `{name}` is {value}, but this program supports only {known}");
    };
    Ok(choices[at].1)
}
