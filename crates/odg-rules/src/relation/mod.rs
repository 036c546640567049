//! The rules between columns.

mod contingency;
mod dependency;
mod implication;
mod levels;
mod order;
mod repair;
mod sum;

use std::ops::Range;

use odg_core::parallel;

pub(crate) use self::dependency::Dependency;
pub(crate) use self::implication::{Allowed, Implication};
use self::levels::Levels;
pub(crate) use self::order::Order;
pub(crate) use self::repair::Repair;
pub(crate) use self::sum::Sum;
use crate::column::Column;
use crate::variable::Variable;

/// Rules relate attributes that are at most this far apart, so the work is linear in their number.
const REACH: usize = 128;
/// The rules of each kind are cut to about this many, shared evenly among the attributes.
const MOST_RULES: usize = 1 << 16;
const FEWEST_PER_ATTRIBUTE: usize = 4;

#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Relations {
    pub orders: Vec<Order>,
    pub sums: Vec<Sum>,
    pub dependencies: Vec<Dependency>,
    /// The attributes that have implications, each with its own in the order of their conditions.
    pub implications: Vec<(usize, Vec<Implication>)>,
}

impl Relations {
    pub fn learn(variables: &[Variable], columns: &[Option<Column>]) -> Self {
        let rows = variables.first().map_or(0, |first| first.cells.len());
        let (work, most) = (
            rows * variables.len() * variables.len().min(REACH) / 8,
            (MOST_RULES / variables.len().max(1)).max(FEWEST_PER_ATTRIBUTE),
        );
        let all = || 0..variables.len();
        let orders = parallel::map(all(), work, |lower| Order::above(lower, variables));
        let levels =
            parallel::map(all(), work, |at| Levels::of(&variables[at], columns[at].as_ref()));
        let dependencies = parallel::map(all(), work, |when| {
            Dependency::on(when, variables, columns[when].as_ref())
        });
        let implications = parallel::map(all(), work, |when| {
            let others = near(when, variables.len())
                .filter(|&then| then != when && !Dependency::links(&dependencies, when, then));
            (when, Implication::given(when, others, variables, &levels, &orders, most))
        });
        Self {
            orders: Order::without_implied(&orders, variables, most),
            sums: Sum::find(variables, columns),
            dependencies: dependencies.into_iter().flatten().collect(),
            implications: implications.into_iter().filter(|(_, rules)| !rules.is_empty()).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.orders.len() + self.sums.len() + self.dependencies.len() + self.implications.len() == 0
    }
}

/// The attributes within reach of `attribute`, itself included.
fn near(attribute: usize, attributes: usize) -> Range<usize> {
    attribute.saturating_sub(REACH)..attributes.min(attribute + REACH + 1)
}
