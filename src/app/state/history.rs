//! The versions of the user's work that Undo and Redo move among.

use std::sync::Arc;

use crate::processing::Pipeline;
use crate::scene::{Interpretation, Scene};

const MOST_UNDOS: usize = 200;

/// The work as it was at the end of a gesture, such as a drag or the typing of a number.
#[derive(Clone)]
pub struct Version {
    /// A number that no other version has had.
    id: u64,
    /// It is `None` for a result that holds no scene. Versions that differ only in their
    /// interpretation share it.
    pub scene: Option<Arc<Scene>>,
    /// The scene as TOML, by which scenes are compared. It is `None` unless the scene is known to
    /// be valid.
    text: Option<Arc<str>>,
    pub interpretation: Interpretation,
    /// How it differs from the version before it, in words that can follow "Undo".
    change: String,
}

/// The versions so far, and which of them is on screen.
pub struct History {
    /// The oldest is first.
    versions: Vec<Version>,
    current: usize,
    next_id: u64,
    /// The version that was last read or saved.
    saved_id: u64,
}

/// A scene that the user has edited since the current version.
pub struct EditedScene<'a> {
    pub scene: &'a Scene,
    pub is_valid: bool,
}

impl History {
    pub fn new(scene: Option<&Scene>, interpretation: Interpretation) -> Self {
        let first = Version {
            id: 0,
            scene: scene.cloned().map(Arc::new),
            text: scene.map(|scene| scene.to_toml().into()),
            interpretation,
            change: String::new(),
        };
        Self {
            versions: vec![first],
            current: 0,
            next_id: 1,
            saved_id: 0,
        }
    }

    pub fn current(&self) -> &Version {
        &self.versions[self.current]
    }

    /// Adds a version after the current one, and returns true. If nothing has changed, as when a
    /// control has rejected a value, it adds none.
    pub fn record(&mut self, edited: Option<EditedScene>, interpretation: Interpretation) -> bool {
        let old = self.current();
        let text = edited.as_ref().filter(|edited| edited.is_valid);
        let text: Option<Arc<str>> = text.map(|edited| edited.scene.to_toml().into());
        let edited = edited.filter(|_| text.is_none() || text != old.text);
        let (scene, text, change) = match (edited, &old.scene) {
            (Some(EditedScene { scene, .. }), Some(before)) => {
                let change = scene.describe_change_from(before);
                (Some(Arc::new(scene.clone())), text, change)
            }
            _ if interpretation == old.interpretation => return false,
            _ => {
                let change = describe_change(&old.interpretation, &interpretation);
                (old.scene.clone(), old.text.clone(), change)
            }
        };
        self.versions.truncate(self.current + 1);
        self.versions.push(Version {
            id: self.next_id,
            scene,
            text,
            interpretation,
            change,
        });
        self.next_id += 1;
        if self.versions.len() > MOST_UNDOS + 1 {
            self.versions.remove(0);
        }
        self.current = self.versions.len() - 1;
        true
    }

    /// The change that Undo would take back.
    pub fn change_to_undo(&self) -> Option<&str> {
        (self.current > 0).then(|| self.current().change.as_str())
    }

    /// The change that Redo would make again.
    pub fn change_to_redo(&self) -> Option<&str> {
        Some(&self.versions.get(self.current + 1)?.change)
    }

    /// Goes back one version if it can, and returns the change that was taken back.
    pub fn undo(&mut self) -> Option<String> {
        let change = self.change_to_undo()?.to_owned();
        self.current -= 1;
        Some(change)
    }

    /// Goes on one version if it can, and returns the change that was made again.
    pub fn redo(&mut self) -> Option<String> {
        let change = self.change_to_redo()?.to_owned();
        self.current += 1;
        Some(change)
    }

    pub fn is_saved(&self) -> bool {
        self.current().id == self.saved_id
    }

    /// Records that no file holds any of the versions.
    pub fn mark_never_saved(&mut self) {
        self.saved_id = u64::MAX;
    }

    pub fn mark_saved(&mut self) {
        self.saved_id = self.current().id;
    }
}

/// The processing steps of an interpretation. Its text was checked when it was read.
pub(super) fn pipeline_of(interpretation: &Interpretation) -> Pipeline {
    let steps = interpretation.steps.as_ref();
    let saved = steps.and_then(|text| text.parse().ok());
    saved.unwrap_or_else(Pipeline::for_pictures)
}

fn describe_change(before: &Interpretation, after: &Interpretation) -> String {
    if before.steps != after.steps {
        return describe_processing_change(&pipeline_of(before), &pipeline_of(after));
    }
    let [old_picks, picks] = [before, after].map(|one| one.marks.picks.len());
    let change = if before.velocity != after.velocity {
        "the change of velocity"
    } else if before.layers != after.layers {
        "the change to the velocity's layers"
    } else if before.marks.line_origin != after.marks.line_origin {
        "moving the measured line"
    } else if before.contrast != after.contrast {
        "the change of contrast"
    } else if before.style != after.style {
        "the change of the radargram's style"
    } else if before.marks.ruler != after.marks.ruler {
        "the change to the ruler"
    } else if picks > old_picks {
        "adding a pick"
    } else if picks < old_picks {
        "deleting a pick"
    } else {
        "the change to a pick"
    };
    change.to_owned()
}

fn describe_processing_change(before: &Pipeline, after: &Pipeline) -> String {
    if let Some(step) = after.0.iter().find(|step| !before.has(step.filter)) {
        format!("switching on {}", step.filter.label())
    } else if let Some(step) = before.0.iter().find(|step| !after.has(step.filter)) {
        format!("switching off {}", step.filter.label())
    } else if let Some(step) = after.0.iter().find(|step| !before.0.contains(step)) {
        format!("the change to {}", step.filter.label())
    } else {
        "reordering the processing".to_owned()
    }
}
