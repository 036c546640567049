use std::sync::{Arc, LazyLock};

use odg_core::{Catalogue, Declared, Error, Float, KindOf, Result, Scaling, Spec, Value};

use crate::methods::{self, Named};
use crate::{
    AllocationPolicy, Clusterer, MajorityCleaner, Method, NeighborIndex, Oversampler, Reach,
    Recipe, Resampler, SampleGenerator, Step,
};

/// The parts and methods that recipes, `--set` and listings know by name. The default has the
/// built-in ones, and clones share their contents.
///
/// Declare a part with [`part!`](crate::part), and add it as in `with_policy::<Mine>()`. Then
/// `registry.method("smote:policy=mine")` is SMOTE with that policy.
#[derive(Clone, fieldwork::Fieldwork)]
#[must_use]
#[fieldwork(get(doc_template = "{}"))]
pub struct Registry {
    /// The parts.
    catalogue: Arc<Catalogue>,
    /// The named methods.
    methods: Arc<Vec<Named>>,
}

impl Default for Registry {
    fn default() -> Self {
        fn register<F: Float>(catalogue: &mut Catalogue) {
            catalogue.add::<dyn Step<F>, Oversampler<F>>();
            crate::steps::register::<F>(catalogue);
            odg_cluster::register::<F>(catalogue);
            odg_neighbors::register::<F>(catalogue);
            odg_allocate::register::<F>(catalogue);
            odg_generate::register::<F>(catalogue);
            odg_clean::register::<F>(catalogue);
        }
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(|| {
            let mut catalogue = Catalogue::default();
            register::<f32>(&mut catalogue);
            register::<f64>(&mut catalogue);
            Reach::register(&mut catalogue);
            Registry { catalogue: catalogue.into(), methods: methods::ALL.to_vec().into() }
        });
        BUILT_IN.clone()
    }
}

macro_rules! with_parts {
    ($($with:ident: $trait:ident),+) => {$(
        #[doc = concat!("Adds a [`", stringify!($trait), "`], for both float types.")]
        pub fn $with<P: Declared + $trait<f32> + $trait<f64>>(self) -> Self {
            self.with::<dyn $trait<f32>, P>().with::<dyn $trait<f64>, P>()
        }
    )+};
}

impl Registry {
    with_parts!(
        with_clusterer: Clusterer,
        with_index: NeighborIndex,
        with_policy: AllocationPolicy,
        with_generator: SampleGenerator,
        with_cleaner: MajorityCleaner,
        with_step: Step
    );

    /// Adds a part for one float type, as in `with::<dyn Step<f64>, Mine<f64>>()`.
    pub fn with<K: KindOf<P> + ?Sized, P: Declared>(mut self) -> Self {
        Arc::make_mut(&mut self.catalogue).add::<K, P>();
        self
    }

    /// Names a method of registered parts. It takes the place of one with the same name.
    pub fn with_method(
        mut self,
        name: &'static str,
        about: &'static str,
        build: fn() -> Result<Resampler<f64>>,
    ) -> Self {
        let methods = Arc::make_mut(&mut self.methods);
        methods.retain(|other| !other.name.eq_ignore_ascii_case(name));
        methods.push(Named { name, about, build });
        self
    }

    /// Checks `steps`, and fills in the parameters that they leave out.
    pub fn recipe(&self, steps: &[Spec]) -> Result<Recipe> {
        Recipe::checked(self, steps)
    }

    /// The recipe of a named method, with its defaults.
    pub fn named_recipe(&self, name: &str) -> Result<Recipe> {
        let found = self.methods.iter().find(|method| method.name.eq_ignore_ascii_case(name));
        let unknown = || Error::unknown("method", name, self.methods.iter().map(|m| m.name));
        self.recipe(&(found.ok_or_else(unknown)?.build)()?.specs())
    }

    /// Reads a recipe file.
    #[cfg(feature = "toml")]
    pub fn parse_recipe(&self, text: &str) -> Result<Recipe> {
        let (steps, ratio) = crate::recipe::format::read(text)?;
        self.recipe(&steps)?.with_ratio(ratio)
    }

    /// A named method with its parameters, as in `smote:k=3`. It is min-max scaled unless a
    /// parameter says otherwise.
    pub fn method(&self, text: &str) -> Result<Method> {
        let mut words = text.split(':').map(str::trim);
        let name = words.next().unwrap_or_default();
        let recipe = self.named_recipe(name)?.set("scaling", TABLE_SCALING)?;
        words.try_fold(Method::new(&name.to_ascii_lowercase(), recipe)?, |method, setting| {
            let misspelt = || Error::parameter(text, "written as NAME:KEY=VALUE", setting);
            let (key, value) = setting.split_once('=').ok_or_else(misspelt)?;
            method.with(key.trim(), Value::parse(value))
        })
    }

    /// The method in a recipe file. A step that states no scaling is min-max scaled.
    #[cfg(feature = "toml")]
    pub fn method_from_toml(&self, name: &str, text: &str) -> Result<Method> {
        let (steps, ratio) = crate::recipe::format::read(text)?;
        let scaled = |step: Spec| match step.get("scaling") {
            Some(_) => step,
            None => step.with("scaling", TABLE_SCALING),
        };
        let recipe = self.recipe(&Vec::from_iter(steps.into_iter().map(scaled)))?;
        Method::new(name, recipe.with_ratio(ratio)?)
    }

    /// Like [`Method::of`], for parts of your own whose parameters are to be set or swept.
    pub fn method_of(&self, name: &str, resampler: impl Into<Resampler<f64>>) -> Method {
        let resampler = resampler.into();
        Method::of_parts(name, Recipe::unchecked(self, resampler.specs()), resampler)
    }
}

/// The default scaling for tables, whose columns have different units.
const TABLE_SCALING: Scaling = Scaling::MinMax;
