//! The fields of ONNX's protocol buffers that describe a graph's inputs and outputs, and the way
//! that strings take through it.
//!
//! ONNX Runtime does not tell a classifier's class names, and a file should be known for what it is
//! even where the runtime is absent.

use prost::Message;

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
}

#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(int64, tag = "3")]
    pub int: i64,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(bytes = "vec", repeated, tag = "9")]
    pub strings: Vec<Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Constant {
    #[prost(int32, tag = "2")]
    pub element: i32,
    #[prost(int64, repeated, tag = "7")]
    pub ints: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    /// The values in little-endian order, if they are not listed by type.
    #[prost(bytes = "vec", tag = "9")]
    pub raw: Vec<u8>,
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
}

impl Node {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }

    /// The classes of a classifier or a ZipMap, in the order of its scores.
    pub fn classes(&self) -> Option<Vec<String>> {
        let lists = self.attribute.iter().filter(|a| a.name.starts_with("classlabels_"));
        let mut lists = lists.map(|list| {
            let strings = list.strings.iter().map(|name| String::from_utf8_lossy(name).into());
            strings.chain(list.ints.iter().map(i64::to_string)).collect::<Vec<String>>()
        });
        lists.find(|classes| !classes.is_empty())
    }
}
