use odg::allocate::ByRole;
use odg::clean::Push;
use odg::cluster::Dbscan;
use odg::generate::{Among, ClusterGaussian, LocalGaussian, PerRole, Segment};
use odg::methods::{self, OdgParams};
use odg::steps::{Enn, Filtered, TomekLinks, Vote};
use odg::{
    Metric, Oversampler, Reach, Recipe, Registry, Resampler, Result, Scaling, Scheme, Spec, Target,
    Value,
};
use odg_testkit::proptest::prelude::prop_assert_eq;
use odg_testkit::{Awkward, for_all, recipes};

use crate::common::{all_methods, balance, recipe};

#[test]
fn recipes_survive_being_written_and_read() {
    for recipe in all_methods().map(recipe) {
        assert_eq!(Recipe::parse(&recipe.to_toml()).unwrap(), recipe);
    }
    for_all(200, recipes(), |recipe| {
        let recipe = recipe.with_ratio(Some(0.29))?;
        prop_assert_eq!(&Recipe::parse(&recipe.to_toml())?, &recipe);
        Ok(())
    })
    .unwrap();
}

#[track_caller]
fn assert_same(recipe: &Recipe, assembled: impl Into<Resampler<f64>>) {
    let (assembled, sample) = (assembled.into(), Awkward::blobs(&[150, 60, 40], 3).sample());
    assert_eq!(recipe.steps(), Recipe::of(&assembled).unwrap().steps());
    assert_eq!(balance(&recipe.build().unwrap(), &sample), balance(&assembled, &sample));
}

#[test]
fn a_recipe_equals_its_assembly_in_rust() -> Result<()> {
    let params = OdgParams { k: 3, eps: Some(0.2), min_core: 9, ..OdgParams::default() };
    assert_same(&recipe("odg k=3 eps=0.2 min_core=9"), methods::odg(params)?);
    assert_same(&recipe(methods::DEFAULT), methods::local_odg(Default::default())?);
    assert_same(&recipe("ccr energy=2"), methods::ccr(2.0)?);
    assert_same(&recipe("borderline2 k=4 m=7"), methods::borderline2(4, 7)?);
    assert_same(&recipe("prowsyn k=2 levels=3 theta=0.5"), methods::prowsyn(2, 3, 0.5)?);
    assert_same(&recipe("kmeans-smote k=3 clusters=4"), methods::kmeans_smote(3, 4)?);
    assert_same(&recipe("rose shrinkage=0.3"), methods::rose(0.3)?);
    assert_same(&recipe("smote-enn k=2"), methods::smote_enn(2)?);
    assert_same(&recipe("smote policy=by-majority-share"), methods::adasyn(5)?);
    Ok(())
}

