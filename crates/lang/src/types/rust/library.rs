//! The types of the standard library and of common crates.

use skillquay_model::Side;

use super::paths::MAX_QUOTED;
use crate::types::keywords::MIN_SIZE;
use crate::types::model::{Kind, Object, Others, Property, Type};

/// The crates whose types are known. A name without a crate is from the prelude or a glob import.
const CRATES: [&str; 26] = [
    "std",
    "core",
    "alloc",
    "serde_json",
    "serde_bytes",
    "chrono",
    "chrono_tz",
    "time",
    "jiff",
    "uuid",
    "ulid",
    "url",
    "indexmap",
    "hashbrown",
    "rustc_hash",
    "ahash",
    "smallvec",
    "bytes",
    "rust_decimal",
    "bigdecimal",
    "semver",
    "camino",
    "smol_str",
    "compact_str",
    "either",
    "axum",
];

/// The least and the greatest value of an integer type.
pub(super) fn limits(name: &str) -> Option<(i128, i128)> {
    let (sign, width) = name.split_at_checked(1)?;
    let bits = ["8", "16", "32", "64", "128", "size"].iter().position(|known| *known == width)?;
    let bits = 8 << bits.min(3);
    match sign {
        "u" => Some((0, (1 << bits) - 1)),
        "i" => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
        _ => None,
    }
}

/// The bounds of 64 bits are left out: many readers of JSON would round them.
fn integer(name: &str) -> Option<Type> {
    let (least, greatest) = limits(name)?;
    let bounds =
        [("minimum", least), ("maximum", greatest)].into_iter().filter(|(_, bound)| bound.abs() < 1 << 53);
    Some(bounds.fold(Kind::Integer.into(), |ty: Type, (keyword, bound)| ty.with(keyword, bound as i64)))
}

fn non_zero(ty: Type) -> Type {
    if ty.keywords.get("minimum") == Some(&0.into()) {
        return ty.with("minimum", 1);
    }
    Type::union([ty.clone().with("maximum", -1), ty.with("minimum", 1)])
}

/// An object whose only property names a variant.
pub(super) fn variant(name: &str, content: Type) -> Type {
    Object { properties: vec![Property::new(name, content)], others: Others::Refused }.into()
}

/// What `Option` makes of a type. Serde reads a missing field as `None`, and writes `None` as null.
pub(super) fn optional(ty: Type, side: Side) -> Type {
    Type::union([ty, Kind::Null.into()].into_iter().chain((side == Side::Input).then(|| Kind::Absent.into())))
}

