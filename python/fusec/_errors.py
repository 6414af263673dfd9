class Error(Exception):
    """The model, an option or a rule file was refused. The text is the optimizer's or the compiler's own."""


class VerificationError(Error):
    """The optimized model gave other results, or the two models could not be compared."""
