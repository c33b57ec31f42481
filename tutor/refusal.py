"""The one kind of error that is meant for people."""


class Refused(Exception):
    """What was asked for is not to be had. Every interface shows the message as it is, and goes on."""
