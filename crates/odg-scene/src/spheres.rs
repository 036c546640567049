use odg_core::{Float, Footprint, Part, Result, RowId, Spec, Value, param};

use crate::Scene;

/// Which minority rows have a sphere, and how large it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reach(Rule);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Rule {
    Neighbor(usize),
    Energy(f64),
}

impl Reach {
    /// ODG's rule: each border row that is no outlier reaches to its `k`-th nearest row.
    pub fn neighbor(k: usize) -> Result<Self> {
        Ok(Self(Rule::Neighbor(param::count("k", k)?)))
    }

    /// CCR's rule: every row's radius r solves r + Σ max(0, r − d) = `energy`, over the distances d
    /// to the majority. An energy past about 1e100 times the width of the data is cut to that.
    pub fn energy(energy: f64) -> Result<Self> {
        Ok(Self(Rule::Energy(param::positive("energy", energy)?)))
    }

    pub(crate) fn spheres<F: Float>(self, scene: &Scene<'_, F>) -> Result<Spheres> {
        match self.0 {
            Rule::Energy(energy) => {
                Spheres::by_energy(scene.minority(), scene.majority()?, scene.context(), energy)
            }
            Rule::Neighbor(k) => {
                let radii = vec![None; scene.minority().len()];
                let mut spheres = Spheres { radii, distinct: Vec::new(), enclosed: Vec::new() };
                for border in scene.border(k)?.iter() {
                    let (centre, radius) = (border.row, border.radius);
                    let inside = border.majority.iter().filter(|hit| hit.distance < radius);
                    spheres.radii[centre] = Some(radius);
                    spheres.distinct.push(Sphere { centre, radius, copies: 1 });
                    spheres.enclosed.extend(inside.map(|hit| hit.row));
                }
                spheres.enclosed.sort_unstable();
                spheres.enclosed.dedup();
                Ok(spheres)
            }
        }
    }
}

impl Part for Reach {
    fn spec(&self) -> Spec {
        match self.0 {
            Rule::Neighbor(k) => Spec::new("neighbor").with("k", k),
            Rule::Energy(energy) => Spec::new("energy").with("energy", energy),
        }
    }

    fn footprint(&self) -> Footprint {
        match self.0 {
            Rule::Neighbor(k) => Footprint::border(k),
            Rule::Energy(energy) => Footprint { energy, ..Footprint::NOTHING },
        }
    }
}

impl From<Reach> for Value {
    fn from(reach: Reach) -> Self {
        reach.spec().into()
    }
}

/// The spheres of one minority class, before anything moves.
#[derive(Debug, Clone, PartialEq)]
pub struct Spheres {
    /// The radius of each minority row that has a sphere.
    pub radii: Vec<Option<f64>>,
    /// The spheres in the order of their centres. One may stand for those of identical rows.
    pub distinct: Vec<Sphere>,
    /// The majority rows that are nearer to some centre than its radius, by rising id.
    pub enclosed: Vec<RowId>,
}

/// A sphere around a minority row.
#[derive(Debug, Clone, PartialEq)]
pub struct Sphere {
    /// The row's position in the minority.
    pub centre: usize,
    /// The radius, as a distance in the scene's space.
    pub radius: f64,
    /// The number of identical spheres that this one stands for.
    pub copies: usize,
}
