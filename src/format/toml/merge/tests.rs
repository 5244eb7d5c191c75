use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Original, merge};
use crate::base::diagnostic::Item::Object;
use crate::base::named::Named;
use crate::format::builtin;
use crate::format::toml::splice;
use crate::scene::validate::{self, DomainStatus};
use crate::scene::{Addition, Hyperbola, LineKind, Scene};

/// A scene with comments, and with spellings and an order that the writer would not choose.
const TEXT: &str = "# my site
version = 1

[domain]
size = [1, 0.6]   # measured by tape
cell = 5e-3
time_window = 10e-9

[materials.sand]
permittivity = 4 # a guess
conductivity = 0

[waveforms.pulse]
frequency = 800e6

# the ground
[[shapes]]
type = 'layer'
material = 'sand'
top = 0.5

# gas main
[[shapes]]
type = 'circle'
material = 'pec'
centre = [0.3, 0.3] # from the drawing
radius = 0.02

[[sources]]
position = [0.1, 0.5]
waveform = 'pulse'

# a cable
[[shapes]]
type = 'circle'
material = 'pec'
centre = [0.6, 0.3]
radius = 0.01

[[receivers]]
position = [0.15, 0.5]

[survey]
source_step = [0.01, 0] # wheel
receiver_step = [0.01, 0]
";

/// Edits the scene in `text` and merges the edit into it. The result must read back as the edit.
fn edited(text: &str, edit: impl Fn(&mut Scene)) -> String {
    let original = Original {
        text,
        folder: Path::new(""),
        scene: &Scene::from_toml(text).unwrap(),
    };
    let mut scene = original.scene.clone();
    edit(&mut scene);
    let merged = merge(&original, &scene, Path::new("")).unwrap();
    assert_eq!(
        Scene::from_toml(&merged).unwrap().to_toml(),
        scene.to_toml(),
        "{merged}"
    );
    merged
}

#[test]
fn only_the_edited_value_changes() {
    assert_eq!(edited(TEXT, |_| {}), TEXT);
    assert_eq!(
        edited(TEXT, |scene| scene.shift(Object(1), [0.1, 0.0])),
        TEXT.replace("[0.3, 0.3]", "[0.4, 0.3]")
    );
}

#[test]
fn a_renamed_material_keeps_its_place_and_its_comments() {
    let rename = |scene: &mut Scene| scene.rename_material("sand", "fill").unwrap();
    let expected = TEXT.replace("'sand'", "\"fill\"").replace("sand", "fill");
    assert_eq!(edited(TEXT, rename), expected);

    let text = "version = 1
domain = { size = [1, 1], cell = 0.01, samples = 9 }
[materials]
# from the core
sand = { permittivity = 4, conductivity = 0 } # dry
clay.permittivity = 9
";
    assert_eq!(edited(text, rename), text.replace("sand", "fill"));
}

#[test]
fn comments_follow_their_shapes_through_any_edit() {
    let merged = edited(TEXT, |scene| {
        scene.reorder(2, 1);
        scene.add(Addition::Layer);
        scene.add(Addition::Probe);
        scene.lay_line(LineKind::Offset);
        scene.set_frequency(500e6);
    });
    let at = |words: &str| {
        merged
            .find(words)
            .unwrap_or_else(|| panic!("no `{words}` in\n{merged}"))
    };
    let order = [
        "# my site",
        "# measured by tape",
        "# a guess",
        "# the ground",
        "# a cable",
        "radius = 0.01",
        "# gas main",
        "# from the drawing",
    ];
    assert!(order.map(at).is_sorted(), "{merged}");
    assert!(!edited(TEXT, |scene| scene.remove_all(&[Object(1)])).contains("gas main"));
}

/// The random numbers from which one edit is made.
#[derive(Debug)]
struct RandomEdit {
    /// Chooses the kind of edit.
    kind: usize,
    /// Chooses the item that is edited, or the variant of the edit.
    pick: usize,
    /// A point, as fractions of the domain's width and height.
    x: f64,
    y: f64,
}

fn random_edit() -> impl Strategy<Value = RandomEdit> {
    (0..13usize, any::<usize>(), 0.01..1.0, 0.01..1.0).prop_map(|(kind, pick, x, y)| RandomEdit {
        kind,
        pick,
        x,
        y,
    })
}

