//! XMP: properties in RDF, which may stand as attributes, as elements, or as lists in elements.

use std::fmt::{Display, Write};

use roxmltree::{Document, Node};

/// A vocabulary's usual prefix, and the address that names it.
#[derive(Clone, Copy, PartialEq)]
pub struct Namespace(pub &'static str, pub &'static str);

pub const RDF: Namespace = Namespace("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#");

/// The properties of a file's packets.
#[derive(Default)]
pub struct Properties {
    /// Each one's namespace, name and values.
    found: Vec<(String, String, Vec<String>)>,
    /// Whether a packet was not XML.
    pub is_damaged: bool,
}

impl Properties {
    pub fn parse<'a>(packets: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut properties = Self::default();
        for packet in packets {
            let text = super::text_of(packet);
            // Writers pad a packet, and some end it with a zero byte.
            let markup = text.find('<').zip(text.rfind('>'));
            let markup = markup.and_then(|(start, end)| text.get(start..=end));
            match Document::parse(markup.unwrap_or_default()) {
                Ok(document) => document.descendants().for_each(|node| properties.add(node)),
                Err(_) => properties.is_damaged = true,
            }
        }
        properties
    }

    fn add(&mut self, node: Node) {
        let mut push = |namespace: Option<&str>, name: &str, values| {
            self.found.push((namespace.unwrap_or_default().into(), name.into(), values));
        };
        for attribute in node.attributes() {
            push(attribute.namespace(), attribute.name(), vec![attribute.value().trim().into()]);
        }
        if node.is_element() {
            let items = node.children().flat_map(|list| list.children());
            let items = items.filter(|item| item.has_tag_name((RDF.1, "li")));
            let values = [node].into_iter().chain(items).map(own_text);
            let name = node.tag_name();
            push(name.namespace(), name.name(), values.filter(|text| !text.is_empty()).collect());
        }
    }

    /// Every item of a list, or the one value.
    pub fn values(&self, namespace: Namespace, name: &str) -> &[String] {
        let found = self.found.iter().find(|found| found.0 == namespace.1 && found.1 == name);
        found.map_or(&[], |found| &found.2)
    }

    pub fn text(&self, namespace: Namespace, name: &str) -> Option<&str> {
        self.values(namespace, name).first().map(String::as_str)
    }

    pub fn number(&self, namespace: Namespace, name: &str) -> Option<f64> {
        self.text(namespace, name)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Whether any property is of this namespace.
    pub fn uses(&self, namespace: Namespace) -> bool {
        self.found.iter().any(|found| found.0 == namespace.1)
    }
}

/// A comment may split an element's text in two.
fn own_text(node: Node) -> String {
    let parts = node.children().filter(Node::is_text).filter_map(|part| part.text());
    parts.collect::<String>().trim().into()
}

/// A packet being written.
#[derive(Default)]
pub struct Packet {
    namespaces: Vec<Namespace>,
    attributes: String,
    elements: String,
}

impl Packet {
    pub fn declare(&mut self, namespace: Namespace) {
        if !self.namespaces.contains(&namespace) {
            self.namespaces.push(namespace);
        }
    }

    pub fn set(&mut self, namespace: Namespace, name: &str, value: impl Display) {
        self.declare(namespace);
        let value = escaped(&value.to_string());
        let _ = write!(self.attributes, " {}:{name}=\"{value}\"", namespace.0);
    }

    /// Adds a property whose content is markup.
    pub fn nest(&mut self, namespace: Namespace, name: &str, markup: &str) {
        self.declare(namespace);
        let prefix = namespace.0;
        let _ = write!(self.elements, "<{prefix}:{name}>{markup}</{prefix}:{name}>");
    }

    /// `None` if it says nothing.
    pub fn finish(self) -> Option<String> {
        let Self { namespaces, attributes, elements } = self;
        let declare =
            |Namespace(prefix, address): &Namespace| format!(" xmlns:{prefix}=\"{address}\"");
        let (rdf, declared) = (declare(&RDF), namespaces.iter().map(declare).collect::<String>());
        (!namespaces.is_empty()).then(|| {
            format!(
                "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF{rdf}>\
                 <rdf:Description rdf:about=\"\"{declared}{attributes}>{elements}\
                 </rdf:Description></rdf:RDF></x:xmpmeta>"
            )
        })
    }
}

/// Text that stays text inside XML.
pub fn escaped(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(is_forbidden, " ")
}
