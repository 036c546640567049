use std::sync::Arc;

use odg_core::param::{Parameter, Values};
use odg_core::{Catalogue, Float, Footprint, Kind, KindOf, Part, Result, Spec, Value, part};

use crate::{Scene, Sphere, Spheres};

/// Which minority rows have a sphere, and how large it is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias = "radius")]
#[non_exhaustive]
pub enum Reach {
    /// ODG's rule.
    Neighbor(NeighborReach),
    /// CCR's rule.
    Energy(EnergyReach),
}

part! {
    /// Border rows reach to their k-th nearest row.
    ///
    /// A border row with only majority rows that near is an outlier, and has no sphere.
    #[part("neighbor", footprint = |part| Footprint::border(part.k))]
    pub struct NeighborReach {
        /// The nearest row, by rank, to which the sphere reaches.
        k: usize = 5 => AtLeast(1),
    }
}

part! {
    /// Every row's sphere grows until its energy is spent.
    ///
    /// The radius r solves r + Σ max(0, r − d) = `energy`, over the distances d to majority rows. An
    /// energy past about 1e100 times the width of the data is cut to that.
    #[part("energy", footprint = |part| Footprint::spheres(part.energy))]
    pub struct EnergyReach {
        /// The largest radius, which each majority row inside uses up.
        energy: f64 = 0.25 => Positive,
    }
}

impl Reach {
    /// ODG's rule with its default `k`.
    pub const NEIGHBOR: Self = Self::Neighbor(NeighborReach::DEFAULT);
    /// CCR's rule with its default energy.
    pub const ENERGY: Self = Self::Energy(EnergyReach::DEFAULT);

    /// ODG's rule: see [`NeighborReach`].
    pub fn neighbor(k: usize) -> Result<Self> {
        NeighborReach::default().k(k).map(Self::Neighbor)
    }

    /// CCR's rule: see [`EnergyReach`].
    pub fn energy(energy: f64) -> Result<Self> {
        EnergyReach::default().energy(energy).map(Self::Energy)
    }

    /// Adds both rules to `catalogue`.
    pub fn register(catalogue: &mut Catalogue) {
        catalogue.add::<Self, NeighborReach>();
        catalogue.add::<Self, EnergyReach>();
    }

    fn rule(&self) -> &dyn Part {
        match self {
            Self::Neighbor(rule) => rule,
            Self::Energy(rule) => rule,
        }
    }

    pub(crate) fn spheres<F: Float>(self, scene: &Scene<'_, F>) -> Result<Spheres> {
        match self {
            Self::Energy(EnergyReach { energy }) => {
                Spheres::by_energy(scene.minority(), scene.majority()?, scene.context(), energy)
            }
            Self::Neighbor(NeighborReach { k }) => {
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
        self.rule().spec()
    }

    fn footprint(&self) -> Footprint {
        self.rule().footprint()
    }
}

impl Kind for Reach {
    const NAME: &'static str = "reach";
}

impl KindOf<NeighborReach> for Reach {
    fn erase(rule: NeighborReach) -> Arc<Self> {
        Self::Neighbor(rule).into()
    }
}

impl KindOf<EnergyReach> for Reach {
    fn erase(rule: EnergyReach) -> Arc<Self> {
        Self::Energy(rule).into()
    }
}

impl Parameter for Reach {
    fn values() -> Values {
        Arc::<Self>::values()
    }

    fn read(key: &str, value: &Value, parts: &Catalogue) -> Result<Self> {
        Arc::read(key, value, parts).map(|reach| *reach)
    }
}

impl From<Reach> for Value {
    fn from(reach: Reach) -> Self {
        reach.spec().into()
    }
}
