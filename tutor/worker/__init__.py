"""The far side of the runner: the only processes that run a lesson's or a learner's Python."""
