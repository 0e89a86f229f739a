//! Rules about what a skill leaks or hides.

mod unseen;

rules![hidden_text, invisible_character, secret,];
