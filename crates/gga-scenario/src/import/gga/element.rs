//! XML elements that know their lines. The only module that knows the XML library.

use crate::Read;
use crate::text::{Line, Source};

/// The library, and our own readers, call themselves for each level.
const DEEPEST: usize = 50;

pub(super) struct Document<'a> {
    source: &'a Source,
    xml: roxmltree::Document<'a>,
    /// The position of each line break, counted from the first tag as the library counts.
    breaks: Vec<usize>,
    lines_before: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document<'a>,
    node: roxmltree::Node<'a, 'a>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Read<Self> {
        // XML allows nothing before its declaration, not even an empty line.
        let text = source.text.trim_start();
        let lines_before = source.text[..source.text.len() - text.len()].matches('\n').count();
        if depth(text) > DEEPEST {
            return Err(source.error(format!("its elements are nested more than {DEEPEST} deep")));
        }
        let xml = roxmltree::Document::parse(text)
            .map_err(|error| source.line(lines_before + error.pos().row as usize).error(error))?;
        let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
        Ok(Self { source, xml, breaks, lines_before })
    }

    pub fn root(&'a self) -> Element<'a> {
        Element { document: self, node: self.xml.root_element() }
    }
}

impl<'a> Element<'a> {
    /// In lower case.
    pub fn name(self) -> String {
        self.node.tag_name().name().to_lowercase()
    }

    pub fn line(self) -> Line<'a> {
        let Document { source, breaks, lines_before, .. } = self.document;
        source.line(lines_before + 1 + breaks.partition_point(|&at| at < self.node.range().start))
    }

    /// Whatever its case and namespace.
    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.node
            .attributes()
            .find(|own| own.name().eq_ignore_ascii_case(attribute))
            .map(|own| own.value())
    }

    pub fn need(self, attribute: &str) -> Read<&'a str> {
        let missing = || self.line().error(format!("<{}> needs `{attribute}`", self.name()));
        self.get(attribute).map(str::trim).ok_or_else(missing)
    }

    /// Its elements, all of which must have one of these names.
    pub fn children(self, names: &[&str]) -> Read<Vec<Element<'a>>> {
        let child = |node| {
            let child = Self { node, ..self };
            let cause = || {
                format!("<{}> is not known here; expected <{}>", child.name(), names.join(">, <"))
            };
            if names.contains(&child.name().as_str()) {
                Ok(child)
            } else {
                Err(child.line().error(cause()))
            }
        };
        self.node.children().filter(roxmltree::Node::is_element).map(child).collect()
    }

    pub fn text(self) -> String {
        self.node
            .children()
            .filter(roxmltree::Node::is_text)
            .filter_map(|node| node.text())
            .collect()
    }
}

/// How deep the elements of a text go.
fn depth(mut text: &str) -> usize {
    let (mut depth, mut deepest) = (0usize, 0);
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("/", ">")];
        if let Some((start, end)) = skipped.into_iter().find(|(start, _)| tag.starts_with(start)) {
            depth = depth.saturating_sub(usize::from(start == "/"));
            text = tag.split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|c| {
            match quote {
                None if c == '"' || c == '\'' => quote = Some(c),
                Some(mark) if mark == c => quote = None,
                _ => {}
            }
            quote.is_none() && c == '>'
        });
        let (inside, rest) = tag.split_at(end.unwrap_or(tag.len()));
        depth += usize::from(!inside.ends_with('/'));
        (deepest, text) = (deepest.max(depth), rest);
    }
    deepest
}
