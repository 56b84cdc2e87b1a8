//! Users' names inside XML.

/// Plain ASCII that stands for `text` in an attribute or an element.
pub(super) fn escape(text: &str) -> String {
    let escape = |symbol| match symbol {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        ' '..='~' => symbol.to_string(),
        // XML forbids most of these, even as references.
        ..' ' | '\u{fffe}' | '\u{ffff}' => " ".into(),
        _ => format!("&#{};", u32::from(symbol)),
    };
    text.chars().map(escape).collect()
}
