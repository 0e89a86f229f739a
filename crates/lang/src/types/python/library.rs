//! The types of the standard library and of pydantic.

use skillquay_model::Side;

use crate::types::keywords::MIN_SIZE;
use crate::types::model::{Kind, Type};

/// No two of these give one name different meanings, so the last part of a name is enough.
const LIBRARIES: [&str; 30] = [
    "attr",
    "attrs",
    "builtins",
    "typing",
    "typing_extensions",
    "collections",
    "abc",
    "types",
    "dataclasses",
    "enum",
    "datetime",
    "zoneinfo",
    "decimal",
    "fractions",
    "uuid",
    "pathlib",
    "os",
    "ipaddress",
    "re",
    "math",
    "sys",
    "textwrap",
    "inspect",
    "functools",
    "http",
    "pydantic",
    "pydantic_core",
    "pydantic_settings",
    "annotated_types",
    "sqlmodel",
];

pub(super) const BUILTINS: [&str; 24] = [
    "str",
    "int",
    "float",
    "bool",
    "bytes",
    "bytearray",
    "complex",
    "object",
    "type",
    "list",
    "tuple",
    "set",
    "frozenset",
    "dict",
    "len",
    "min",
    "max",
    "sorted",
    "pow",
    "abs",
    "sum",
    "range",
    "enumerate",
    "map",
];

pub(super) fn short_name(path: &str) -> Option<&str> {
    LIBRARIES.contains(&path.split('.').next()?).then(|| path.rsplit('.').next())?
}

/// The type that a name without arguments stands for.
pub(super) fn scalar(name: &str, side: Side) -> Option<Type> {
    let (integer, number) = (Type::from(Kind::Integer), Type::from(Kind::Number));
    let is_input = side == Side::Input;
    Some(match name {
        "Any" | "object" | "JsonValue" | "Hashable" => Kind::Any.into(),
        "Never" | "NoReturn" => Kind::Never.into(),
        "NoneType" => Kind::Null.into(),
        "bool" | "StrictBool" | "TypeGuard" | "TypeIs" => Kind::Boolean.into(),
        "int" | "StrictInt" | "conint" => integer,
        "float" | "StrictFloat" | "FiniteFloat" | "confloat" => number,
        "PositiveInt" => integer.with("exclusiveMinimum", 0),
        "NegativeInt" => integer.with("exclusiveMaximum", 0),
        "NonNegativeInt" => integer.with("minimum", 0),
        "NonPositiveInt" => integer.with("maximum", 0),
        "PositiveFloat" => number.with("exclusiveMinimum", 0),
        "NegativeFloat" => number.with("exclusiveMaximum", 0),
        "NonNegativeFloat" => number.with("minimum", 0),
        "NonPositiveFloat" => number.with("maximum", 0),
        "Decimal" | "condecimal" | "Fraction" if is_input => Type::union([number, numeral(name)]),
        "Decimal" | "condecimal" | "Fraction" => Kind::String.into(),
        "ByteSize" => {
            let size = integer.with("minimum", 0);
            let text = Type::from(Kind::String).with("pattern", r"^\s*(\d*\.?\d+)\s*(\w+)?");
            if is_input { Type::union([size, text]) } else { size }
        }
        "str" | "StrictStr" | "constr" | "LiteralString" | "AnyStr" | "Text" | "bytes" | "bytearray"
        | "StrictBytes" | "conbytes" | "complex" | "Path" | "PurePath" | "PosixPath" | "PurePosixPath"
        | "WindowsPath" | "PureWindowsPath" | "PathLike" | "FilePath" | "DirectoryPath" | "NewPath"
        | "SocketPath" | "ZoneInfo" | "ImportString" | "NameEmail" | "PaymentCardNumber" | "Base64Str"
        | "Base64Bytes" | "Base64UrlStr" | "Base64UrlBytes" | "NaiveDatetime" | "IPv4Network"
        | "IPv6Network" | "IPv4Interface" | "IPv6Interface" | "IPvAnyAddress" | "IPvAnyNetwork"
        | "IPvAnyInterface" => Kind::String.into(),
        "datetime" | "AwareDatetime" | "PastDatetime" | "FutureDatetime" => Type::formatted("date-time"),
        "date" | "PastDate" | "FutureDate" | "condate" => Type::formatted("date"),
        "time" => Type::formatted("time"),
        "timedelta" => Type::formatted("duration"),
        "UUID" | "UUID1" | "UUID3" | "UUID4" | "UUID5" | "UUID6" | "UUID7" | "UUID8" => {
            Type::formatted("uuid")
        }
        "IPv4Address" => Type::formatted("ipv4"),
        "IPv6Address" => Type::formatted("ipv6"),
        "EmailStr" => Type::formatted("email"),
        "SecretStr" | "SecretBytes" => Type::formatted("password"),
        "Pattern" => Type::formatted("regex"),
        "HTTPMethod" => {
            Type::union("CONNECT DELETE GET HEAD OPTIONS PATCH POST PUT TRACE".split(' ').map(Type::literal))
        }
        "HTTPStatus" => {
            let below_400 = [100..=103, 200..=208, 226..=226, 300..=305, 307..=308];
            let errors = [400..=418, 421..=426, 428..=429, 431..=431, 451..=451, 500..=508, 510..=511];
            Type::union(below_400.into_iter().chain(errors).flatten().map(Type::literal))
        }
        _ if name.ends_with("Url") || name.ends_with("Dsn") => Type::formatted("uri").with(MIN_SIZE, 1),
        _ => return None,
    })
}

fn numeral(name: &str) -> Type {
    let fraction = if name == "Fraction" { r"(?:/\d+)?" } else { "" };
    Type::from(Kind::String)
        .with("pattern", format!(r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?{fraction}$"))
}

/// The type that a generic name makes of its arguments. One that is left out is `Any`.
pub(super) fn container(name: &str, side: Side, argument: impl Fn(usize) -> Type) -> Option<Type> {
    Some(match name {
        "list" | "List" | "conlist" | "Sequence" | "MutableSequence" | "Collection" | "Iterable"
        | "Iterator" | "Generator" | "AsyncIterable" | "AsyncIterator" | "AsyncGenerator" | "deque"
        | "Deque" => Type::array(argument(0)),
        "set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet" | "MutableSet" | "conset"
        | "confrozenset" => Type::set(argument(0)),
        "dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict" | "defaultdict" | "DefaultDict"
        | "ChainMap" | "MappingProxyType" => Type::map(argument(0), argument(1)),
        "Counter" => Type::map(argument(0), Kind::Integer.into()),
        "Optional" => argument(0).or(Kind::Null),
        "Coroutine" => argument(2),
        "Json" if side == Side::Input => {
            Type::from(Kind::String).with("contentMediaType", "application/json")
        }
        "Secret" if side == Side::Output => Kind::String.into(),
        "SerializeAsAny" if side == Side::Output => Kind::Any.into(),
        "Json" | "Secret" | "Awaitable" | "Unpack" | "RootModel" | "SerializeAsAny" | "SkipValidation"
        | "OnErrorOmit" | "LowerCase" | "UpperCase" | "IsDigit" | "IsDigits" | "IsAscii" | "IsFinite"
        | "IsNotNan" | "IsNotInfinite" => argument(0),
        "SkipJsonSchema" => Kind::Never.into(),
        _ => return None,
    })
}
