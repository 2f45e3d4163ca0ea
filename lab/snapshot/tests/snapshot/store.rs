use std::collections::BTreeSet;
use std::{fs, slice};

use fp64_lab_kernel::Backend;
use fp64_lab_snapshot::{Change, Key, Snapshot, Status, Store};
use tempfile::TempDir;

const CODE: &str = "float f(float a) {\n    return a;\n}\n";

fn snapshot(subject: &str, text: &str) -> Snapshot {
    Snapshot { key: Key::new(subject, Backend::Hlsl), text: text.to_owned() }
}

/// A store that holds one snapshot.
fn accepted() -> (TempDir, Store, Snapshot) {
    let folder = TempDir::new().unwrap();
    let store = Store::new(folder.path().join("snapshots"));
    let classic = snapshot("classic", CODE);
    assert!(store.is_empty().unwrap());
    assert_eq!(store.check(&classic).unwrap(), Status::Missing);
    store.accept(slice::from_ref(&classic), &[]).unwrap();
    (folder, store, classic)
}

#[test]
fn a_change_comes_with_its_diff() {
    let (_folder, store, classic) = accepted();
    assert_eq!(store.check(&classic).unwrap(), Status::Matches);
    let status = store.check(&snapshot("classic", &CODE.replace("n a", "n -a"))).unwrap();
    let Status::Changed { diff, change: Change::Code, .. } = status else { panic!("{status:?}") };
    assert!(diff.contains("-    return a;\n+    return -a;\n"), "{diff}");
    let status = store.check(&snapshot("classic", &CODE.replace(" a", " b"))).unwrap();
    assert!(matches!(status, Status::Changed { change: Change::RenamedOnly, .. }));
}

#[test]
fn insta_accepts_a_pending_file_to_the_same_bytes() {
    for text in ["float g;\n", "", "\n\n---\nlate  \r\n\n"] {
        let (folder, store, _) = accepted();
        let new = snapshot("classic", text);
        let pending = store.path(&new.key).with_extension("snap.new");
        store.write_pending(&new).unwrap();
        let by_insta = folder.path().join("by_insta.snap");
        insta::Snapshot::from_file(&pending).unwrap().save(&by_insta).unwrap();

        store.accept(slice::from_ref(&new), &[]).unwrap();
        assert_eq!(fs::read(store.path(&new.key)).unwrap(), fs::read(by_insta).unwrap());
        assert_eq!(store.check(&new).unwrap(), Status::Matches);
        assert!(!pending.exists());
    }
}

#[test]
fn a_match_clears_a_stale_pending_file() {
    let (_folder, store, classic) = accepted();
    store.write_pending(&snapshot("classic", "other")).unwrap();
    store.write_pending(&classic).unwrap();
    assert!(!store.path(&classic.key).with_extension("snap.new").exists());
}

#[test]
fn line_endings_and_a_byte_order_mark_are_no_change() {
    let (_folder, store, classic) = accepted();
    let path = store.path(&classic.key);
    let windows = fs::read_to_string(&path).unwrap().replace('\n', "\r\n");
    for contents in [format!("\u{feff}{windows}"), windows] {
        fs::write(&path, contents).unwrap();
        assert_eq!(store.check(&classic).unwrap(), Status::Matches);
        assert_eq!(store.orphans(&[]).unwrap(), slice::from_ref(&path));
    }
}

#[test]
fn a_damaged_file_is_a_change_that_accepting_mends() {
    let (_folder, store, classic) = accepted();
    let heads: [&[u8]; 6] =
        [b"", b"\n", b"---\n", b"---\n---\n", b"---\n[: {\n---\n", b"---\nsource: \xff\n---\n"];
    for head in heads {
        fs::write(store.path(&classic.key), [head, CODE.as_bytes()].concat()).unwrap();
        let status = store.check(&classic).unwrap();
        assert!(matches!(&status, Status::Changed { diff, .. } if diff.contains("damaged")));
        store.accept(slice::from_ref(&classic), &[]).unwrap();
        assert_eq!(store.check(&classic).unwrap(), Status::Matches);
    }
}

#[test]
fn only_our_own_unexpected_files_are_orphans() {
    let (_folder, store, classic) = accepted();
    let (gone, new) = (snapshot("gone", CODE), snapshot("new", CODE));
    let expected = [classic.key.clone(), new.key.clone()];
    store.accept(slice::from_ref(&gone), &expected).unwrap();
    store.write_pending(&snapshot("gone", "other")).unwrap();
    let theirs = store.path(&Key::new("theirs", Backend::Msl));
    fs::write(&theirs, "---\nsource: src/lib.rs\n---\ntext\n").unwrap();

    assert_eq!(store.orphans(&expected).unwrap(), [store.path(&gone.key)]);
    assert_eq!(store.accept(&[new], &expected).unwrap(), [store.path(&gone.key)]);
    let left = fs::read_dir(theirs.parent().unwrap()).unwrap().map(|e| e.unwrap().file_name());
    let kept = ["classic__hlsl.snap", "new__hlsl.snap", "theirs__msl.snap"];
    assert_eq!(left.collect::<BTreeSet<_>>(), kept.map(Into::into).into());
}

#[test]
fn file_names_are_safe_and_distinct_whatever_the_subject() {
    let (long, longer) = ("x".repeat(300), "x".repeat(301));
    let subjects = [
        "fma",
        "FMA",
        "a/b",
        "a\\b",
        "a-b",
        "a b",
        "../up",
        ".",
        "",
        "con",
        "con.x",
        "nul ",
        "-rf",
        "\u{e9}",
        "e\u{301}",
        "<b>:*?\"|\n\0",
        &long,
        &longer,
    ];
    let names = subjects.map(|subject| Key::new(subject, Backend::Msl).file_name());
    for name in &names {
        let stem = name.strip_suffix("__msl.snap").unwrap();
        assert!(stem.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'+')));
        assert!(name.len() < 100 && !name.starts_with('-'), "{name}");
    }
    assert_eq!(BTreeSet::from(names).len(), subjects.len());
}
