//! Values as MessagePack.
//!
//! The format names each field and each value's type, so `serde_json::Value`, untagged enums and
//! skipped fields all cross. Types take their readable form, which serde assumes for what it buffers.

use rmp_serde::decode::Error::DepthLimitExceeded;
use rmp_serde::{Deserializer, Serializer};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::{Message, options};

/// Decoding recurses, so deeper values could overflow the stack.
const MAX_DEPTH: usize = 128;

pub fn encode(value: &impl Serialize) -> Result<Message, String> {
    let mut message = Message::new(&[]);
    let serializer = Serializer::new(&mut message.0).with_struct_map();
    (value.serialize(&mut serializer.with_human_readable())).map_err(|error| error.to_string())?;
    options::check(value).map(|()| message)
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, String> {
    // The depth is checked in a pass of its own, since a typed pass does not count enums.
    let mut untyped = Deserializer::from_read_ref(body);
    untyped.set_max_depth(MAX_DEPTH + 1);
    let mut typed = Deserializer::from_read_ref(body).with_human_readable();
    match IgnoredAny::deserialize(&mut untyped).and_then(|_| T::deserialize(&mut typed)) {
        Err(DepthLimitExceeded) => Err(format!("it nests more than {MAX_DEPTH} deep")),
        outcome => outcome.map_err(|error| error.to_string()),
    }
}
