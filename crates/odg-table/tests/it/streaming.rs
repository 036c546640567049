use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::UNIX_EPOCH;

use arrow_select::concat::concat_batches;
use odg::{Control, Draft, Effect, Job, Part, Step};
use odg_table::stream::{self, Minority, Passes, from_bytes, to_bytes};
use odg_table::{
    Chunk, Error, Format, Method, Options, Output, Profile, Profiler, ReadOptions, Reader, Rows,
};

use crate::{TSV, customers, load, method, written};

const METHODS: [&str; 10] = [
    "odg-local",
    "odg",
    "ccr",
    "smote",
    "smotenc",
    "borderline1",
    "borderline2",
    "adasyn",
    "random-over",
    "random-under",
];
const MEMORY: u64 = 1 << 30;

/// Does nothing, but may look at any row.
#[derive(Debug)]
struct Idle;

impl Part for Idle {}

impl Step<f64> for Idle {
    fn effect(&self) -> Effect {
        Effect::Filters
    }

    fn apply(&self, _: &mut Draft<'_, f64>, _: &Job<'_, f64>) -> odg::Result<()> {
        Ok(())
    }
}

/// The same method, in a form that can only run on the whole matrix.
fn on_whole_matrix(method: &Method) -> Method {
    let chain = Method::of(method.name(), method.resampler().clone().then(Idle));
    assert!(chain.resampler().check_streamable().is_err());
    chain.with_target(method.target().clone())
}

fn travel<T: serde::Serialize + serde::de::DeserializeOwned>(state: &T) -> T {
    from_bytes(&to_bytes(state).unwrap()).unwrap()
}

#[test]
fn states_that_travel_and_merge_backwards_give_the_rows_of_the_table_in_memory() {
    travel_and_merge_backwards(&customers(700), &METHODS);
    travel_and_merge_backwards(&crate::rules::shop(700), &["odg-local", "odg", "smotenc"]);
    let three_classes = crate::guarantee::crowd(700);
    travel_and_merge_backwards(&three_classes, &["odg:scheme=original", "ccr:scheme=original"]);
}

/// `text` has 700 rows.
fn travel_and_merge_backwards(text: &str, methods: &[&str]) {
    let data = load(text);
    let (header, whole) = (data.table().header(), data.table().chunks()[0].batch().unwrap());
    let chunks = Vec::from_iter(
        (0..700)
            .step_by(93)
            .map(|start| Chunk::new(whole.slice(start, 93.min(700 - start)), start as u64)),
    );
    let (profiler, mut profile) =
        (Profiler::new(header, &Options::default()).unwrap(), Profile::default());
    chunks
        .iter()
        .rev()
        .for_each(|chunk| profile.merge(travel(&profiler.profile(chunk).unwrap())).unwrap());
    let joined = |rows: Vec<Rows>| {
        let batches = Vec::from_iter(rows.iter().map(|rows| rows.with_provenance().unwrap()));
        concat_batches(&batches[0].schema(), &batches).unwrap()
    };
    for name in methods {
        let passes = Passes::new(profiler.typing(&profile).unwrap(), method(name), MEMORY).unwrap();
        let mut minority = Minority::default();
        chunks
            .iter()
            .rev()
            .for_each(|chunk| minority.merge(travel(&passes.minority(chunk).unwrap())));
        passes.condense(&mut minority).unwrap();
        let search = passes.search(travel(&minority)).unwrap();
        let mut candidates = search.scan().start();
        for chunk in chunks.iter().rev() {
            let mut part = search.scan().start();
            search.add(&mut part, chunk).unwrap();
            search.scan().merge(&mut candidates, &travel(&part)).unwrap();
        }
        let execution = search.execute(candidates).unwrap();
        let edited = chunks.iter().map(|chunk| execution.edit(chunk).unwrap());
        let drawn = (0..execution.blocks()).map(|block| execution.draw(block).unwrap());
        let expected = data.resample(&on_whole_matrix(&method(name))).unwrap();
        assert_eq!(joined(edited.chain(drawn).collect()), joined(expected.rows), "{name}");
        assert_eq!(execution.report().unwrap(), expected.report, "{name}");
    }
}

