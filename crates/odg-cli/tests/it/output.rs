//! No run harms the input, an earlier output, or leaves part of a file.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::Folder;

#[test]
fn the_input_is_never_overwritten() {
    let folder = Folder::with_table(100, 10);
    let (input, path) = (folder.read("in.csv"), |name| folder.0.path().join(name));
    symlink(path("in.csv"), path("soft.csv")).unwrap();
    std::fs::hard_link(path("in.csv"), path("hard.csv")).unwrap();
    for output in ["in.csv", "./in.csv", "soft.csv", "hard.csv"] {
        assert!(folder.refusal(&format!("resample in.csv -o {output}"), 2).contains("overwrite"));
    }
    assert_eq!(folder.read("in.csv"), input);
}

#[test]
fn a_write_that_fails_keeps_the_earlier_output() {
    let folder = Folder::with_table(1000, 10);
    folder.write("out.csv", "earlier");
    let script = "ulimit -f 8; exec \"$0\" resample in.csv -o out.csv";
    let run = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_odg")])
        .current_dir(folder.0.path())
        .output()
        .unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&run.stderr).contains("cannot write out.csv"));
    assert_eq!(
        (folder.files(), folder.read("out.csv")),
        (vec!["in.csv".into(), "out.csv".into()], "earlier".into())
    );
}

#[test]
fn an_interrupt_leaves_nothing() {
    let folder = Folder::with_table(0, 2);
    // It waits for its input, with its temporary file made.
    let mut child = folder.command("resample - -o out.csv").stdin(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    while folder.files().len() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(folder.files(), ["in.csv"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with_table(5000, 100);
    let mut child = folder
        .command("resample in.csv -o -")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let run = child.wait_with_output().unwrap();
    assert_eq!((run.status.code(), run.stderr), (Some(141), Vec::new()));
}
