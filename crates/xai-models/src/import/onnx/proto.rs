//! The fields of ONNX's protocol buffers that describe a graph's inputs and outputs, the way that
//! strings take through it, and the weights of a dense network.
//!
//! ONNX Runtime does not tell a classifier's class names, and a file should be known for what it is
//! even where the runtime is absent.

use prost::Message;

use crate::import::MAX_OUTPUTS;

/// Element types, from `TensorProto.DataType`.
pub(super) const FLOAT: i32 = 1;
pub(super) const INT32: i32 = 6;
pub(super) const INT64: i32 = 7;
pub(super) const STRING: i32 = 8;
pub(super) const BOOL: i32 = 9;
pub(super) const DOUBLE: i32 = 11;

#[derive(Message)]
pub(super) struct Model {
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(bytes = "vec", repeated, tag = "8")]
    pub opset_import: Vec<Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<Constant>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<Outlet>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<Outlet>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<Attribute>,
    /// The set of operators that `op_type` is from.
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(float, tag = "2")]
    pub float: f32,
    #[prost(int64, tag = "3")]
    pub int: i64,
    #[prost(bytes = "vec", tag = "4")]
    pub text: Vec<u8>,
    #[prost(message, optional, tag = "5")]
    pub tensor: Option<Constant>,
    #[prost(float, repeated, tag = "7")]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(bytes = "vec", repeated, tag = "9")]
    pub strings: Vec<Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Constant {
    #[prost(int64, repeated, tag = "1")]
    pub sizes: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub element: i32,
    #[prost(float, repeated, tag = "4")]
    pub floats: Vec<f32>,
    #[prost(int32, repeated, tag = "5")]
    pub short_ints: Vec<i32>,
    #[prost(bytes = "vec", repeated, tag = "6")]
    pub strings: Vec<Vec<u8>>,
    #[prost(int64, repeated, tag = "7")]
    pub ints: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    /// The values in little-endian order, if they are not listed by type.
    #[prost(bytes = "vec", tag = "9")]
    pub raw: Vec<u8>,
    #[prost(double, repeated, tag = "10")]
    pub doubles: Vec<f64>,
    /// Not 0 if the values are in another file.
    #[prost(int32, tag = "14")]
    pub data_location: i32,
}

#[derive(Message)]
pub(super) struct Outlet {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub kind: Option<Type>,
}

#[derive(Message)]
pub(super) struct Type {
    #[prost(message, optional, tag = "1")]
    pub tensor: Option<TensorType>,
}

#[derive(Message)]
pub(super) struct TensorType {
    #[prost(int32, tag = "1")]
    pub element: i32,
    #[prost(message, optional, tag = "2")]
    pub shape: Option<Shape>,
}

#[derive(Message)]
pub(super) struct Shape {
    #[prost(message, repeated, tag = "1")]
    pub dimensions: Vec<Dimension>,
}

#[derive(Message)]
pub(super) struct Dimension {
    /// Not above 0 if any size will do.
    #[prost(int64, tag = "1")]
    pub size: i64,
}

impl Outlet {
    /// The element type, if this is a tensor.
    pub fn element(&self) -> Option<i32> {
        Some(self.kind.as_ref()?.tensor.as_ref()?.element)
    }

    /// A tensor's sizes, each `None` where any will do. Empty if they are not stated.
    pub fn sizes(&self) -> Vec<Option<usize>> {
        let shape = self.kind.as_ref().and_then(|kind| kind.tensor.as_ref()?.shape.as_ref());
        let dimensions = shape.iter().flat_map(|shape| &shape.dimensions);
        dimensions.map(|d| usize::try_from(d.size).ok().filter(|&size| size > 0)).collect()
    }
}

impl Constant {
    /// Its values, if they are 64-bit whole numbers.
    pub fn whole_numbers(&self) -> Option<impl Iterator<Item = i64>> {
        let raw = self.raw.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes));
        (self.element == INT64).then(|| self.ints.iter().copied().chain(raw))
    }

    /// Its values, if they are floats of either width. Otherwise there are none.
    pub fn fractions(&self) -> impl Iterator<Item = f64> {
        let raw = |element| if self.element == element { &self.raw[..] } else { &[] };
        let floats = raw(FLOAT).as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let doubles = raw(DOUBLE).as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes));
        let floats = self.floats.iter().copied().chain(floats).map(f64::from);
        floats.chain(self.doubles.iter().copied()).chain(doubles)
    }

    /// Its values as the names of classes, if there are few enough to be those.
    pub fn names(&self) -> Option<Vec<String>> {
        let short = self.raw.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes));
        let listed = self.short_ints.iter().copied();
        match self.element {
            STRING => few_names(self.strings.iter().map(|name| String::from_utf8_lossy(name))),
            INT64 => few_names(self.whole_numbers()?),
            INT32 => few_names(listed.chain(short)),
            BOOL => few_names(listed.chain(self.raw.iter().map(|&truth| truth.into()))),
            _ => few_names(self.fractions()),
        }
    }
}

fn few_names(values: impl Iterator<Item: ToString>) -> Option<Vec<String>> {
    let names = Vec::from_iter(values.take(MAX_OUTPUTS + 1).map(|value| value.to_string()));
    (1..=MAX_OUTPUTS).contains(&names.len()).then_some(names)
}

impl Node {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }

    pub fn int_or(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).map_or(default, |attribute| attribute.int)
    }

    pub fn float_or(&self, name: &str, default: f64) -> f64 {
        self.attribute(name).map_or(default, |attribute| attribute.float.into())
    }

    /// The strings or whole numbers of the attribute whose name starts with `prefix`.
    pub fn names(&self, prefix: &str) -> Option<Vec<String>> {
        let lists = self.attribute.iter().filter(|list| list.name.starts_with(prefix));
        let mut lists = lists.map(|list| {
            let strings = list.strings.iter().map(|name| String::from_utf8_lossy(name).into());
            strings.chain(list.ints.iter().map(i64::to_string)).collect::<Vec<String>>()
        });
        lists.find(|names| !names.is_empty())
    }

    /// The classes of a classifier or a ZipMap, in the order of its scores.
    pub fn classes(&self) -> Option<Vec<String>> {
        self.names("classlabels_")
    }

    /// The floats of an attribute. There are none if it is absent.
    pub fn floats(&self, name: &str) -> &[f32] {
        self.attribute(name).map_or(&[], |list| &list.floats)
    }

    /// Whether a classifier gives its scores as they are, with no sigmoid or softmax.
    pub fn is_untransformed(&self) -> bool {
        self.attribute("post_transform").is_none_or(|transform| transform.text == b"NONE")
    }
}
