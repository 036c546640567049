//! What a table's source declares about its columns. This overrides what their cells suggest.

use arrow_schema::{DataType, Field, Schema};

use crate::cell::pattern::Pattern;
use crate::cell::text::is_text;
use crate::cell::words::{Gaps, LevelRules};

/// What the text in a column stands for.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Content {
    /// The source does not say, or the column's type is not text.
    #[default]
    Unstated,
    Numbers,
    Dates(Pattern),
    /// Words as they are spelled, even where they look like numbers or dates.
    Text,
    /// The same, and known to be levels.
    Levels,
}

/// What a column is there for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Purpose {
    #[default]
    Unstated,
    Label,
    /// It is neither a feature nor the label.
    Carried,
    /// Carried, and no two rows may share a value: the unnamed index of a pandas frame.
    RowLabels,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Declaration {
    pub content: Content,
    pub gaps: Gaps,
    pub purpose: Purpose,
    /// No cell has been seen to hold anything, so far as the header or the first rows tell.
    pub seems_empty: bool,
}

impl Declaration {
    /// The declarations of a table whose columns have Arrow types.
    pub fn of_typed(schema: &Schema) -> Vec<Self> {
        let index = pandas_index(schema);
        let declare = |field: &Field| {
            let (content, stored) = match field.data_type() {
                DataType::Dictionary(_, values) => (Content::Levels, &**values),
                text if is_text(text) => (Content::Text, text),
                other => (Content::Unstated, other),
            };
            let unnamed = field.name().starts_with("__index_level_");
            let is_wide_integer = stored.is_integer() && stored.primitive_width() >= Some(4);
            let purpose = match unnamed || index.contains(field.name()) {
                true if unnamed && index.len() < 2 && is_wide_integer => Purpose::RowLabels,
                true => Purpose::Carried,
                false => Purpose::Unstated,
            };
            let gaps = if is_text(stored) { Gaps::Empty } else { Gaps::Words };
            Self { content, gaps, purpose, seems_empty: *stored == DataType::Null }
        };
        schema.fields().iter().map(|field| declare(field)).collect()
    }

    pub fn rules(&self) -> LevelRules {
        LevelRules {
            gaps: self.gaps,
            exact: matches!(self.content, Content::Text | Content::Levels),
        }
    }
}

/// The columns in which pandas stored a frame's index.
fn pandas_index(schema: &Schema) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct Frame {
        /// A `RangeIndex` is described here by an object, and has no column.
        index_columns: Vec<serde_json::Value>,
    }
    let names = || {
        let frame: Frame = serde_json::from_str(schema.metadata().get("pandas")?).ok()?;
        let columns = frame.index_columns.iter();
        Some(columns.filter_map(|column| Some(column.as_str()?.into())).collect())
    };
    names().unwrap_or_default()
}
