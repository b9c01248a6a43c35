"""The one kind of error that users are meant to see."""


class LeakcoreError(ValueError):
    """Something the user can put right. The message names the cause and what to do about it.

    Examples
    --------
    >>> from leakcore.wells import TrainSettings
    >>> TrainSettings(ratio=50)
    Traceback (most recent call last):
    leakcore.errors.LeakcoreError: The ratio must be from 0.05 to 20, not 50.
    """
