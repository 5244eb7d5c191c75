//! Checks that the imports of src/ go one way, as docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

/// A module's path from the crate's root, such as `["engine", "cuda"]`.
type Module = Vec<String>;

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code of every module, without its comments and its tests.
fn modules() -> BTreeMap<Module, String> {
    let comments_and_tests = r"//.*|#\[cfg\(test\)\]\nmod \w+ \{(?s:.*)";
    let visibility = r"pub\(in [\w:]+\)";
    let not_code = Regex::new(&format!("{comments_and_tests}|{visibility}")).unwrap();
    let pattern = format!(
        "{}/**/*.rs",
        glob::Pattern::escape(source_folder().to_str().unwrap())
    );
    let mut modules = BTreeMap::new();
    for path in glob::glob(&pattern).unwrap() {
        let path = path.unwrap();
        let relative = path
            .strip_prefix(source_folder())
            .unwrap()
            .with_extension("");
        let module: Module = relative
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .filter(|part| part != "mod" && part != "lib")
            .collect();
        if module != ["main"] && !module.iter().any(|part| part == "tests") {
            let text = std::fs::read_to_string(&path).unwrap();
            modules.insert(module, not_code.replace_all(&text, "").into_owned());
        }
    }
    modules
}

/// Every path that some code names. `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths_in(code: &str) -> Vec<String> {
    let path_or_group = Regex::new(r"((?:\w+::)+)(\{[^;]*\}|\w+|\*)").unwrap();
    let member = Regex::new(r"\w+(?:::\w+)*").unwrap();
    let mut paths = Vec::new();
    for found in path_or_group.captures_iter(code) {
        let tail = found[2].replace('*', "all");
        paths.extend(
            member
                .find_iter(&tail)
                .map(|name| format!("{}{}", &found[1], name.as_str())),
        );
    }
    paths
}

/// The module of this crate that a path in `from` leads to, if it leads to one.
fn resolve(from: &Module, path: &str, modules: &BTreeMap<Module, String>) -> Option<Module> {
    let mut target = from.clone();
    for part in path.split("::") {
        match part {
            "crate" => target.clear(),
            "super" => target.truncate(target.len() - 1),
            "self" => {}
            name => {
                target.push(name.to_owned());
                if !modules.contains_key(&target) {
                    target.pop();
                    break;
                }
            }
        }
    }
    (target != *from).then_some(target)
}

/// Each import, as the module that has it and the module that it names.
fn imports() -> BTreeSet<(Module, Module)> {
    let modules = modules();
    let mut imports = BTreeSet::new();
    for (module, code) in &modules {
        for path in paths_in(code) {
            imports.extend(resolve(module, &path, &modules).map(|target| (module.clone(), target)));
        }
    }
    imports
}

/// The edges that lie on a cycle, or lead from one cycle to another.
fn edges_in_cycles(mut edges: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    loop {
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|(from, to)| ends.contains(from) && starts.contains(to));
        if edges.len() == before {
            return edges;
        }
    }
}

#[test]
fn a_folder_imports_only_from_those_before_it_in_lib_rs() {
    let root = std::fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let place = |name: &str| root.find(&format!("mod {name};")).unwrap();
    let imports = imports();
    assert!(imports.contains(&(vec!["grid".into()], vec!["base".into(), "units".into()])));
    let backwards: Vec<_> = imports
        .iter()
        .filter(|(from, to)| !from.is_empty() && !to.is_empty() && place(&to[0]) > place(&from[0]))
        .collect();
    assert!(
        backwards.is_empty(),
        "these imports go the wrong way: {backwards:?}"
    );
}

/// Within each folder, a subfolder counts as one member, and so does the folder's own `mod.rs`.
#[test]
fn the_members_of_a_folder_do_not_import_each_other_in_a_cycle() {
    let mut edges = BTreeSet::new();
    for (from, to) in imports() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let member = |module: &Module| match module.get(shared) {
            Some(_) => module[..=shared].join("/"),
            None => format!("{}/mod.rs", module.join("/")),
        };
        edges.insert((member(&from), member(&to)));
    }
    let cycles: Vec<_> = edges_in_cycles(edges)
        .iter()
        .map(|(from, to)| format!("{from} -> {to}"))
        .collect();
    assert!(
        cycles.is_empty(),
        "these imports form cycles:\n{}",
        cycles.join("\n")
    );
}

#[test]
fn the_search_for_cycles_finds_one() {
    let edge = |from: &str, to: &str| (from.to_owned(), to.to_owned());
    let cycle = BTreeSet::from([edge("a", "b"), edge("b", "c"), edge("c", "a")]);
    let mut edges = cycle.clone();
    edges.extend([edge("start", "a"), edge("c", "end")]);
    assert_eq!(edges_in_cycles(edges), cycle);
}
