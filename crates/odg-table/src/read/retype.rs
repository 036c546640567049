//! Columns of a Parquet file that must be read as another type than the `parquet` crate would take.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type;
use parquet::errors::Result;

#[derive(Clone, Copy)]
pub(super) struct Retype {
    /// Reads the INT96 timestamps of Spark and Hive as Spark does. In nanoseconds, years outside
    /// 1677 to 2262 wrap around, and Spark cannot read what is written.
    pub int96_as_micros: bool,
    /// Widens dictionary keys to 32 bits, to make room for the levels of other files.
    pub wide_keys: bool,
}

pub(super) fn has_arrow_schema(metadata: &ArrowReaderMetadata) -> bool {
    let mut notes = metadata.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    notes.any(|note| note.key == "ARROW:schema")
}

impl Retype {
    pub fn apply(self, metadata: ArrowReaderMetadata) -> Result<ArrowReaderMetadata> {
        let mut leaves =
            metadata.parquet_schema().columns().iter().map(|leaf| leaf.physical_type());
        // INT96 timestamps are taken as UTC, unless a stored Arrow schema gives their zone.
        let (schema, zone) = (metadata.schema(), (!has_arrow_schema(&metadata)).then_some("UTC"));
        let fields = Vec::from_iter(
            schema.fields().iter().map(|field| self.field(field, zone, &mut leaves)),
        );
        if fields == schema.fields()[..] {
            return Ok(metadata);
        }
        let schema = Schema::new_with_metadata(fields, schema.metadata().clone());
        let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
        ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)
    }

    /// `field` with the type to read it as. `leaves` yields the physical types of the leaf columns.
    fn field(
        self,
        field: &FieldRef,
        zone: Option<&str>,
        leaves: &mut impl Iterator<Item = Type>,
    ) -> FieldRef {
        use DataType::*;
        let mut inner = |field: &FieldRef| self.field(field, zone, leaves);
        let data_type = match field.data_type() {
            Struct(fields) => Struct(fields.iter().map(inner).collect()),
            List(item) => List(inner(item)),
            LargeList(item) => LargeList(inner(item)),
            FixedSizeList(item, size) => FixedSizeList(inner(item), *size),
            Map(entries, sorted) => Map(inner(entries), *sorted),
            leaf => match (leaf, leaves.next()) {
                (Timestamp(TimeUnit::Nanosecond, own), Some(Type::INT96))
                    if self.int96_as_micros =>
                {
                    Timestamp(TimeUnit::Microsecond, own.clone().or(zone.map(Into::into)))
                }
                // The reader panics on these, and pandas too reads them back as plain values.
                (Dictionary(_, values), Some(Type::BOOLEAN | Type::INT96)) => (**values).clone(),
                (Dictionary(keys, values), _)
                    if self.wide_keys && keys.primitive_width() < Some(4) =>
                {
                    Dictionary(Int32.into(), values.clone())
                }
                _ => return field.clone(),
            },
        };
        Arc::new((**field).clone().with_data_type(data_type))
    }
}
