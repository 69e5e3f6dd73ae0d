//! Values as MessagePack.
//!
//! The format names each field and each value's type, so `serde_json::Value`, untagged enums and
//! skipped fields all cross. Types take their readable form, which serde assumes for what it buffers.

use rmp_serde::decode::Error::DepthLimitExceeded;
use rmp_serde::{Deserializer, Serializer};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::survey::{MAX_DEPTH, survey, too_deep};
use super::{HEADER_SIZE, Message};

pub fn encode<T: Serialize + DeserializeOwned>(value: &T) -> Result<Message, String> {
    let wide_integers = survey(value)?;
    let mut message = Message::new(&[]);
    let serializer = Serializer::new(&mut message.0).with_struct_map();
    (value.serialize(&mut serializer.with_human_readable())).map_err(|error| error.to_string())?;
    // They are written as bytes, which an untagged enum would read as another of its variants.
    if wide_integers > 0 {
        let advice = "serde reads no 128-bit integer under `untagged`, `tag` or `flatten`";
        let arriving: T =
            decode(&message.0[HEADER_SIZE..]).map_err(|why| format!("{why}; {advice}"))?;
        if survey(&arriving)? != wide_integers {
            return Err(format!("it would arrive changed, since {advice}"));
        }
    }
    Ok(message)
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, String> {
    // The depth is checked in a pass of its own, since a typed pass does not count enums.
    let mut untyped = Deserializer::from_read_ref(body);
    untyped.set_max_depth(MAX_DEPTH + 1);
    let mut typed = Deserializer::from_read_ref(body).with_human_readable();
    match IgnoredAny::deserialize(&mut untyped).and_then(|_| T::deserialize(&mut typed)) {
        Err(DepthLimitExceeded) => Err(too_deep()),
        outcome => outcome.map_err(|error| error.to_string()),
    }
}
