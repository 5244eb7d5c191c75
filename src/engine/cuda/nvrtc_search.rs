//! The places where the NVRTC library may be installed.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use indexmap::IndexSet;

use super::nvrtc_choice::Version;

/// How an operating system names the library and lays out its installations. Folders are given as
/// glob patterns.
struct Platform {
    /// The glob pattern of the library's file name.
    library: &'static str,
    /// The names by which the system's loader may find the library, with the newest first.
    bare_names: [&'static str; 2],
    /// The folders that hold it in a CUDA toolkit or a conda environment.
    toolkit_folders: &'static [&'static str],
    /// The folders that hold it among pip's packages.
    wheel_folders: &'static [&'static str],
    /// Where pip puts packages, under the prefix of a Python or of a virtual environment.
    site_packages: &'static str,
    /// The toolkits that have a fixed place.
    system_toolkits: &'static [&'static str],
    /// Where else pip puts a user's packages, under the home folder.
    user_packages: &'static [&'static str],
}

const UNIX: Platform = Platform {
    library: "libnvrtc.so.1[0-9]",
    bare_names: ["libnvrtc.so.13", "libnvrtc.so.12"],
    toolkit_folders: &["lib64", "lib"],
    wheel_folders: &["nvidia/*/lib"],
    site_packages: "lib/python3*/*-packages",
    system_toolkits: &["usr/local/cuda*/lib64", "opt/cuda*/lib64"],
    user_packages: &[".local/lib/python3*/*-packages"],
};

const WINDOWS: Platform = Platform {
    library: "nvrtc64_1[0-9]0_0.dll",
    bare_names: ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"],
    toolkit_folders: &["bin", "bin/x64", "Library/bin", "Library/bin/x64"],
    // These are the layouts of NVRTC 13 and of NVRTC 12.
    wheel_folders: &["nvidia/*/bin/x86_64", "nvidia/*/bin"],
    site_packages: "Lib/site-packages",
    // The toolkit's installer sets CUDA_PATH.
    system_toolkits: &[],
    // These are the user site, python.org's Python, and that of the Microsoft Store.
    user_packages: &[
        "AppData/Roaming/Python/Python3*/site-packages",
        "AppData/Local/Programs/Python/Python3*/Lib/site-packages",
        "AppData/Local/Packages/Python*/LocalCache/local-packages/*/site-packages",
    ],
};

/// The libraries to try on this machine, in order.
pub(super) fn candidates() -> IndexSet<PathBuf> {
    let platform = if cfg!(windows) { WINDOWS } else { UNIX };
    let mut found = platform.candidates(|name| env::var_os(name), dirs::home_dir());
    for folder in PYTHON_PACKAGES.get().into_iter().flatten() {
        found.extend(platform.wheels_under(folder, "."));
    }
    found
}

/// The folders of packages of the Python that has loaded this library, if one has.
static PYTHON_PACKAGES: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Adds the folders of the running Python's packages to the search. No variable leads to them if
/// its environment was not activated. Only the first call counts.
pub fn search_python_packages(folders: Vec<PathBuf>) {
    PYTHON_PACKAGES.get_or_init(|| folders);
}

/// The path of the companion library of an NVRTC, in the same folder. A folder may hold those of
/// several versions, and each NVRTC needs its own.
pub(super) fn builtins_beside(library: &Path, Version { major, minor }: Version) -> PathBuf {
    library.with_file_name(if cfg!(windows) {
        format!("nvrtc-builtins64_{major}{minor}.dll")
    } else {
        format!("libnvrtc-builtins.so.{major}.{minor}")
    })
}

impl Platform {
    /// The libraries to try, in this order: the user's choice, the loader's own search, CUDA
    /// toolkits and conda or virtual environments, and then the other places where pip installs
    /// packages. `variable` gives the value of an environment variable.
    fn candidates(
        &self,
        variable: impl Fn(&str) -> Option<OsString>,
        home: Option<PathBuf>,
    ) -> IndexSet<PathBuf> {
        let folder_in = |name| Some(PathBuf::from(variable(name).filter(|v| !v.is_empty())?));
        let mut found = IndexSet::new();
        if let Some(folder) = folder_in("GROUNDWAVE_NVRTC") {
            found.extend(self.libraries_under(&folder, &["."]));
            found.extend(self.wheels_under(&folder, "."));
        }
        found.extend(self.bare_names.map(PathBuf::from));
        let prefixes = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"];
        for prefix in prefixes.into_iter().filter_map(folder_in) {
            found.extend(self.libraries_under(&prefix, self.toolkit_folders));
            found.extend(self.wheels_under(&prefix, self.site_packages));
        }
        found.extend(self.libraries_under(Path::new("/"), self.system_toolkits));
        if let Some(home) = home {
            for packages in self.user_packages {
                found.extend(self.wheels_under(&home, packages));
            }
        }
        // A Python on the search path lies in the `bin` or `Scripts` folder of its prefix, or on
        // Windows in the prefix itself.
        let search_path = variable("PATH").unwrap_or_default();
        for folder in env::split_paths(&search_path).filter(|folder| folder.is_absolute()) {
            for prefix in folder.ancestors().take(2) {
                found.extend(self.wheels_under(prefix, self.site_packages));
            }
        }
        found
    }

