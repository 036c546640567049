//! The recipe file: `version = 1`, an optional `ratio`, then one `[[step]]` table for each step.
//! A part is a table with its name under `part`, or just its name.

use odg_core::param::Parameter;
use odg_core::{Catalogue, Error, Result, Spec, Value};
use toml::Table;

const VERSION: i64 = 1;
const KEYS: [&str; 3] = ["version", "ratio", "step"];
const NAME_KEY: &str = "part";
/// Recipes are a few hundred bytes.
const MAX_BYTES: usize = 1 << 20;

pub(crate) fn read(text: &str) -> Result<(Vec<Spec>, Option<f64>)> {
    if text.len() > MAX_BYTES {
        return Err(Error::Recipe(format!("a recipe has at most {MAX_BYTES} bytes")));
    }
    let file: Table = text.parse().map_err(|error| Error::Recipe(format!("{error}")))?;
    let problem = |text: String| Err(Error::Recipe(text));
    match file.get("version") {
        Some(toml::Value::Integer(VERSION)) | None => {}
        Some(other) => {
            return problem(format!(
                "the recipe has version {other}, but this release reads version {VERSION}"
            ));
        }
    }
    if let Some(key) = file.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(Error::unknown("key", key, KEYS));
    }
    if !file.contains_key("version") {
        return problem(format!("a recipe starts with `version = {VERSION}`"));
    }
    let number = |ratio| f64::read("ratio", &read_value("ratio", ratio)?, &Catalogue::default());
    let ratio = file.get("ratio").map(number).transpose()?;
    let steps = match file.get("step") {
        None => Some(Vec::new()),
        Some(steps) => {
            steps.as_array().and_then(|steps| steps.iter().map(toml::Value::as_table).collect())
        }
    };
    let Some::<Vec<&Table>>(steps) = steps else {
        return problem("each step starts with `[[step]]`".to_owned());
    };
    Ok((steps.into_iter().map(|step| read_part("step", step)).collect::<Result<_>>()?, ratio))
}

fn read_part(place: &str, table: &Table) -> Result<Spec> {
    let Some(name) = table.get(NAME_KEY).and_then(toml::Value::as_str) else {
        return Err(Error::Recipe(format!("`{place}` needs a name, as in `{NAME_KEY} = \"…\"`")));
    };
    let params = table.iter().filter(|(key, _)| *key != NAME_KEY);
    let params = params.map(|(key, value)| Ok((key.clone(), read_value(key, value)?)));
    Ok(Spec { name: name.to_owned(), params: params.collect::<Result<_>>()? })
}

fn read_value(key: &str, value: &toml::Value) -> Result<Value> {
    Ok(match value {
        toml::Value::Integer(value) => Value::Integer(*value),
        toml::Value::Float(value) => Value::Number(*value),
        toml::Value::Boolean(value) => Value::Flag(*value),
        toml::Value::String(value) => Value::Text(value.clone()),
        toml::Value::Table(part) => Value::Part(read_part(key, part)?),
        other => return Err(Error::parameter(key, "a number, a name or a part", other)),
    })
}

pub(super) fn write(steps: &[Spec], ratio: Option<f64>) -> String {
    let mut text = format!("version = {VERSION}\n");
    ratio.iter().for_each(|&ratio| write_line(&mut text, "ratio", &ratio.into()));
    for step in steps {
        text += &format!("\n[[step]]\n{NAME_KEY} = {}\n", toml::Value::from(step.name.as_str()));
        step.params.iter().for_each(|(key, value)| write_line(&mut text, key, value));
    }
    text
}

/// A part that holds other parts gets a line for each, so that lines stay short enough to edit.
fn write_line(text: &mut String, key: &str, value: &Value) {
    match value {
        Value::Part(part)
            if part.params.iter().filter(|(_, value)| matches!(value, Value::Part(_))).count()
                > 1 =>
        {
            write_line(text, &format!("{key}.{NAME_KEY}"), &Value::Text(part.name.clone()));
            part.params
                .iter()
                .for_each(|(inner, value)| write_line(text, &format!("{key}.{inner}"), value));
        }
        _ => *text += &format!("{key} = {}\n", inline(value)),
    }
}

fn inline(value: &Value) -> toml::Value {
    match value {
        Value::Integer(value) => (*value).into(),
        Value::Number(value) => (*value).into(),
        Value::Flag(value) => (*value).into(),
        Value::Text(value) => value.as_str().into(),
        Value::Part(part) if part.params.is_empty() => part.name.as_str().into(),
        Value::Part(part) => {
            let params = part.params.iter().map(|(key, value)| (key.clone(), inline(value)));
            let name = (NAME_KEY.to_owned(), part.name.as_str().into());
            Table::from_iter([name].into_iter().chain(params)).into()
        }
    }
}
