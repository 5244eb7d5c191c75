//! Feeds arbitrary bytes to the reader of the format that `GROUNDWAVE_FUZZ` names by its extension.
//! If the format has a text header, the bytes before the first zero are that header.

#![no_main]

use groundwave::{Component, TraceFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let extension = std::env::var("GROUNDWAVE_FUZZ").expect("scripts/fuzz sets it");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("line").with_extension(&extension);
    let mut data = bytes;
    if let Some(header) = header_extension(&extension) {
        let mut parts = bytes.splitn(2, |&byte| byte == 0);
        std::fs::write(path.with_extension(header), parts.next().unwrap()).unwrap();
        data = parts.next().unwrap_or_default();
    }
    std::fs::write(&path, data).unwrap();

    match TraceFile::open(path) {
        Err(error) => assert!(error.is_bad_input(), "{error}"),
        Ok(line) => assert_is_sound(&line, data.len()),
    }
});

fn header_extension(extension: &str) -> Option<&'static str> {
    match extension {
        "dt1" => Some("hd"),
        "rd3" | "rd7" => Some("rad"),
        "iprb" => Some("iprh"),
        _ => None,
    }
}

fn assert_is_sound(line: &TraceFile, file_bytes: usize) {
    assert!(line.traces() * line.samples() <= file_bytes);
    assert!(line.time_step().is_normal());
    for trace in 0..line.traces() {
        let samples = line.trace(0, Component::Ez, trace).unwrap().iter().copied();
        let position = line.position(0, trace).unwrap_or_default();
        assert!(samples.chain(position).all(f64::is_finite));
    }
}
