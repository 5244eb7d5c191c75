//! Runs the examples in README.md and docs/, exactly as they are printed, and checks the links.
//!
//! Each page runs from top to bottom in a fresh folder that holds a copy of scenes/ and workloads/.
//! A fenced block is treated as follows.
//!
//! - If the text before it ends with "as `NAME`:", it is saved under that name.
//! - An `sh` block is run by the shell, and a `python` block by Python. Both must succeed.
//! - A `shell` block is for commands that cannot run in a test, because they install something,
//!   open the window, or need a cluster or a GPU. Only their `groundwave` arguments are checked.
//! - A `rust` block is a documentation test of the library, so it is left to `cargo test --doc`.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::support::{Folder, PROGRAM};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// The folders of the repository that examples may read from.
const EXAMPLE_FOLDERS: [&str; 2] = ["scenes", "workloads"];

/// The first describes the code and not its use, so it needs no example. The examples of the second
/// are files, which python/tests/test_examples.py runs.
const PAGES_WITHOUT_BLOCKS: [&str; 2] = ["architecture.md", "python-examples.md"];

/// One Markdown file, split into its prose and its fenced blocks.
struct Page {
    path: PathBuf,
    /// The lines that are outside the fenced blocks.
    prose: String,
    blocks: Vec<Block>,
}

/// One fenced block of a page.
struct Block {
    /// The word after the opening fence, such as `sh`.
    language: String,
    /// The name that the page tells the reader to save it under, if any.
    file_name: Option<String>,
    text: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let save_as = Regex::new(r"\sas\s`([^`]+)`:\s*$").unwrap();
        let markdown = fs::read_to_string(path).unwrap();
        let mut prose = String::new();
        let mut blocks = Vec::new();
        let mut end_of_last_block = 0;
        let mut lines = markdown.lines();
        while let Some(line) = lines.next() {
            let Some(language) = line.strip_prefix("```") else {
                prose.push_str(line);
                prose.push('\n');
                continue;
            };
            let body: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
            let instruction = save_as.captures(&prose[end_of_last_block..]);
            blocks.push(Block {
                language: language.to_owned(),
                file_name: instruction.map(|found| found[1].to_owned()),
                text: body.join("\n") + "\n",
            });
            end_of_last_block = prose.len();
        }
        Self {
            path: path.to_owned(),
            prose,
            blocks,
        }
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    fn has_block_in(&self, language: &str) -> bool {
        self.blocks.iter().any(|block| block.language == language)
    }

    /// The targets of its links and pictures, other than those on the web.
    fn relative_links(&self) -> Vec<&str> {
        Regex::new(r"\]\(([^):]+)\)")
            .unwrap()
            .captures_iter(&self.prose)
            .map(|link| link.get(1).unwrap().as_str())
            .collect()
    }

    fn has_anchor(&self, anchor: &str) -> bool {
        self.prose
            .lines()
            .filter(|line| line.starts_with('#'))
            .any(|heading| anchor_of(heading) == anchor)
    }

    /// Follows the page from top to bottom, as a reader would.
    fn run_examples(&self) {
        let folder = folder_for_examples();
        for block in &self.blocks {
            if let Some(name) = &block.file_name {
                folder.write(name, &block.text);
                continue;
            }
            let mut interpreter = match block.language.as_str() {
                "sh" => shell(&folder),
                "python" => python(&folder),
                _ => continue,
            };
            let output = interpreter.arg(&block.text).output().unwrap();
            assert!(
                output.status.success(),
                "this example in {} fails:\n{}\n{}",
                self.name(),
                block.text,
                String::from_utf8_lossy(&output.stderr)
            );
        }
    }
}

/// The anchor that GitHub gives a heading: its words in lower case, joined by hyphens.
fn anchor_of(heading: &str) -> String {
    heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

/// The arguments that a line of shell passes to `groundwave`, with a number for each variable.
fn groundwave_arguments(line: &str) -> Option<String> {
    // Cargo's commands name the package, not the program.
    if line.starts_with("cargo ") {
        return None;
    }
    let call = Regex::new(r"(?:^|[ (])groundwave ([^#&|)]*)").unwrap();
    let variable = Regex::new(r"\$[A-Z_]+").unwrap();
    let found = call.captures(line)?;
    Some(variable.replace_all(&found[1], "1").into_owned())
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = fs::read_dir(Path::new(REPOSITORY).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files
}

fn readme() -> Page {
    Page::read(&Path::new(REPOSITORY).join("README.md"))
}

/// The README and every page in docs/.
fn pages() -> Vec<Page> {
    let mut pages = vec![readme()];
    for path in files_in("docs") {
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(Page::read(&path));
        }
    }
    pages
}

/// A scratch folder with copies of the inputs, so that no example writes into the repository.
fn folder_for_examples() -> Folder {
    let folder = Folder::new();
    for name in EXAMPLE_FOLDERS {
        fs::create_dir(folder.path(name)).unwrap();
        for file in files_in(name) {
            // A run in the checkout may have left results here, which can be large.
            let is_input = file
                .extension()
                .is_some_and(|extension| extension == "toml" || extension == "in");
            if is_input {
                fs::copy(&file, folder.path(name).join(file.file_name().unwrap())).unwrap();
            }
        }
    }
    folder
}

/// A shell that runs its next argument, stops at the first failure, and finds the built program.
fn shell(folder: &Folder) -> Command {
    let mut search_path = vec![Path::new(PROGRAM).parent().unwrap().to_owned()];
    search_path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    let mut command = folder.program("sh");
    command.env("PATH", env::join_paths(search_path).unwrap());
    command.args(["-e", "-c"]);
    command
}

/// A Python that runs its next argument, and finds the packages that scripts/test has fetched.
fn python(folder: &Folder) -> Command {
    let mut command = folder.program("python3");
    if let Some(packages) = env::var_os("GROUNDWAVE_READERS") {
        command.env("PYTHONPATH", packages);
    }
    command.arg("-c");
    command
}

#[test]
fn the_examples_run() {
    for page in pages() {
        if !page.has_block_in("python") {
            page.run_examples();
        }
    }
}

#[test]
#[ignore = "needs the wheel, h5py, xarray, Matplotlib and Pillow; scripts/test fetches them and runs this"]
fn readers_run_the_examples_of_pages_with_python() {
    for page in pages() {
        if page.has_block_in("python") {
            page.run_examples();
        }
    }
}

#[test]
fn every_page_has_an_example_that_runs() {
    for page in pages() {
        assert!(
            page.has_block_in("sh")
                || page.has_block_in("rust")
                || PAGES_WITHOUT_BLOCKS.contains(&page.name()),
            "{} has no example that runs",
            page.name()
        );
    }
}

/// The program reads its arguments from left to right and stops at `--help`. Adding that flag
/// therefore checks the arguments before it, and runs nothing.
#[test]
fn the_commands_that_cannot_run_here_have_valid_arguments() {
    let folder = Folder::new();
    for page in pages() {
        for block in page.blocks.iter().filter(|block| block.language == "shell") {
            for arguments in block.text.lines().filter_map(groundwave_arguments) {
                folder.succeed(&format!("{arguments} --help"));
            }
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.relative_links() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.path.clone()
            } else {
                page.path.parent().unwrap().join(file)
            };
            let resolves =
                target.exists() && (anchor.is_empty() || Page::read(&target).has_anchor(anchor));
            if !resolves {
                broken.push(format!("{}: {link}", page.name()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = readme();
    for page in pages() {
        if page.path != readme.path {
            let table_cell = format!("](docs/{}) |", page.name());
            assert!(readme.prose.contains(&table_cell), "{}", page.name());
        }
    }
}
