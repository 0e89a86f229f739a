use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Input {
    /// The account number, with or without spaces.
    pub iban: String,
}

#[derive(Serialize)]
pub struct Output {
    /// Whether its form and check digits are right. That does not prove that the account exists.
    pub valid: bool,
    /// The number in upper case, in groups of four.
    pub formatted: String,
}

/// Catches typing mistakes in an international bank account number.
pub fn execute(input: Input) -> Output {
    let characters: Vec<char> =
        input.iban.to_uppercase().chars().filter(|char| !char.is_whitespace()).collect();
    let groups: Vec<String> = characters.chunks(4).map(String::from_iter).collect();
    Output { valid: is_valid(&characters), formatted: groups.join(" ") }
}

fn is_valid(characters: &[char]) -> bool {
    if !(15..=34).contains(&characters.len()) {
        return false;
    }
    let (head, account) = characters.split_at(4);
    let remainder = account.iter().chain(head).try_fold(0, |remainder, char| {
        let value = char.to_digit(36)?;
        Some((remainder * if value < 10 { 10 } else { 100 } + value) % 97)
    });
    head[..2].iter().all(char::is_ascii_uppercase)
        && head[2..].iter().all(char::is_ascii_digit)
        && remainder == Some(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swapped_digits_are_caught() {
        let check = |iban: &str| execute(Input { iban: iban.to_owned() });
        assert!(check("gb82west12345698765432").valid);
        assert!(!check("GB82 WEST 1234 5698 7654 23").valid);
        assert_eq!(check("gb82west12345698765432").formatted, "GB82 WEST 1234 5698 7654 32");
    }
}