#[test]
fn a_folder_of_parquet_files_streams_to_the_same_bytes() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    for (name, rows) in [("a.parquet", 300), ("b.parquet", 200)] {
        let sink = &mut File::create(folder.path().join(name)).unwrap();
        let (data, output) =
            (load(&customers(rows)), Output { sink, format: Format::Parquet, provenance: false });
        data.resample_into(&method("none"), output).unwrap();
    }
    std::fs::write(folder.path().join("_SUCCESS"), "").unwrap();
    let open = || Reader::open(folder.path(), ReadOptions::default());
    let data = open()
        .unwrap()
        .into_table(&control)
        .unwrap()
        .labelled(&Options::default(), &control)
        .unwrap();
    assert_eq!(data.table().rows(), 500);
    let (plan, mut bytes) =
        (stream::typing(open().unwrap(), &Options::default(), &control).unwrap(), Vec::new());
    stream::resample(
        open,
        plan,
        &method("odg"),
        MEMORY,
        Output { sink: &mut bytes, format: TSV, provenance: true },
    )
    .unwrap();
    assert_eq!(bytes, written(&data, &method("odg"), TSV));
}

#[test]
fn what_cannot_stream_is_refused_before_any_pass() {
    let typing = load(&customers(100)).typing().clone();
    let refusal =
        |method, memory| Passes::new(typing.clone(), method, memory).unwrap_err().to_string();
    assert!(refusal(method("enn"), MEMORY).contains("needs all majority rows"));
    assert!(refusal(method("smoten"), MEMORY).contains("needs all majority rows"));
    assert!(refusal(method("smote"), 1000).contains("their 20 rows"));
}

#[test]
fn passes_over_a_table_in_memory_write_the_same_bytes() {
    // One row in a hundred stays in the minority, and the rows fill several chunks.
    let text = customers(20_000);
    let rare = |(line, row): (usize, &str)| match line % 100 {
        0 => row.to_owned(),
        _ => row.replace("\tyes", "\tno"),
    };
    let data = load(&String::from_iter(text.split_inclusive('\n').enumerate().map(rare)));
    assert!(data.table().chunks().len() > 1 && data.typing().classes()[1].rows == 200);
    for name in METHODS {
        let method = method(name).with_target(odg::Target::ratio(0.05));
        let whole = on_whole_matrix(&method);
        let mut bytes = Vec::new();
        let output = Output { sink: &mut bytes, format: TSV, provenance: true };
        let report = data.resample_into(&method, output).unwrap();
        assert!(bytes == written(&data, &whole, TSV), "{name}");
        assert_eq!(report, data.resample(&whole).unwrap().report, "{name}");
    }
}

#[test]
fn a_file_that_changes_between_passes_is_an_error() {
    let (folder, text) = (tempfile::tempdir().unwrap(), customers(300));
    let path = folder.path().join("in.tsv");
    let last = text.lines().last().unwrap();
    let changes = [format!("{text}{last}\n"), text.replace(last, ""), text.replace("east", "west")];
    for (changed, is_file) in changes.iter().flat_map(|text| [(text, true), (text, false)]) {
        for pass in 1..4 {
            std::fs::write(&path, &text).unwrap();
            let opened = AtomicUsize::new(0);
            let open = || {
                if opened.fetch_add(1, Relaxed) == pass {
                    std::fs::write(&path, changed)?;
                    // The clock of a file system may not have moved on yet.
                    File::options().write(true).open(&path)?.set_modified(UNIX_EPOCH)?;
                }
                match is_file {
                    true => Reader::open(&path, ReadOptions::default()),
                    false => Reader::new(File::open(&path)?, ReadOptions::default()),
                }
            };
            let typing = stream::typing(open().unwrap(), &Options::default(), &Control::default());
            let output = Output { sink: &mut Vec::new(), format: TSV, provenance: false };
            let outcome =
                stream::resample(open, typing.unwrap(), &method("adasyn"), MEMORY, output);
            // Of a stream, only the length is known.
            let is_noticed = is_file || changed.len() != text.len();
            assert_eq!(matches!(outcome, Err(Error::Changed)), is_noticed, "pass {pass}");
        }
    }
}

#[test]
fn a_file_that_changes_while_it_is_read_is_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), customers(50)).unwrap();
    let reader = Reader::open(file.path(), ReadOptions::default()).unwrap();
    std::fs::write(file.path(), customers(60)).unwrap();
    assert!(matches!(reader.into_table(&Control::default()), Err(Error::Changed)));
}

#[test]
fn a_state_with_any_byte_damaged_is_refused() {
    let data = load(&customers(20));
    let profiler = Profiler::new(data.table().header(), &Options::default()).unwrap();
    let bytes = to_bytes(&profiler.profile(&data.table().chunks()[0]).unwrap()).unwrap();
    assert!(from_bytes::<Profile>(&bytes).is_ok());
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 4;
        assert!(
            from_bytes::<Profile>(&damaged).is_err()
                && from_bytes::<Profile>(&bytes[..at]).is_err()
        );
    }
}