    /// The NVRTC libraries that pip has put in the folder `packages` under `root`.
    fn wheels_under(&self, root: &Path, packages: &str) -> Vec<PathBuf> {
        self.wheel_folders
            .iter()
            .flat_map(|wheel| self.libraries_under(root, &[&format!("{packages}/{wheel}")]))
            .collect()
    }

    /// The NVRTC libraries in some folders under `root`.
    fn libraries_under(&self, root: &Path, folders: &[&str]) -> Vec<PathBuf> {
        folders
            .iter()
            .flat_map(|folder| matching_files(root, &format!("{folder}/{}", self.library)))
            .collect()
    }
}

/// The files under a folder that match a glob pattern, in alphabetical order.
fn matching_files(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    let pattern = Path::new(&folder).join(pattern);
    // A folder that cannot be searched or read has no library that could be loaded, so such errors
    // only mean that the search goes on elsewhere.
    let Ok(matches) = glob::glob(&pattern.to_string_lossy()) else {
        return Vec::new();
    };
    matches.filter_map(Result::ok).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes a home folder that holds only `library`. Asserts that it is found when the variable
    /// `name` points at the folder `value` there.
    #[track_caller]
    fn assert_found(platform: &Platform, name: &str, value: &str, library: &str) {
        let home = tempfile::tempdir().unwrap();
        let library = home.path().join(library);
        std::fs::create_dir_all(library.parent().unwrap()).unwrap();
        std::fs::write(&library, "").unwrap();
        let variable = |asked: &str| (asked == name).then(|| home.path().join(value).into());
        let found = platform.candidates(variable, Some(home.path().to_owned()));
        assert!(found.contains(&library), "{library:?} is not in {found:?}");
    }

    #[test]
    fn pips_libraries_are_found_in_each_kind_of_python_on_windows() {
        let store = "AppData/Local/Packages/PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0/\
                     LocalCache/local-packages/Python312/site-packages";
        for wheel in [
            "nvidia/cu13/bin/x86_64/nvrtc64_130_0.dll",
            "nvidia/cuda_nvrtc/bin/nvrtc64_120_0.dll",
        ] {
            for (name, value, packages) in [
                ("GROUNDWAVE_NVRTC", "wheels [1]", "wheels [1]"),
                ("VIRTUAL_ENV", "venv", "venv/Lib/site-packages"),
                ("CONDA_PREFIX", "conda", "conda/Lib/site-packages"),
                ("PATH", "Python312", "Python312/Lib/site-packages"),
                ("PATH", "venv/Scripts", "venv/Lib/site-packages"),
                ("", "", "AppData/Roaming/Python/Python312/site-packages"),
                ("", "", store),
            ] {
                assert_found(&WINDOWS, name, value, &format!("{packages}/{wheel}"));
            }
        }
        let conda = "conda/Library/bin/nvrtc64_120_0.dll";
        assert_found(&WINDOWS, "CONDA_PREFIX", "conda", conda);
    }

    #[test]
    fn toolkits_and_pips_libraries_are_found_on_linux() {
        let wheel = "lib/python3.12/site-packages/nvidia/cu13/lib";
        for (name, value, folder) in [
            ("GROUNDWAVE_NVRTC", "own", "own"),
            ("GROUNDWAVE_NVRTC", "own", "own/nvidia/cuda_nvrtc/lib"),
            ("CUDA_HOME", "cuda", "cuda/lib64"),
            ("CONDA_PREFIX", "conda", "conda/lib"),
            ("VIRTUAL_ENV", "venv", &format!("venv/{wheel}")),
            ("PATH", "venv/bin", &format!("venv/{wheel}")),
            ("", "", &format!(".local/{wheel}")),
        ] {
            assert_found(&UNIX, name, value, &format!("{folder}/libnvrtc.so.13"));
        }
    }
}