fn apply(scene: &mut Scene, RandomEdit { kind, pick, x, y }: RandomEdit) {
    let grid = scene.grid();
    let [width, height] = grid.size();
    let objects = scene.objects.len();
    let items = scene.items();
    let item = items.get(pick % items.len().max(1)).copied();
    let point = [x * width, y * height];
    match (kind, item) {
        (0, _) => {
            scene.add(Addition::VARIANTS[pick % Addition::VARIANTS.len()]);
        }
        (1, Some(item)) => scene.remove_all(&[item]),
        (2, Some(item)) => scene.shift(item, [point[0] - width / 2.0, point[1] - height / 2.0]),
        (3, Some(Object(index))) => {
            if let Object(other) = scene.whole(Object((x * objects as f64) as usize)) {
                scene.reorder(index, other);
            }
        }
        (4, Some(Object(index))) => {
            let handles = scene.objects[index].handles(&grid).len();
            if handles > 0 {
                // The low bits of `pick` have chosen the object.
                scene.drag_handle(index, (pick >> 8) % handles, point);
            }
        }
        (5, _) => scene.lay_line(LineKind::VARIANTS[pick % 3]),
        (6, _) => scene.set_frequency(10f64.powf(7.0 + 2.5 * x)),
        (7, _) => {
            scene.set_width(2.0 * point[0]);
            scene.set_ground_depth(2.0 * point[1]);
        }
        (8, Some(item)) => {
            scene.duplicate(&[item]);
        }
        (9, _) => {
            let marks = &mut scene.interpretation.marks;
            marks.picks.truncate(pick % 3);
            marks.picks.push(Hyperbola::new(point[0], 1e-8 * y, 1e8));
        }
        (10, _) if !scene.materials.is_empty() => {
            let old = scene.materials[pick % scene.materials.len()].name.clone();
            scene
                .rename_material(&old, &format!("{old} {pick}"))
                .unwrap();
        }
        _ => apply_first_fix(scene),
    }
}

/// Applies the first fix that the scene's errors offer or, if it has no errors, its warnings.
fn apply_first_fix(scene: &mut Scene) {
    scene.number_items();
    let mut problems = validate::errors(scene, DomainStatus::Present);
    if problems.is_empty() {
        problems = scene.warnings(scene.traces());
    }
    for problem in problems {
        if let Some(fix) = problem.fix {
            scene.apply_fix(fix, problem.item);
            return;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_of_the_gallery_save_in_place(
        name in prop::sample::select(Scene::builtin_names().collect::<Vec<_>>()),
        edits in prop::collection::vec(random_edit(), 1..8),
    ) {
        let original = Original {
            text: builtin::text(name).unwrap(),
            folder: Path::new(""),
            scene: &Scene::builtin(name).unwrap(),
        };
        let mut scene = original.scene.clone();
        for edit in edits {
            apply(&mut scene, edit);
        }
        if validate::errors(&scene, DomainStatus::Present).is_empty() {
            let merged = merge(&original, &scene, Path::new("")).unwrap();
            prop_assert_eq!(Scene::from_toml(&merged).unwrap().to_toml(), scene.to_toml());
            prop_assert!(merged.starts_with("version = ") && merged.contains("# m"), "{}", merged);

            // Spliced into a file from Windows, it has the same lines and perhaps more comments.
            let bytes = original.text.replace('\n', "\r\n");
            let spliced = splice(&original, bytes.as_bytes(), &scene, Path::new(""));
            let spliced = String::from_utf8(spliced).unwrap();
            let code = |line: &&str| !line.is_empty() && !line.trim_start().starts_with('#');
            prop_assert_eq!(
                spliced.split("\r\n").filter(code).collect::<Vec<_>>(),
                merged.lines().filter(code).collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn inline_lists_stay_inline() {
    let text = "version = 1
domain = { size = [1, 1], cell = 0.01, samples = 9 } # small
shapes = [
  # one
  { type = 'layer', material = 'pec', top = 0.5 },
]
";
    let merged = edited(text, |scene| {
        scene.add(Addition::Pipe);
        scene.add(Addition::Source);
    });
    assert!(
        ["# small", "# one\n  { type = 'layer'", "type = \"circle\""]
            .iter()
            .all(|words| merged.contains(words)),
        "{merged}"
    );
}
