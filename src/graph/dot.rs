//! A graph as DOT.

use std::fmt;

use super::Graph;

/// The inside of a quoted label that shows `text` as it is.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".to_owned(),
        '\n' => "\\n".to_owned(),
        c if c.is_control() => escaped(&c.escape_default().to_string()),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {{\n    node [shape=box];")?;
        for (index, node) in self.nodes.iter().enumerate() {
            writeln!(
                f,
                "    n{index} [label=\"{}\\n{}\"];",
                escaped(&node.name),
                escaped(&node.action.describe())
            )?;
        }
        for (index, before) in self.hazards.order.before.iter().enumerate() {
            before.iter().try_for_each(|earlier| writeln!(f, "    n{earlier} -> n{index};"))?;
        }
        writeln!(f, "}}")
    }
}