pub(super) fn known(path: &str, side: Side, arguments: &[Type]) -> Option<Type> {
    let (source, name) = (path.split("::").next()?, path.rsplit("::").next()?);
    if source != name && !CRATES.contains(&source) {
        return None;
    }
    let argument = |index: usize| arguments.get(index).cloned();
    let pair = |first, second, a, b| Type::object(vec![Property::new(first, a), Property::new(second, b)]);
    Some(match name {
        "bool" | "AtomicBool" => Kind::Boolean.into(),
        "f32" | "f64" | "Number" => Kind::Number.into(),
        "char" => Type::from(Kind::String).sized(1),
        "Value" | "RawValue" => Kind::Any.into(),
        "PhantomData" => Kind::Null.into(),
        "Infallible" => Kind::Never.into(),
        "Decimal" | "BigDecimal" if side == Side::Input => Type::from(Kind::String).or(Kind::Number),
        "str" | "String" | "Path" | "PathBuf" | "Utf8Path" | "Utf8PathBuf" | "SmolStr" | "CompactString"
        | "IpAddr" | "SocketAddr" | "SocketAddrV4" | "SocketAddrV6" | "Decimal" | "BigDecimal"
        | "Version" | "VersionReq" | "Ulid" | "Tz" | "Zoned" | "NaiveDateTime" | "NaiveTime" | "Time"
        | "Month" | "OffsetDateTime" | "PrimitiveDateTime" | "Span" | "SignedDuration" => Kind::String.into(),
        "DateTime" if source == "jiff" => Kind::String.into(),
        "DateTime" | "Timestamp" => Type::formatted("date-time"),
        "NaiveDate" | "Date" => Type::formatted("date"),
        "Weekday" if source != "time" => {
            Type::union(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].map(Type::literal))
        }
        "Uuid" => Type::formatted("uuid"),
        "Url" => Type::formatted("uri").with(MIN_SIZE, 1),
        "Ipv4Addr" => Type::formatted("ipv4"),
        "Ipv6Addr" => Type::formatted("ipv6"),
        "Duration" | "TimeDelta" if matches!(source, "chrono" | "time") => {
            Type::tuple(vec![integer("i64")?, integer("i32")?])
        }
        "Duration" => pair("secs", "nanos", integer("u64")?, integer("u32")?),
        "SystemTime" => pair("secs_since_epoch", "nanos_since_epoch", integer("u64")?, integer("u32")?),
        "Range" | "RangeInclusive" => pair("start", "end", argument(0)?, argument(0)?),
        "RangeFrom" => Type::object(vec![Property::new("start", argument(0)?)]),
        "RangeTo" => Type::object(vec![Property::new("end", argument(0)?)]),
        "Bound" => Type::union([
            Type::literal("Unbounded"),
            variant("Included", argument(0)?),
            variant("Excluded", argument(0)?),
        ]),
        "Result" => Type::union([variant("Ok", argument(0)?), variant("Err", argument(1)?)]),
        "Either" => Type::union([variant("Left", argument(0)?), variant("Right", argument(1)?)]),
        "Option" | "Weak" => optional(argument(0)?, side),
        "Box" | "Rc" | "Arc" | "Cow" | "Cell" | "RefCell" | "Mutex" | "RwLock" | "Wrapping"
        | "Saturating" | "Reverse" | "Pin" | "Json" => argument(0)?,
        "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" => Type::array(argument(0)?),
        "SmallVec" => match argument(0)?.kind {
            array @ Kind::Array(_) => array.into(),
            _ => Type::array(argument(0)?),
        },
        "Bytes" | "BytesMut" | "ByteBuf" | "CString" => Type::array(integer("u8")?),
        "HashSet" | "BTreeSet" | "IndexSet" | "FxHashSet" | "AHashSet" => Type::set(argument(0)?),
        "HashMap" | "BTreeMap" | "IndexMap" | "FxHashMap" | "AHashMap" | "Map" => {
            Type::map(argument(0)?, argument(1)?)
        }
        "NonZero" => non_zero(argument(0)?),
        _ if let Some(base) = name.strip_prefix("NonZero") => non_zero(integer(&base.to_lowercase())?),
        _ if let Some(base) = name.strip_prefix("Atomic") => integer(&base.to_lowercase())?,
        _ => integer(name)?,
    })
}

/// What a well-known module of `#[serde(with = "...")]`, or an adapter of `serde_as`, reads and writes.
pub(super) fn adapted(adapter: &str, side: Side) -> Option<Type> {
    let (head, inner) =
        adapter.strip_suffix('>').and_then(|rest| rest.split_once('<')).unwrap_or((adapter, ""));
    let has = |parts: &[&str]| parts.iter().any(|part| head.contains(part));
    Some(match () {
        () if head.starts_with(['[', '(']) || inner.len() > MAX_QUOTED => return None,
        () if matches!(head, "Option" | "Vec" | "HashSet" | "BTreeSet") => {
            known(head, side, &[adapted(inner, side)?])?
        }
        () if has(&["Seconds"]) && inner.starts_with("String") => Kind::String.into(),
        () if has(&["WithFrac", "::float"]) => Kind::Number.into(),
        () if has(&["ts_seconds", "ts_milli", "ts_micro", "ts_nano", "serde::timestamp"]) => {
            Kind::Integer.into()
        }
        () if has(&["rfc3339", "iso8601"]) => Type::formatted("date-time"),
        () if has(&[
            "DisplayFromStr",
            "WithSeparator",
            "humantime",
            "rfc2822",
            "hex",
            "Hex",
            "base64",
            "Base64",
            "serde::str",
            "serde_regex",
        ]) =>
        {
            Kind::String.into()
        }
        () if has(&["Seconds"]) && has(&["Duration", "Timestamp"]) => Kind::Integer.into(),
        () if has(&["serde_bytes"]) => Type::array(integer("u8")?),
        () => return None,
    })
}
