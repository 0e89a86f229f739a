//! Lowers one type as it is written.

use oxc::ast::ast::{
    TSImportType, TSImportTypeQualifier, TSLiteral, TSTupleElement, TSType, TSTypeName,
    TSTypeOperatorOperator, TSTypeParameterInstantiation, TSTypeQueryExprName,
};
use oxc::span::{GetSpan, Span};
use skillquay_model::Side;

use super::names::{Space, Symbol};
use super::value::Value;
use super::{Scope, TypeScript, zod};
use crate::types::definitions::Lowering;
use crate::types::intersect::intersect;
use crate::types::model::{Kind, Object, Tuple, Type, number};

pub(super) type Arguments<'a> = Option<&'a TSTypeParameterInstantiation<'a>>;

impl<'a> TypeScript<'a> {
    /// Lowers a part of a compound type only when it is needed, as it may refer to the whole.
    pub(super) fn lazy(&self, scope: &Scope<'a>, ty: &'a TSType<'a>, name: &str) -> Type {
        if is_plain(ty) {
            return self.lower(scope, ty);
        }
        let scope = scope.clone();
        self.defer(name, None, move |typescript| typescript.lower(&scope, ty))
    }

    pub(super) fn lower(&self, scope: &Scope<'a>, ty: &'a TSType<'a>) -> Type {
        let of = |ty| self.lower(scope, ty);
        let origin = || scope.origin(ty.span());
        self.nested_type(|| match ty {
            TSType::TSAnyKeyword(_) | TSType::TSUnknownKeyword(_) | TSType::JSDocUnknownType(_) => {
                Kind::Any.into()
            }
            TSType::TSBooleanKeyword(_) | TSType::TSTypePredicate(_) => Kind::Boolean.into(),
            TSType::TSNumberKeyword(_) => Kind::Number.into(),
            TSType::TSStringKeyword(_) => Kind::String.into(),
            TSType::TSNullKeyword(_) => Kind::Null.into(),
            TSType::TSNeverKeyword(_) => Kind::Never.into(),
            TSType::TSUndefinedKeyword(_) | TSType::TSVoidKeyword(_) => Kind::Absent.into(),
            TSType::TSObjectKeyword(_) => Type::any_object(),
            TSType::TSBigIntKeyword(_) if !scope.is_input() => Kind::Integer.into(),
            TSType::TSBigIntKeyword(_) => {
                origin().not_json("bigint", "use `number`, or `string` for large ones")
            }
            TSType::TSSymbolKeyword(_) => origin().not_json("symbol", "use `string`"),
            TSType::TSLiteralType(it) => self
                .literal(scope, &it.literal)
                .unwrap_or_else(|| origin().not_json("bigint", "use a number")),
            TSType::TSArrayType(it) => Type::array(self.lazy(scope, &it.element_type, "Item")),
            TSType::TSTupleType(it) => self.tuple(scope, &it.element_types).unwrap_or_else(|fault| fault),
            TSType::TSUnionType(it) => Type::union(it.types.iter().map(of)),
            TSType::TSIntersectionType(it) => it
                .types
                .iter()
                .map(of)
                .reduce(|left, right| intersect(self, &left, &right))
                .unwrap_or_else(|| Kind::Any.into()),
            TSType::TSParenthesizedType(it) => of(&it.type_annotation),
            TSType::JSDocNonNullableType(it) => of(&it.type_annotation),
            TSType::JSDocNullableType(it) => of(&it.type_annotation).or(Kind::Null),
            TSType::TSTypeLiteral(it) => {
                let mut object = Object::default();
                self.add_members(scope, &it.members, &mut object);
                object.into()
            }
            TSType::TSTypeOperatorType(it) if it.operator == TSTypeOperatorOperator::Keyof => {
                self.keys(&of(&it.type_annotation))
            }
            TSType::TSTypeOperatorType(it) => of(&it.type_annotation),
            TSType::TSIndexedAccessType(it) => {
                self.indexed(&of(&it.object_type), &of(&it.index_type), &origin())
            }
            TSType::TSMappedType(it) => self.mapped(scope, it),
            TSType::TSConditionalType(it) => self.conditional(scope, it),
            TSType::TSInferType(it) => {
                let bound = it.type_parameter.constraint.as_ref().map_or(Kind::Any.into(), of);
                Kind::Hole((it.type_parameter.name.name.to_string(), bound).into()).into()
            }
            TSType::TSTemplateLiteralType(it) => self.template(&it.quasis, it.types.iter().map(of)),
            TSType::TSFunctionType(it) => self.function_type(scope, &(&**it).into()),
            TSType::TSTypeReference(it) => self.reference(scope, &it.type_name, it.type_arguments.as_deref()),
            TSType::TSImportType(it) => self.instance(
                scope,
                self.imported(scope, it, Space::Types),
                &it.source.value,
                it.type_arguments.as_deref(),
                it.span,
            ),
            TSType::TSTypeQuery(it) => self.type_of(
                &match &it.expr_name {
                    TSTypeQueryExprName::TSImportType(import) => {
                        self.symbol_value(scope, self.imported(scope, import, Space::Values), it.span)
                    }
                    name => self.named_value(scope, name.to_ts_type_name()),
                },
                &origin(),
            ),
            TSType::TSThisType(_) if let Some(this) = scope.variable("this") => this.clone(),
            _ => origin().unresolved("this type has no JSON form", "use a type of data"),
        })
    }

