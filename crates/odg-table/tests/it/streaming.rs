use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::UNIX_EPOCH;

use arrow_select::concat::concat_batches;
use odg::Control;
use odg_table::stream::{self, Census, Job, from_bytes, to_bytes};
use odg_table::{
    Chunk, Error, Format, Levels, Method, Options, Output, Profile, Profiler, ReadOptions, Reader,
    Rows,
};

use crate::{TSV, customers, load, method, written};

const METHODS: [&str; 9] = [
    "odg-local",
    "odg",
    "ccr",
    "smote",
    "borderline1",
    "borderline2",
    "adasyn",
    "random-over",
    "random-under",
];
const MEMORY: u64 = 1 << 30;

fn travel<T: serde::Serialize + serde::de::DeserializeOwned>(state: &T) -> T {
    from_bytes(&to_bytes(state).unwrap()).unwrap()
}

#[test]
fn states_that_travel_and_merge_backwards_give_the_rows_of_the_table_in_memory() {
    let data = load(&customers(700));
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
    for name in METHODS {
        let job = Job::new(profiler.typing(&profile).unwrap(), method(name), MEMORY).unwrap();
        let mut census = Census::default();
        chunks.iter().rev().for_each(|chunk| census.merge(travel(&job.census(chunk).unwrap())));
        let search = job.search(travel(&census)).unwrap();
        let mut candidates = search.start();
        for chunk in chunks.iter().rev() {
            let mut part = search.start();
            search.add(&mut part, chunk).unwrap();
            search.scan().merge(&mut candidates, &travel(&part)).unwrap();
        }
        let outcome = search.execute(candidates, |execution| {
            let edited = chunks.iter().map(|chunk| execution.edit(chunk).unwrap());
            let drawn = (0..execution.blocks()).map(|block| execution.draw(block).unwrap());
            (joined(edited.chain(drawn).collect()), execution.report().unwrap())
        });
        let expected = data.resample(&method(name)).unwrap();
        assert_eq!(
            outcome.unwrap(),
            (joined(expected.rows().unwrap()), expected.report().clone()),
            "{name}"
        );
    }
}

#[test]
fn a_folder_of_parquet_files_streams_to_the_same_bytes() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    for (name, rows) in [("a.parquet", 300), ("b.parquet", 200)] {
        let sink = &mut File::create(folder.path().join(name)).unwrap();
        let (data, output) =
            (load(&customers(rows)), Output { sink, format: Format::Parquet, provenance: false });
        data.resample(&method("none")).unwrap().write(output).unwrap();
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
        method("odg"),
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
        |method, memory| Job::new(typing.clone(), method, memory).unwrap_err().to_string();
    assert!(refusal(method("enn"), MEMORY).contains("needs all majority rows"));
    assert!(
        refusal(Method { levels: Levels::Smotenc, ..method("smote") }, MEMORY).contains("SMOTE-NC")
    );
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
        let method = Method { target: odg::Target::ratio(0.05), ..method(name) };
        let mut bytes = Vec::new();
        let output = Output { sink: &mut bytes, format: TSV, provenance: true };
        let report = data.resample_into(&method, output).unwrap();
        assert!(bytes == written(&data, &method, TSV), "{name}");
        assert_eq!(&report, data.resample(&method).unwrap().report(), "{name}");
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
            let outcome = stream::resample(open, typing.unwrap(), method("adasyn"), MEMORY, output);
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
