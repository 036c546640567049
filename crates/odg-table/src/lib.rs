//! Typed tables to matrices and back, and the file formats that hold them.
//!
//! A [`Table`] is the rows of a file, or Arrow record batches. [`Table::labelled`] types its
//! columns, and [`Labelled::resample`] gives rows with the same columns and valid cells. [`stream`]
//! does the same for a table that is larger than memory.

mod cell;
mod chunk;
mod declared;
mod decode;
mod error;
mod grid;
mod labelled;
pub mod limits;
mod memory;
mod names;
mod piece;
mod pipeline;
mod profile;
mod profiler;
mod read;
mod report;
mod resample;
mod roles;
mod rows;
pub mod stream;
mod table;
mod typing;
mod write;

pub use cell::read_cell;
pub use chunk::Chunk;
pub use error::{Error, Place, Result, Witness};
pub use labelled::Labelled;
pub use memory::THREAD_BYTES;
pub use odg::{Method, Origin};
pub use profile::Profile;
pub use profiler::{Options, Profiler};
pub use read::{Encoding, ReadOptions, Reader};
pub use report::{Report, describe};
pub use resample::Resampled;
pub use roles::Roles;
pub use rows::{Provenance, Rows};
pub use table::{Header, Layout, Sheet, Table};
pub use typing::{Class, Column, Kind, Typing};
pub use write::{Format, Output};
