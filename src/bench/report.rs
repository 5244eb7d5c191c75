//! A benchmark's results, as a table or as JSON.

use serde_json::{Map, Value, json};

use crate::engine::Hardware;
use crate::units::significant;

#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub benchmark: &'static str,
    /// What was run, in a line.
    pub title: String,
    pub device: String,
    pub parameters: Value,
    /// The key in JSON, and the heading in the table.
    pub columns: Vec<(&'static str, &'static str)>,
    /// A value for each column; null where there is none.
    pub rows: Vec<Vec<Value>>,
    /// How to read it.
    pub notes: Vec<String>,
}

impl Report {
    pub fn new(
        benchmark: &'static str,
        title: String,
        hardware: &Hardware,
        columns: &[(&'static str, &'static str)],
    ) -> Self {
        Self {
            benchmark,
            title,
            device: hardware.name(),
            parameters: json!({}),
            columns: columns.to_vec(),
            rows: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// `row` is a JSON array.
    pub fn push(&mut self, row: Value) {
        let Value::Array(row) = row else { panic!("a row is an array") };
        assert_eq!(row.len(), self.columns.len(), "a row has a value for each column");
        self.rows.push(row);
    }

    pub fn json(&self) -> Value {
        let row = |row: &Vec<Value>| {
            self.columns
                .iter()
                .zip(row)
                .map(|((key, _), value)| ((*key).to_owned(), value.clone()))
                .collect::<Map<_, _>>()
        };
        let results: Vec<_> = self.rows.iter().map(row).collect();
        json!({ "benchmark": self.benchmark, "device": self.device, "parameters": self.parameters, "results": results })
    }

    pub fn table(&self) -> String {
        let headings = self.columns.iter().map(|(_, heading)| (*heading).to_owned()).collect();
        let lines: Vec<Vec<String>> =
            [headings].into_iter().chain(self.rows.iter().map(|row| row.iter().map(for_people).collect())).collect();
        let mut table = format!("{}\n{}\n\n", self.title, self.device);
        for line in &lines {
            let cell = |(column, text): (usize, &String)| {
                let width = lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
                if self.rows.iter().any(|row| row[column].is_string()) {
                    format!("{text:width$}")
                } else {
                    format!("{text:>width$}")
                }
            };
            table += line.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end();
            table.push('\n');
        }
        format!("{table}\n{}", self.notes.join("\n"))
    }
}

fn for_people(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => match number.as_f64().unwrap_or_default() {
            large if large.abs() >= 100.0 => format!("{large:.0}"),
            middling if middling.abs() >= 10.0 => format!("{middling:.1}"),
            small if small.abs() >= 0.1 => format!("{small:.2}"),
            tiny => significant(tiny, 3),
        },
        other => other.to_string(),
    }
}
