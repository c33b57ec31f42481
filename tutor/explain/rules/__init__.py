"""The rules, by subject. The first to answer wins, so root causes come before their symptoms."""

from tutor.explain.rule import Rule
from tutor.explain.rules import fallback

_SUBJECTS = (fallback,)
RULES = tuple(found for subject in _SUBJECTS for found in vars(subject).values() if isinstance(found, Rule))
