//! What the tests share.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use groundwave::{Component, Device, Options, Precision, Scene};
use tempfile::TempDir;

pub fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(path)
}

pub fn on_cpu(precision: Precision) -> Options {
    Options::default().device(Device::Cpu).precision(precision)
}

/// The first receiver's trace of Ez, in double precision.
pub fn trace(scene: &Scene) -> Vec<f64> {
    groundwave::scan(scene, 1, &on_cpu(Precision::Double)).unwrap().trace(0, Component::Ez, 0).unwrap().to_vec()
}

pub fn peak(values: &[f64]) -> f64 {
    values.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap()
}

pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// ‖values - reference‖ / ‖reference‖
pub fn relative_error(values: &[f64], reference: &[f64]) -> f64 {
    let norm = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
    norm(&difference(values, reference)) / norm(reference)
}

pub fn read(file: &Path, dataset: &str) -> Vec<f64> {
    hdf5::File::open(file).unwrap().dataset(dataset).unwrap().read_raw().unwrap()
}

/// A small gprMax model that draws no warning.
pub fn clean_model() -> String {
    std::fs::read_to_string(data("inputs/clean.in")).unwrap()
}

/// The clean model with a text replaced, or if `from` is empty, added at the end.
pub fn edited(from: &str, to: &str) -> String {
    assert!(clean_model().contains(from), "the clean model has no `{from}`");
    if from.is_empty() { format!("{}{to}\n", clean_model()) } else { clean_model().replacen(from, to, 1) }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A scratch folder to run the program in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> groundwave::Result<Scene> {
        Scene::load(self.write(name, contents))
    }

    pub fn files(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// With no display and no GPU, whatever the machine has.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_groundwave"));
        command
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env("CUDA_VISIBLE_DEVICES", "");
        command
    }

    pub fn run<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Outcome {
        let output = self.command().args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs a command line of plain words, which must succeed.
    pub fn succeed(&self, line: &str) -> Outcome {
        let outcome = self.run(line.split_whitespace());
        assert_eq!(outcome.status, 0, "{line}: {outcome:#?}");
        outcome
    }
}
