//! Rules about `SKILL.md`, from the Agent Skills format.

rules![
    broken_link,
    compatibility_long,
    field_nonstandard,
    instructions_long,
    name_mismatch,
    name_nonstandard,
];
