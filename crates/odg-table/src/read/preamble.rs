use super::records::Position;
use crate::Layout;
use crate::declared::Declaration;

/// What the lines above the first row say.
pub(super) struct Preamble {
    pub names: Vec<String>,
    pub declarations: Vec<Declaration>,
    pub layout: Layout,
    pub first_row: Position,
}
