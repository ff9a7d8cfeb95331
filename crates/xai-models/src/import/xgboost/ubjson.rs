//! A serde reader of Universal Binary JSON, as far as XGBoost uses it.

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, DeserializeSeed, Error as _, IntoDeserializer, MapAccess, SeqAccess,
        Visitor, value::Error,
    },
    forward_to_deserialize_any,
};

use crate::import::damaged;

/// XGBoost nests eight deep. A limit keeps a damaged file from exhausting the stack.
const MAX_DEPTH: usize = 32;

/// The markers of numbers, which are all that a typed array may hold.
const NUMBERS: &[u8] = b"iUIlLdD";

pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> xai_core::Result<T> {
    let mut reader = Reader { rest: bytes, depth: 0, implied: None };
    match T::deserialize(&mut reader) {
        Ok(value) if reader.rest.is_empty() => Ok(value),
        Ok(_) => Err(damaged("there are bytes after its end")),
        Err(cause) => Err(damaged(format!("{cause} at byte {}", bytes.len() - reader.rest.len()))),
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    depth: usize,
    /// The next value's marker, where a typed array has given it in advance.
    implied: Option<u8>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..count).ok_or_else(|| Error::custom("it is cut short"))
    }

    fn bytes<const COUNT: usize>(&mut self) -> Result<[u8; COUNT], Error> {
        Ok(self.take(COUNT)?.try_into().expect("that many were taken"))
    }

    fn skip(&mut self, marker: u8) -> bool {
        self.rest.strip_prefix(&[marker]).map(|rest| self.rest = rest).is_some()
    }

    fn integer(&mut self, marker: u8) -> Result<i64, Error> {
        Ok(match marker {
            b'i' => i8::from_be_bytes(self.bytes()?).into(),
            b'U' => u8::from_be_bytes(self.bytes()?).into(),
            b'I' => i16::from_be_bytes(self.bytes()?).into(),
            b'l' => i32::from_be_bytes(self.bytes()?).into(),
            b'L' => i64::from_be_bytes(self.bytes()?),
            _ => return Err(Error::custom(format!("unexpected marker {:?}", char::from(marker)))),
        })
    }

    fn length(&mut self) -> Result<usize, Error> {
        let [marker] = self.bytes()?;
        usize::try_from(self.integer(marker)?).map_err(|_| Error::custom("a negative length"))
    }

    fn string(&mut self) -> Result<&'a str, Error> {
        let length = self.length()?;
        str::from_utf8(self.take(length)?).map_err(Error::custom)
    }

    fn container<T>(
        &mut self,
        end: u8,
        visit: impl FnOnce(Items<'_, 'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let marker = if self.skip(b'$') { Some(self.bytes::<1>()?[0]) } else { None };
        if marker.is_some_and(|marker| !NUMBERS.contains(&marker)) {
            return Err(Error::custom("a typed array of something other than numbers"));
        }
        let left = if self.skip(b'#') { Some(self.length()?) } else { None };
        if self.depth == MAX_DEPTH {
            return Err(Error::custom("values are nested too deeply"));
        }
        self.depth += 1;
        let value = visit(Items { reader: self, marker, left, end });
        self.depth -= 1;
        value
    }
}

impl<'a> Deserializer<'a> for &mut Reader<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let marker = match self.implied.take() {
            Some(marker) => marker,
            None => self.bytes::<1>()?[0],
        };
        match marker {
            b'Z' => visitor.visit_unit(),
            b'T' | b'F' => visitor.visit_bool(marker == b'T'),
            b'd' => visitor.visit_f32(f32::from_be_bytes(self.bytes()?)),
            b'D' => visitor.visit_f64(f64::from_be_bytes(self.bytes()?)),
            b'S' => visitor.visit_borrowed_str(self.string()?),
            b'[' => self.container(b']', |items| visitor.visit_seq(items)),
            b'{' => self.container(b'}', |items| visitor.visit_map(items)),
            _ => visitor.visit_i64(self.integer(marker)?),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let null = self.implied.is_none() && self.skip(b'Z');
        if null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// The content of an array or an object. Its count is a claim, so it gives no hint of size.
struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    marker: Option<u8>,
    left: Option<usize>,
    end: u8,
}

impl Items<'_, '_> {
    fn advance(&mut self) -> bool {
        match &mut self.left {
            Some(left) => left.checked_sub(1).map(|fewer| *left = fewer).is_some(),
            None => !self.reader.skip(self.end),
        }
    }
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.advance().then(|| self.next_value_seed(seed)).transpose()
    }
}

impl<'a> MapAccess<'a> for Items<'_, 'a> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.advance()
            .then(|| seed.deserialize(self.reader.string()?.into_deserializer()))
            .transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.reader.implied = self.marker;
        seed.deserialize(&mut *self.reader)
    }
}
