/// An enum that is the same word in JSON, in the database and on a page. The first variant is the default.
macro_rules! text_enum {
    ($(#[$meta:meta])* pub enum $name:ident {
        $(#[$first_meta:meta])* $first:ident = $first_text:literal
        $(, $(#[$variant_meta:meta])* $variant:ident = $text:literal)* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, sea_orm::DeriveValueType)]
        #[sea_orm(value_type = "String")]
        pub enum $name {
            $(#[$first_meta])* #[default] #[serde(rename = $first_text)] $first,
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[Self::$first $(, Self::$variant)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    Self::$first => $first_text,
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = sea_orm::sea_query::ValueTypeErr;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                Self::ALL.iter().copied().find(|it| it.as_str() == text).ok_or(sea_orm::sea_query::ValueTypeErr)
            }
        }

        $crate::inline_schema!($name, { "type": "string", "enum": [$first_text $(, $text)*] });
    };
}

/// Gives a type a JSON Schema that is written out wherever the type is used.
#[macro_export]
macro_rules! inline_schema {
    ($name:ty, $schema:tt) => {
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

/// Completes the module's sea-orm entity and gives its `Model` a proper name.
macro_rules! table {
    ($name:ident) => {
        pub type $name = Model;

        #[derive(Clone, Copy, Debug, sea_orm::EnumIter, sea_orm::DeriveRelation)]
        pub enum Relation {}

        impl sea_orm::ActiveModelBehavior for ActiveModel {}
    };
}

/// A [`table!`] whose rows are versioned. The braces may override [`crate::changes::Record`]'s defaults.
macro_rules! record {
    ($name:ident, $kind:literal $(, { $($overrides:tt)* })?) => {
        table!($name);

        impl $crate::changes::Record for Model {
            const KIND: &'static str = $kind;

            fn id(&self) -> &str {
                self.id.as_str()
            }

            fn version(&self) -> i32 {
                self.version
            }

            fn stamp(&mut self, version: i32, now: $crate::time::Timestamp) {
                if version == 1 {
                    self.created_at = now;
                }
                self.version = version;
                self.updated_at = now;
            }

            $($($overrides)*)?
        }
    };
}
