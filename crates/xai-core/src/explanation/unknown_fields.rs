//! Carrying over the fields of a stored record that this release does not know.

use serde_json::{Map, Value};

/// The fields of the object `stored` that reading it lost, given what was `understood` of it.
pub(super) fn lost(stored: &Value, understood: &Value) -> Map<String, Value> {
    let fields = stored.as_object().into_iter().flatten();
    let lost = fields.filter(|(name, _)| understood.get(name).is_none());
    lost.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// Adds to the objects inside `now` what reading lost from them, and says whether there was any.
///
/// The caller may have edited the explanation since it was read. So an entry of a list gets its
/// fields back only if it is unchanged, wherever in the list it now stands.
pub(super) fn restore_within(now: &mut Value, stored: &Value, understood: &Value) -> bool {
    let mut restored = false;
    match (now, understood) {
        (Value::Object(now), Value::Object(understood)) => {
            for (name, understood) in understood {
                if let Some((now, stored)) = now.get_mut(name).zip(stored.get(name)) {
                    restored |= restore(now, stored, understood);
                }
            }
        }
        (Value::Array(now), Value::Array(understood)) if stored.as_array() != Some(understood) => {
            for (place, now) in now.iter_mut().enumerate() {
                let mut places = [place].into_iter().chain(0..understood.len());
                if let Some(then) = places.find(|&then| understood.get(then) == Some(now)) {
                    restored |= restore(now, &stored[then], &understood[then]);
                }
            }
        }
        _ => {}
    }
    restored
}

fn restore(now: &mut Value, stored: &Value, understood: &Value) -> bool {
    let mut restored = restore_within(now, stored, understood);
    if let Value::Object(now) = now {
        for (name, value) in lost(stored, understood) {
            now.entry(name).or_insert(value);
            restored = true;
        }
    }
    restored
}
