//! A policy of your own, swept against SMOTE and then named in a recipe that resamples a table.

use odg::{AllocationPolicy, Float, Footprint, Registry, Result, Scene, allocate, part};
use odg_eval::{Comparison, Data, Sweep};
use odg_table::{Format, Options, Output, Table};

part! {
    /// Rows with few majority neighbours seed most.
    #[part("by-safety", footprint = |_| Footprint::opposition(5))]
    struct BySafety {
        /// How strongly safe rows are favoured; 0 is even.
        power: f64 = 1.0 => NonNegative,
    }
}

impl<F: Float> AllocationPolicy<F> for BySafety {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let weights = scene.opposition(5)?.into_iter().map(|share| (1.0 - share).powf(self.power));
        allocate::by_weight(scene, &Vec::from_iter(weights), budget)
    }
}

const RECIPE: &str = r#"
version = 1
[[step]]
part = "oversample"
policy = { part = "by-safety", power = 2 }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let registry = Registry::default().with_policy::<BySafety>();
    let mine = registry.method_from_toml("mine", RECIPE)?;
    let table = Table::from_bytes(odg_examples::mixed_csv())?;
    let table = table.labelled(&Options::default(), mine.control())?;

    let sweep = Sweep::new(&mine, "power", &["0.5", "2", "8"])?;
    let methods = [&[registry.method("smote")?], sweep.methods()].concat();
    let (classes, names) = (table.classes().to_vec(), table.typing().class_names());
    let data = Data::new(table.features()?, classes, names)?;
    let standings = Comparison { methods, ..Default::default() }.run(&data)?.standings(None)?;
    standings.rows.iter().for_each(|row| println!("{:16} {:.3}", row.method, row.score.mean));
    println!("{}\n", standings.verdict());

    let (mut csv, format) = (Vec::new(), Format::Text { separator: b',', gzip: false });
    let report =
        table.resample_into(&mine, Output { sink: &mut csv, format, provenance: false })?;
    println!("{report}\nlast row: {}", str::from_utf8(&csv)?.lines().last().unwrap_or_default());
    Ok(())
}

#[test]
fn conforms() {
    odg_testkit::check_policy::<f64>(&BySafety::default()).unwrap();
}