#[test]
fn a_version_1_file_opens() -> Result<()> {
    let policy = ByRole::new(6)?.borderline_ratio(0.5)?.noise_ratio(0.2)?.multiple_k(3)?;
    let generator = PerRole::new(
        LocalGaussian::default().neighbors(4)?.pull(0.5)?.spread(1.0)?,
        ClusterGaussian::default().min_core(7)?,
        Segment::new(2, Among::All)?.opponent_step(0.5)?,
    );
    let oversampler = Oversampler::new(policy, generator)
        .clusterer(Dbscan::default().min_pts(3)?)
        .cleaner(Push::new(Reach::energy(0.3)?))
        .scheme(Scheme::Complete)
        .scaling(Scaling::MinMax)
        .metric(Metric::L1)
        .index(odg::neighbors::Gemm);
    let chain = Resampler::new(Enn::default().k(4)?.vote(Vote::Mode)).then(oversampler);

    let text = include_str!("version1.toml");
    let recipe = Recipe::parse(text)?;
    assert_same(&recipe, chain.then(TomekLinks::new(Filtered::All)));
    assert_eq!(recipe.target::<u32>(), Target::ratio(0.8));
    assert_eq!(Recipe::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n")))?, recipe);
    Ok(())
}

/// The values under `key`, in the order of the file.
fn values(recipe: &Recipe, key: &str) -> String {
    fn collect(part: &Spec, key: &str) -> Vec<String> {
        let found = |(name, value): &(String, Value)| match value {
            _ if name == key => vec![value.to_string()],
            Value::Part(inner) => collect(inner, key),
            _ => Vec::new(),
        };
        part.params.iter().flat_map(found).collect()
    }
    Vec::from_iter(recipe.steps().iter().flat_map(|step| collect(step, key))).join(" ")
}

#[test]
fn set_reaches_the_parts_that_it_should() {
    let cases = [
        ("odg k=7", "k", "7 7 7"),
        ("odg noise.k=7", "k", "5 7 5"),
        ("odg cleaner.reach.k=7", "k", "5 5 7"),
        ("smote-enn k=7", "k", "7 3"),
        ("smote-enn enn.k=7", "k", "5 7"),
        ("enn k=7", "k", "7"),
        ("smote-enn scaling=MinMax", "scaling", "minmax minmax"),
        ("smote-enn enn.scaling=minmax", "scaling", "none minmax"),
        ("ccr energy=2 cleaner=remove", "energy", "2 2 2"),
        ("odg eps=0.5 eps=auto", "eps", "auto"),
        ("odg min_pts=6 clusterer=hdbscan", "min_pts", "6"),
    ];
    for (settings, key, expected) in cases {
        assert_eq!(values(&recipe(settings), key), expected, "{settings}");
    }
    assert_eq!(recipe("smote ratio=0.5 k=3").ratio(), Some(0.5));
}

#[test]
fn a_default_scaling_fills_only_the_gaps() {
    let text = "version = 1\n[[step]]\npart = 'enn'\n[[step]]\npart = 'tomek'\nscaling = 'none'";
    let method = Registry::default().method_from_toml("file", text).unwrap();
    assert_eq!(values(method.recipe(), "scaling"), "minmax none");
}

#[test]
fn mistakes_are_named_and_the_right_word_suggested() {
    let step = |lines: &str| Recipe::parse(&format!("version = 1\n[[step]]\n{lines}"));
    let oversample = |line: &str| step(&format!("part = 'oversample'\n{line}"));
    let mistakes = [
        (Recipe::method("smoet"), "Did you mean `smote`?"),
        (recipe("odg").set("minpts", 3), "Did you mean `min_pts`?"),
        (recipe("smote").set("eps", 0.1), "unknown parameter `eps`"),
        (recipe("smote").set("among", Value::parse("some")), "one of minority, cluster, all"),
        (step("part = 'oversampel'"), "Did you mean `oversample`?"),
        (step("k = 3"), "needs a name"),
        (step("part = 'enn'\nk = 'three'"), "`k` must be a whole number"),
        (step("part = 'enn'\nk = [3]"), "`k` must be"),
        (oversample("polcy = 'even'"), "Did you mean `policy`?"),
        (oversample("generator = 'segmnet'"), "Did you mean `segment`?"),
        (oversample("cleaner = { part = 'push', raech = 'energy' }"), "Did you mean `reach`?"),
        (Recipe::parse("version = 1\n[[steps]]"), "Did you mean `step`?"),
        (Recipe::parse("version = 1\n[step]"), "[[step]]"),
        (Recipe::parse("version = 2\nnovelty = 1"), "version 2"),
        (Recipe::parse(""), "version = 1"),
        (Recipe::parse("version = 1\nratio = = 3"), "line 2"),
        (step(&["part = 'enn'"; 65].join("\n[[step]]\n")), "at most 64"),
    ];
    for (result, expected) in mistakes {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_catalogue_explains_every_key_and_names_parts_as_they_name_themselves() {
    let registry = Registry::default();
    let catalogue = registry.catalogue();
    for part in catalogue.parts() {
        let keys = part.defaults.params.iter().map(|(key, _)| key.as_str());
        assert!(keys.eq(part.params.iter().map(|param| param.key)));
        assert!((10..80).contains(&part.about.len()), "{}", part.about);
        assert!(part.params.iter().all(|param| (10..100).contains(&param.meaning.len())));
    }
    for key in ["clusterer", "index", "policy", "generator", "cleaner"] {
        for name in catalogue.parts_for(key).map(|part| &part.defaults.name) {
            assert_eq!(&values(&recipe(&format!("smote {key}={name}")), key), name);
        }
    }
}
