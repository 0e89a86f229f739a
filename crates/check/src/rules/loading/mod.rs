//! Rules that loading raises.

rules![
    byte_order_mark,
    comment_in_value,
    dangling_symlink,
    field_misspelled,
    field_type,
    file_name_case,
    file_too_large,
    front_matter_missing,
    handler_ignored,
    link_outside,
    linked_front_matter,
    manifest_conflict,
    manifest_invalid,
    manifest_misplaced,
    manifest_unused_field,
    unreadable_file,
];
