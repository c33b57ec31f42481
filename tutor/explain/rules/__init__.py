"""The rules, by subject. The first to answer wins, so root causes come before their symptoms."""

from tutor.explain.rule import Rule
from tutor.explain.rules import (
    arrays,
    basics,
    calls,
    conditions,
    fallback,
    figures,
    imports,
    model_data,
    model_values,
    models,
    names,
    numerics,
    placeholders,
    reading,
    removed,
    scores,
    selecting,
    settings,
    shapes,
    syntax,
    tables,
    training,
    unpacking,
)

_SUBJECTS = (syntax, removed, imports, names, placeholders, reading, figures, models, model_data, model_values, scores, settings, training, conditions, tables, selecting, arrays, shapes, numerics, basics, unpacking, calls, fallback)
RULES = tuple(found for subject in _SUBJECTS for found in vars(subject).values() if isinstance(found, Rule))
