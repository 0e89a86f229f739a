//! Rules about names, descriptions and triggers.

rules![
    description_long,
    description_mechanism,
    description_missing,
    description_short,
    name_duplicate,
    name_format,
    name_shared,
    trigger_clash,
    trigger_unknown_parameter,
];