    fn literal(&self, scope: &Scope<'a>, literal: &'a TSLiteral<'a>) -> Option<Type> {
        Some(match literal {
            TSLiteral::BooleanLiteral(it) => Type::literal(it.value),
            TSLiteral::NumericLiteral(it) => Type::literal(number(it.value)?),
            TSLiteral::StringLiteral(it) => Type::literal(it.value.as_str()),
            TSLiteral::TemplateLiteral(it) => self.template(&it.quasis, std::iter::empty()),
            TSLiteral::UnaryExpression(it) => Type::literal(self.unary(scope, it)?),
            TSLiteral::BigIntLiteral(_) => return None,
        })
    }

    fn tuple(&self, scope: &Scope<'a>, elements: &'a [TSTupleElement<'a>]) -> Result<Type, Type> {
        let mut tuple = Tuple::default();
        for element in elements {
            let (element, is_optional) = match element {
                TSTupleElement::TSNamedTupleMember(named) => (&named.element_type, named.optional),
                _ => (element, false),
            };
            match element {
                TSTupleElement::TSOptionalType(it) => {
                    tuple.push(self.lazy(scope, &it.type_annotation, "Item"), false)
                }
                TSTupleElement::TSRestType(it) => {
                    let list = match &it.type_annotation {
                        TSType::TSNamedTupleMember(named) => named.element_type.as_ts_type(),
                        other => Some(other),
                    };
                    let list = list.map_or(Kind::Any.into(), |list| self.lower(scope, list));
                    tuple.spread(self, &list, &scope.origin(it.span))?;
                }
                _ => tuple.push(self.lazy(scope, element.to_ts_type(), "Item"), !is_optional),
            }
        }
        Ok(tuple.into())
    }

    pub(super) fn imported(
        &self,
        scope: &Scope<'a>,
        import: &'a TSImportType<'a>,
        space: Space,
    ) -> Option<Symbol<'a>> {
        let (mut names, mut qualifier) = (Vec::new(), import.qualifier.as_ref());
        while let Some(next) = qualifier {
            let (name, rest) = match next {
                TSImportTypeQualifier::Identifier(name) => (&**name, None),
                TSImportTypeQualifier::QualifiedName(it) => (&it.right, Some(&it.left)),
            };
            names.push((name.name.as_str(), if names.is_empty() { space } else { Space::Owners }));
            qualifier = rest;
        }
        let file = self.import(&scope.block, import.source.value.as_str())?;
        names.into_iter().rev().try_fold(file, |owner, (name, space)| self.inside(owner, name, space))
    }

    pub(super) fn named_value(&self, scope: &Scope<'a>, name: &'a TSTypeName<'a>) -> Value<'a> {
        match name {
            TSTypeName::QualifiedName(it) => {
                self.property(scope, self.named_value(scope, &it.left), &it.right.name, it.span)
            }
            _ => self.identifier(scope, &name.to_string(), name.span()),
        }
    }

    pub(super) fn reference(
        &self,
        scope: &Scope<'a>,
        name: &'a TSTypeName<'a>,
        written: Arguments<'a>,
    ) -> Type {
        let spelling = name.to_string();
        if let Some(ty) = scope.variable(&spelling) {
            return ty.clone();
        }
        if let symbol @ Some(_) = self.resolve(&scope.block, name, Space::Types) {
            return self.instance(scope, symbol, &spelling, written, name.span());
        }
        let (arguments, origin) = (self.arguments(scope, written), scope.origin(name.span()));
        self.written_builtin(&spelling, &arguments)
            .filter(|_| !scope.is_input())
            .or_else(|| self.builtin(&spelling, &arguments, &origin))
            // JSDoc lets an object of constants be the type of its values.
            .or_else(|| scope.quoted.and_then(|_| self.named_value(scope, name).choices()))
            .unwrap_or_else(|| origin.foreign(&spelling))
    }

    pub(super) fn arguments(&self, scope: &Scope<'a>, written: Arguments<'a>) -> Vec<Type> {
        written.iter().flat_map(|list| &list.params).map(|argument| self.lower(scope, argument)).collect()
    }

    pub(super) fn instance(
        &self,
        scope: &Scope<'a>,
        symbol: Option<Symbol<'a>>,
        spelling: &str,
        written: Arguments<'a>,
        at: Span,
    ) -> Type {
        let known = match symbol {
            Some(Symbol::Declared(block, entries)) => {
                let arguments =
                    self.arguments(scope, written).into_iter().map(|argument| self.share(argument));
                self.declaration(Scope::new(block, scope.side), entries, arguments.collect())
            }
            Some(member @ Symbol::Member(..)) => {
                self.json(&self.symbol_value(scope, Some(member), at)).map(Type::literal)
            }
            Some(Symbol::External(package, path)) => {
                let argument = |index: usize, side| {
                    Some(self.lower(&Scope { side, ..scope.clone() }, written?.params.get(index)?))
                };
                // A schema's `typeof` is already the type that it stands for.
                match zod::name(package, &path) {
                    Some("input") => argument(0, Side::Input),
                    Some("infer" | "output" | "TypeOf" | "ZodType" | "ZodSchema" | "Schema") => {
                        argument(0, scope.side)
                    }
                    Some("BRAND" | "$brand") => Some(Kind::Any.into()),
                    _ => None,
                }
            }
            _ => None,
        };
        known.unwrap_or_else(|| scope.origin(at).foreign(spelling))
    }
}

/// Whether a type refers to no other.
fn is_plain(ty: &TSType<'_>) -> bool {
    match ty {
        TSType::TSArrayType(array) => is_plain(&array.element_type),
        TSType::TSUnionType(union) => union.types.iter().all(is_plain),
        _ => ty.is_keyword_or_literal() || matches!(ty, TSType::TSInferType(_)),
    }
}
