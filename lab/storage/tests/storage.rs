//! Replaces real files.

#![cfg(all(test, unix))]

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use fp64_lab_storage::write_atomically;

#[test]
fn a_replaced_file_keeps_its_links_and_its_mode_and_a_pipe_stays_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link, pipe] = ["file", "link", "pipe"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let _reader = fs::File::options().read(true).write(true).open(&pipe).unwrap();
    write_atomically(&pipe, b"new").unwrap();
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
}
