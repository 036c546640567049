//! What follows from declaring a part once.

use std::sync::Arc;

use odg_core::param::{Limits, Values};
use odg_core::{Catalogue, Declared, Error, Float, Footprint, Part, Spec, Value, kind, part};

trait Brush<F: Float>: Part {}
kind!(Brush, "brush");

odg_core::choice! {
    /// A tip.
    pub enum Tip {
        /// Round.
        Round = "round",
        /// Flat.
        Flat = "flat",
    }
}

part! {
    /// Paints `strokes`
    /// of one width.
    ///
    /// This paragraph is not listed.
    #[part("plain", footprint = |part| Footprint::nearest(part.strokes))]
    struct Plain {
        /// How many.
        strokes: usize = 2 => AtLeast(1),
        /// How wide.
        width: Option<f64> = None => Between(0.0, 1.0),
        /// Its shape.
        tip: Tip = Tip::Round,
    }
}

part! {
    /// Holds another brush.
    #[part("holder")]
    struct Holder<F> {
        /// The one that it holds.
        inner: Arc<dyn Brush<F>> = Arc::new(Plain::default()),
    }
}

impl<F: Float> Brush<F> for Plain {}
impl<F: Float> Brush<F> for Holder<F> {}

fn catalogue() -> Catalogue {
    let mut catalogue = Catalogue::default();
    catalogue.add::<dyn Brush<f64>, Plain>();
    catalogue.add::<dyn Brush<f64>, Holder<f64>>();
    catalogue.add::<dyn Brush<f32>, Plain>();
    catalogue
}

fn build(spec: &Spec) -> Result<Spec, Error> {
    Ok(catalogue().build::<dyn Brush<f64>>(spec)?.spec())
}

#[test]
fn setters_and_recipes_give_the_same_part() -> Result<(), Error> {
    let by_setters = Plain::default().strokes(4)?.width(0.5)?.tip(Tip::Flat);
    let spec = Spec::new("PLAIN").with("width", 0.5).with("tip", Value::parse("Flat"));
    assert_eq!(build(&spec.with("strokes", 4.0))?, by_setters.spec());
    assert_eq!(by_setters.footprint(), Footprint::nearest(4));
    assert_eq!(by_setters.width(None)?.spec().get("width"), Some(&Value::parse("auto")));
    let nested = Spec::new("holder").with("inner", by_setters.spec());
    assert_eq!(build(&nested)?, nested);
    assert_eq!(Holder::<f64>::default().footprint(), Footprint::EVERYTHING);
    Ok(())
}

#[test]
fn setters_and_recipes_refuse_the_same_values() {
    for width in [-0.1, 1.1, f64::NAN] {
        let by_recipe = build(&Spec::new("plain").with("width", width)).unwrap_err();
        assert_eq!(Plain::default().width(width).unwrap_err(), by_recipe);
        assert!(by_recipe.to_string().starts_with("`width` must be between 0 and 1"));
    }
    assert!(Plain::default().strokes(0).is_err());
    assert!(build(&Spec::new("plain").with("strokes", 1.5)).is_err());
    for limits in [Limits::Positive, Limits::NonNegative] {
        assert!([f64::NAN, f64::INFINITY, -1.0].iter().all(|&x| limits.check("x", x).is_err()));
        assert_eq!(limits.check("x", 0.0).is_ok(), limits == Limits::NonNegative);
    }
}

#[test]
fn the_listing_follows_the_declaration() {
    let catalogue = catalogue();
    let [plain, holder] = catalogue.parts() else { panic!("a part is listed twice") };
    assert_eq!((plain.kind, &*plain.about), ("brush", "Paints strokes of one width"));
    let params = Vec::from_iter(plain.params.iter().map(|p| (p.key, &*p.meaning, p.expected())));
    assert_eq!(params[0], ("strokes", "How many", "at least 1".into()));
    assert_eq!(params[2], ("tip", "Its shape", "round, flat".into()));
    assert_eq!(holder.params[0].values, Values::Part("brush"));
    assert_eq!((Plain::params().len(), catalogue.parts_for("inner").count()), (3, 2));
}

#[test]
fn what_is_not_there_is_named() {
    let message = |spec| build(&spec).unwrap_err().to_string();
    assert!(message(Spec::new("plian")).contains("Did you mean `plain`?"));
    assert!(message(Spec::new("plain").with("stroke", 1)).contains("Did you mean `strokes`?"));
    let in_f32 = |name| catalogue().build::<dyn Brush<f32>>(&Spec::new(name));
    assert!(in_f32("plain").is_ok());
    assert!(in_f32("holder").unwrap_err().to_string().contains("float type"));
}

#[test]
fn the_keys_that_recipes_need_are_reserved() {
    let is_free = |key| odg_core::param::is_free("plain", key);
    assert!(!["part", "ratio", "scaling", "metric", "index"].into_iter().any(is_free));
    assert!(["k", "noise_ratio", "parts"].into_iter().all(is_free));
}
