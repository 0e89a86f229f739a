//! Rules about handlers and scripts.

rules![
    contract_mismatch,
    endpoint_missing,
    handler_missing,
    import_outside,
    import_unprovided,
    schema_stale,
    script_syntax_error,
    source_too_complex,
    syntax_error,
    unresolved_type,
];
