//! Rules about `deploy.yaml`, and about the comments that silence other rules.

rules![folder_missing, severity_invalid, suppression_invalid, suppression_unused];
