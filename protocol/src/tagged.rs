//! Commands and events share one space of `type` names, but each module owns its own enum. This picks the enum from
//! the name, where serde's `untagged` would try each in turn and lose the error that says what was wrong.

use std::{fmt, marker::PhantomData};

use serde::de::{
    DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, Visitor,
    value::{BorrowedStrDeserializer, MapAccessDeserializer},
};
use serde_json::{Map, Value};

use crate::ids::Text;

pub trait Tagged: Sized {
    /// Reads `whole`, an object whose `type` is `tag`.
    fn read<'de, D: Deserializer<'de>>(tag: &str, whole: D) -> Result<Self, D::Error>;
}

pub fn deserialize<'de, T: Tagged, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_map(ByTag(PhantomData))
}

/// Declares an enum of other modules' enums, which is written and read as if it had all their variants.
macro_rules! union {
    ($(#[$doc:meta])* $name:ident, $noun:literal { $($variant:ident($part:ty)),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
        #[serde(untagged)]
        pub enum $name {
            $($variant($part)),+
        }

        impl $name {
            /// Its `type`.
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(part) => part.into()),+
                }
            }

            /// Every `type` that there is.
            pub fn kinds() -> impl Iterator<Item = &'static str> {
                [$(<$part as strum::VariantNames>::VARIANTS),+].into_iter().flatten().copied()
            }
        }

        $(impl From<$part> for $name {
            fn from(part: $part) -> Self {
                Self::$variant(part)
            }
        })+

        impl $crate::tagged::Tagged for $name {
            fn read<'de, D: serde::Deserializer<'de>>(tag: &str, whole: D) -> Result<Self, D::Error> {
                $(if <$part as strum::VariantNames>::VARIANTS.contains(&tag) {
                    return serde::Deserialize::deserialize(whole).map(Self::$variant);
                })+
                Err(serde::de::Error::custom(format_args!("there is no {} called {tag:?}", $noun)))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::tagged::deserialize(deserializer)
            }
        }
    };
}
pub(crate) use union;

struct ByTag<T>(PhantomData<T>);

impl<'de, T: Tagged> Visitor<'de> for ByTag<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with a `type`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let Text(first) = map.next_key()?.ok_or_else(|| Error::missing_field("type"))?;
        if first == "type" {
            let Text(tag) = map.next_value()?;
            return T::read(&tag, MapAccessDeserializer::new(Rejoined { tag: Some(&tag), rest: map }));
        }
        let mut fields = Map::from_iter([(first.into_owned(), map.next_value()?)]);
        while let Some((key, value)) = map.next_entry()? {
            fields.insert(key, value);
        }
        let tag = fields.get("type").and_then(Value::as_str).ok_or_else(|| Error::missing_field("type"))?.to_owned();
        T::read(&tag, Value::Object(fields)).map_err(Error::custom)
    }
}

/// An object with its `type`, already read, put back in front.
struct Rejoined<'a, A> {
    tag: Option<&'a str>,
    rest: A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Rejoined<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        match self.tag {
            Some(_) => seed.deserialize(BorrowedStrDeserializer::new("type")).map(Some),
            None => self.rest.next_key_seed(seed),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        match self.tag.take() {
            Some(tag) => seed.deserialize(tag.into_deserializer()),
            None => self.rest.next_value_seed(seed),
        }
    }
}
