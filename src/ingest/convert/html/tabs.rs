//! Tabs. A page writes all their labels and then all their panels, but each label belongs with its own.

use super::content::has_class;
use crate::ingest::convert::tree::Node;

/// Moves each tab's label to the top of its panel, and drops the language's tag from blocks of code.
pub fn rearrange(node: &mut Node) {
    if node.children.iter().any(|child| child.is("pre")) {
        node.children
            .retain(|child| !(child.is("span") && has_class(child, &["lang"])));
    }
    // The buttons that switch tabs are no part of a form.
    if is_of_tabs(node)
        && node
            .children
            .iter()
            .any(|child| !child.is("label") && !child.is("input") && is_element(child))
    {
        node.children.retain(|child| !child.is("input"));
    }
    for at in 0..node.children.len() {
        let (bar, later) = node.children[at..].split_at_mut(1);
        let labels = labels_in(&bar[0]);
        if labels.is_empty() {
            rearrange(&mut bar[0]);
            continue;
        }
        bar[0] = Node::element("div", Vec::new());
        let labels = labels
            .iter()
            .map(|text| Node::element("p", vec![Node::of_text(text)]));
        match panels_in(later, labels.len()) {
            Some(panels) => {
                for (panel, label) in panels.into_iter().zip(labels) {
                    panel.children.insert(0, label);
                }
            }
            None => bar[0].children.extend(labels),
        }
    }
}

fn is_element(node: &Node) -> bool {
    !node.name.is_empty()
}

fn is_of_tabs(node: &Node) -> bool {
    let mut class = node
        .attribute("class")
        .unwrap_or_default()
        .split([' ', '-', '_']);
    class.any(|word| matches!(word, "tab" | "tabs" | "tabbed"))
}

fn has_role(node: &Node, role: &str) -> bool {
    node.attribute("role") == Some(role)
}

/// The labels of a bar of tabs, or none if this is something else. Without roles, a bar is a row of radio buttons' labels.
fn labels_in(bar: &Node) -> Vec<String> {
    let text = |label: &Node| label.all_text().trim().to_owned();
    let elements = || bar.children.iter().filter(|child| is_element(child));
    let is_bare = bar
        .children
        .iter()
        .all(|child| child.text.trim().is_empty());
    if has_role(bar, "tablist") && !bar.descendants().any(|node| has_role(node, "tabpanel")) {
        bar.descendants()
            .filter(|node| has_role(node, "tab"))
            .map(text)
            .collect()
    } else if is_bare
        && is_of_tabs(bar)
        && elements().all(|child| child.is("label") || child.is("input"))
    {
        bar.named("label").map(text).collect()
    } else if let (true, Some(only), 1) = (is_bare, elements().next(), elements().count())
        && has_role(only, "tablist")
    {
        labels_in(only)
    } else {
        Vec::new()
    }
}

/// The `count` panels that follow a bar, by themselves or in one wrapper.
fn panels_in(later: &mut [Node], count: usize) -> Option<Vec<&mut Node>> {
    let next = later.iter().position(is_element)?;
    let among = match has_role(&later[next], "tabpanel") {
        true => later,
        false => &mut later[next].children,
    };
    let panels: Vec<_> = among
        .iter_mut()
        .filter(|node| is_element(node))
        .take(count)
        .collect();
    (panels.len() == count).then_some(panels)
}
