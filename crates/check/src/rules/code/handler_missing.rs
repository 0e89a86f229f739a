rule! {
    /// Finds a handler file or function that does not exist.
    ///
    /// ## Why it matters
    /// Every call would fail.
    ///
    /// ## Example
    /// `entrypoint: main.py:run`, where `main.py` defines only `start`: name the function that exists.
    "handler-missing", Error, Waiver::Never, Check::Raised
}
