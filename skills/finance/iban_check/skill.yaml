name: iban_check
tags: [finance]
# Start it with `cargo run --package iban-check`.
endpoint: http://127.0.0.1:8701/execute
