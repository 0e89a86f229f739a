//! Validates and compares JSON Schemas, and makes example values.
