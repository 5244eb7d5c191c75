//! Writes the tests' own files into a folder for each format, for the fuzzer to start from.

#[path = "../suite/instruments.rs"]
mod instruments;

use std::path::PathBuf;

use instruments::{HD, IPRH, RAD, bare, dt1, dzt, segy};

fn main() {
    let corpus = PathBuf::from(std::env::args().nth(1).expect("a folder is given"));
    let with_header = |header: &str, data: Vec<u8>| [header.as_bytes(), &[0], &data].concat();
    let seeds = [
        ("dzt", dzt(8, 1, 1024)),
        ("dzt", dzt(16, 2, 1024)),
        ("dzt", dzt(32, 1, 2)),
        ("dt1", with_header(HD, dt1())),
        ("rd3", with_header(RAD, bare(2))),
        ("rd7", with_header(RAD, bare(4))),
        ("iprb", with_header(IPRH, bare(4))),
        ("sgy", segy(1, true, -1000)),
        ("sgy", segy(3, false, 1000)),
        ("sgy", segy(5, true, -100)),
    ];
    for (number, (extension, bytes)) in seeds.into_iter().enumerate() {
        let folder = corpus.join(extension);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("seed-{number}")), bytes).unwrap();
    }
}
