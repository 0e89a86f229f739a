rule! {
    /// Finds a file among the skills that is named as a handler, but makes no skill.
    ///
    /// ## Why it matters
    /// It is not checked, released or served.
    ///
    /// ## Example
    /// `skills/weather/handler.py` defines `run`: call it `execute`. If it is other code, list its folder under `shared`.
    "handler-ignored", Warning, Waiver::Config, Check::Raised
}
