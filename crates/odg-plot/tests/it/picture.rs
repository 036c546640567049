use odg::{Dataset, Matrix, Patch, Recipe, Target};
use odg_plot::Picture;

use crate::{AS_TEXT, MARKUP, sample, texts};

fn patch(method: &str, data: &Dataset<'_, f64>) -> Patch<f64> {
    Recipe::method(method).unwrap().build().unwrap().apply(data, &Target::balanced()).unwrap()
}

fn picture<'a>(data: &'a Dataset<'a, f64>, methods: &[&str]) -> Picture<'a> {
    let columns = vec!["size".to_owned(); data.matrix().columns()];
    let mut picture = Picture::new(data, &columns, &["no".to_owned(), MARKUP.to_owned()]).unwrap();
    methods.iter().for_each(|method| picture.add(method, &patch(method, data)).unwrap());
    picture
}

fn svg((values, classes): &(Vec<f64>, Vec<u32>), methods: &[&str]) -> String {
    let matrix = Matrix::new(values, values.len() / classes.len()).unwrap();
    picture(&Dataset::new(matrix, classes).unwrap(), methods).svg().unwrap()
}

#[test]
fn the_legend_names_what_is_drawn_and_names_stay_text() {
    let shown = |method| texts(&svg(&sample(2), &[method]));
    let has = |texts: &[String], text: &str| texts.iter().any(|own| own == text);
    let (odg, enn) = (shown("odg"), shown("enn"));
    for text in ["before", "odg", "size", "core", "border", "noise", "new", "moved", "sphere"] {
        assert!(has(&odg, text), "{text}");
    }
    assert!(has(&odg, &format!("{AS_TEXT} (20)")) && !has(&odg, "removed"));
    assert!(has(&enn, "removed") && !has(&enn, "new") && !has(&enn, "core"));
}

#[test]
fn every_row_has_a_mark() {
    let circles = svg(&sample(2), &["smote"]).matches("<circle").count();
    let (before, after, legend) = (80, 120, 3);
    assert_eq!(circles, before + after + legend);
}

#[test]
fn principal_components_hold_their_share_of_the_variance() {
    // Three columns repeat one bit of the row's number, and a fourth holds another.
    let bits = (0..40).flat_map(|row| [row & 1, 70 * (row & 1), row >> 1 & 1, -(row & 1)]);
    let texts = texts(&svg(&(bits.map(f64::from).collect(), [0, 0, 0, 0, 1].repeat(8)), &[]));
    assert!(texts.contains(&"component 1 (75% of the variance)".to_owned()), "{texts:?}");
    assert!(texts.contains(&"component 2 (25% of the variance)".to_owned()), "{texts:?}");
}

#[test]
fn awkward_columns_are_drawn() {
    let changes: [fn(f64) -> f64; 5] =
        [|x| x, |_| 7.0, |x| x * 1e280, |x| x * 1e-300, |x| 1e18 + x * 200.0];
    for columns in [1, 2, 5] {
        for change in changes {
            let (values, classes) = sample(columns);
            let svg = svg(&(values.into_iter().map(change).collect(), classes), &["ccr"]);
            assert!(texts(&svg).contains(&"new".to_owned()) && !svg.contains("NaN"));
        }
    }
}

#[test]
fn a_png_has_text() {
    let (values, classes) = sample(2);
    let data = Dataset::new(Matrix::new(&values, 2).unwrap(), &classes).unwrap();
    let bytes = picture(&data, &[]).png().unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let title_strip = reader.next_frame(&mut pixels).unwrap().line_size * 50;
    assert!(pixels[..title_strip].iter().filter(|&&level| level < 100).count() > 300);
}

#[test]
fn a_patch_of_other_data_is_refused() {
    let ((narrow, classes), (wide, _)) = (sample(2), sample(3));
    let data =
        |values, columns| Dataset::new(Matrix::new(values, columns).unwrap(), &classes).unwrap();
    assert!(picture(&data(&narrow, 2), &[]).add("odg", &patch("odg", &data(&wide, 3))).is_err());
}
