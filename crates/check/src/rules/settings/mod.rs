//! Rules about the settings of other rules.

rules![severity_invalid, suppression_invalid,];
