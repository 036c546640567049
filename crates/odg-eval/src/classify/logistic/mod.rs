mod block;
mod loss;

use lbfgs::Lbfgs;
use loss::Loss;
use odg_core::{Control, Result, param::Limits};

use super::{Classifier, Task};
use crate::Probabilities;

/// Multinomial logistic regression with an L2 penalty, as scikit-learn defines it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Logistic {
    c: f64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { c: 1.0 }
    }
}

impl Logistic {
    /// A larger `c` is a weaker penalty.
    pub fn new(c: f64) -> Result<Self> {
        Ok(Self { c: Limits::Between(1e-12, 1e12).check("c", c)? })
    }
}

impl Classifier for Logistic {
    fn name(&self) -> String {
        if *self == Self::default() { "logistic".to_owned() } else { format!("logistic{}", self.c) }
    }

    fn predict(&self, task: &Task<'_>) -> Result<Probabilities> {
        let loss = Loss::new(task, self.c);
        let point = minimise(&loss, task.control())?;
        let classes = task.class_count();
        Ok(Probabilities::from_votes(loss.predict(&point, task.test(), classes), classes))
    }
}

const MAX_STEPS: usize = 500;
const REMEMBERED_STEPS: usize = 10;
/// The search ends when no component of the gradient is larger than this.
const TOLERANCE: f64 = 1e-4;

/// L-BFGS. The loss is convex, so a backtracking line search that halves the step is enough.
fn minimise(loss: &Loss, control: &Control) -> Result<Vec<f64>> {
    let mut point = vec![0.0; loss.dimensions()];
    let mut gradient = point.clone();
    let mut value = loss.evaluate(&point, &mut gradient);
    let mut curvature =
        Lbfgs::new(point.len(), REMEMBERED_STEPS).with_sy_epsilon(f64::MIN_POSITIVE);
    for _ in 0..MAX_STEPS {
        control.check()?;
        if gradient.iter().all(|part| part.abs() <= TOLERANCE) {
            break;
        }
        curvature.update_hessian(&gradient, &point);
        let mut uphill = gradient.clone();
        curvature.apply_hessian(&mut uphill);
        let slope: f64 = uphill.iter().zip(&gradient).map(|(a, b)| a * b).sum();
        let better = (0..30).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            let next: Vec<_> = point.iter().zip(&uphill).map(|(x, up)| x - length * up).collect();
            let next_value = loss.evaluate(&next, &mut gradient);
            (next_value < value - 1e-4 * length * slope).then_some((next, next_value))
        });
        let Some(better) = better else { break };
        (point, value) = better;
    }
    Ok(point)
}
