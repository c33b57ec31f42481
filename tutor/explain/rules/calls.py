"""Calls: of the wrong thing, or with the wrong arguments."""

import ast
import inspect
import sys
from types import ModuleType

import numpy as np

from tutor.explain.estimators import is_model, is_model_class, owner_class
from tutor.explain.history import scope_of
from tutor.explain.incident import Incident
from tutor.explain.rule import rule
from tutor.explain.thing import is_called
from tutor.explain.values import describe, is_number, listing, literals, nearest, parameters_of
from tutor.text import count

_GENERATOR_NAMES = {"randint": "integers", "rand": "random", "randn": "standard_normal"}
_NOT_IN_NUMPY = {
    "sigmoid": "Write `1 / (1 + np.exp(-z))`, or use `scipy.special.expit`.",
    "softmax": "Use `scipy.special.softmax`.",
    "mode": "Use `np.bincount(values).argmax()`, or `Counter(values).most_common(1)`.",
    "len": "Use Python's own `len(...)`.",
}
_OTHER_NAMES = {
    "average": ("mean",),
    "avg": ("mean",),
    "stdev": ("std",),
    "sd": ("std",),
    "variance": ("var",),
    "ln": ("log",),
    "range": ("arange",),
    "push": ("append",),
    "add": ("append",),
    "append": ("add",),
    "summary": ("describe",),
    "correlation": ("corr", "corrcoef"),
    "corr": ("corrcoef",),
    "distinct": ("unique",),
    "sort_by": ("sort_values",),
    "histogram": ("hist",),
    "line": ("plot",),
    "save": ("savefig", "to_csv"),
}
_SYNONYMS = {
    "k": ("n_neighbors", "n_clusters", "n_splits", "n_components", "cv"),
    "seed": ("random_state",),
    "random_seed": ("random_state",),
    "depth": ("max_depth",),
    "folds": ("cv", "n_splits"),
    "n_trees": ("n_estimators",),
    "iterations": ("max_iter",),
    "epochs": ("max_iter",),
    "epsilon": ("eps",),
    "lam": ("alpha",),
    "alpha": ("C",),
    "metric": ("scoring",),
    "separator": ("sep",),
    "dim": ("axis",),
}


def _given(it: Incident) -> str:
    return ", ".join(arg.code for arg in it.args)


@rule("TypeError", "not callable")
def module_called(it: Incident) -> str | None:
    module = it.callee.value
    if not isinstance(module, ModuleType):
        return None
    inner = nearest(it.called.upper(), vars(module)) or "name"
    return f"{it.callee} is a module, a collection of functions, and cannot be called. Call one inside it, as in `{it.callee.code}.{inner}(...)`."


@rule("TypeError", "not callable")
def model_called(it: Incident) -> str | None:
    if not is_model(it.callee.value):
        return None
    method = "predict" if hasattr(it.callee.value, "predict") else "transform"
    if not it.args:
        return f"{it.callee} is already a model object, so it needs no more parentheses. Write {it.callee} alone."
    return f"{it.callee} is a model, not a function. Call one of its methods, such as `.fit(...)` or `{it.callee.code}.{method}({_given(it)})`."


@rule("TypeError", "not callable")
def attribute_called(it: Incident) -> str | None:
    if isinstance(it.callee.node, ast.Attribute) and not it.operands and not callable(it.callee.value):
        return f"`{it.called}` is an attribute, a stored value, not a method to call. Remove the parentheses: {it.callee}."
    return None


@rule("TypeError", r"'(numpy\.)?(int|float)\d*' object is not callable")
def number_called(it: Incident) -> str | None:
    if it.call and not it.library and (is_number(it.callee.value) or not it.callee.known):
        return f"{it.callee} is a number, and parentheses right after it try to call it as a function. To multiply, put `*` between them."
    return None


@rule("TypeError", "not callable")
def round_brackets_on_data(it: Incident) -> str | None:
    if not it.callee.known or callable(it.callee.value):
        return None
    if isinstance(it.callee.node, ast.Tuple | ast.List | ast.Constant):
        return f"A comma is missing after {it.callee}, so the parentheses that follow are read as a call."
    return f"{it.callee.fact}, not a function. Parentheses call; square brackets pick items out: `{it.callee.code}[{_given(it)}]`."


@rule("TypeError", "keyword argument")
def setting_given_to_method(it: Incident) -> str | None:
    name, model = it.said(r"keyword argument '(\w+)'"), owner_class(it)
    if name in it.keywords and model and name in [one.name for one in parameters_of(model)]:
        return (
            f"`{name}` is a setting of the model, so it goes in the constructor, where the model is created, not in `{it.called}`: "
            f"`{model.__name__}({name}={it.keywords[name].code})`."
        )
    return None


@rule("TypeError", "unexpected keyword argument|invalid keyword argument|missing a required argument")
def misspelled_argument(it: Incident) -> str | None:
    names = [one.name for one in parameters_of(it.callee.value)]
    name = it.said(r"keyword argument '(\w+)'") or next((word for word in it.keywords if word not in names), "")
    if name not in it.keywords or name in names:
        return None
    close = next((word for word in _SYNONYMS.get(name, ()) if word in names), None) or nearest(name, names, 0.65)
    if close:
        return f"`{it.called}` has no parameter called `{name}`. Did you mean `{close}`? The spelling must match exactly."
    if name == "random_state" and is_model_class(it.callee.value):
        return f"`{it.called}` uses no randomness, so it has no `random_state` parameter and gives the same result every time. Remove it."
    takes = f" It takes {listing((f'`{word}`' for word in names), most=12)}." if names else ""
    return f"`{it.called}` has no parameter called `{name}`, so remove it.{takes}"


@rule("TypeError", "positional argument")
def data_given_to_constructor(it: Incident) -> str | None:
    if is_model_class(it.callee.value) and it.args and (it.args[0].shape or not it.args[0].known) and it.called not in ("Pipeline", "ColumnTransformer"):
        return f"The parentheses of `{it.called}` are for settings. Create the model first, then give the data to `fit`: `{it.called}().fit({_given(it)})`."
    return None


@rule("TypeError", "takes no arguments")
def constructor_misspelled(it: Incident) -> str | None:
    if isinstance(it.callee.value, type) and "__init__" not in vars(it.callee.value):
        return f"The class {it.callee} has no `__init__` method to take these arguments. Its name needs two underscores on each side."
    return None


@rule("TypeError", "positional arguments? but")
def self_left_out(it: Incident) -> str | None:
    for function in it.everywhere(ast.FunctionDef):
        in_class = isinstance(getattr(function, "parent", None), ast.ClassDef)
        if in_class and f".{function.name}()" in it.message and "self" not in [one.arg for one in function.args.args]:
            return f"A method gets its own object as a first argument. Put `self` first in the parameters of `{function.name}`, on line {function.lineno}."
    return None


@rule("TypeError", r"positional argument|required argument|arguments? \(|arguments?, got|multiple values|takes no arg")
def argument_count(it: Incident) -> str | None:
    if not it.call:
        return None
    if twice := it.said(r"multiple values for argument '(\w+)'"):
        return f"`{it.called}` got `{twice}` twice: once by position and once by name. Check the order of the arguments before it."
    parameters = parameters_of(it.callee.value)
    by_position = [one for one in parameters if one.kind is not one.KEYWORD_ONLY]
    if any(isinstance(arg.node, ast.Starred) for arg in it.args):
        return None
    lacking = [one.name for one in by_position[len(it.args) :] if one.default is one.empty and one.name not in it.keywords]
    if lacking:
        form = ", ".join(one.name for one in by_position if one.default is one.empty)
        return f"This call leaves out the argument {listing(f'`{name}`' for name in lacking)}. Pass a value for each parameter of `{it.called}({form})`."
    if len(it.args) <= len(by_position) or (it.library and not parameters) or not it.callee.known:
        return None
    if not parameters and not inspect.isfunction(it.callee.value) and not inspect.ismethod(it.callee.value):
        return None
    extra = it.args[len(by_position)]
    if named := [one.name for one in parameters if one.kind is one.KEYWORD_ONLY]:
        return (
            f"`{it.called}` takes its settings by name, as keyword arguments, so it cannot tell what {extra} is for. "
            f"Write `name={extra.code}`, with one of {listing((f'`{name}`' for name in named), 'or')}."
        )
    form = ", ".join(one.name for one in by_position)
    return f"`{it.called}({form})` takes {count(len(by_position), 'argument')}, and this call gives it {len(it.args)}. Remove the extra ones, or group them in a list."


@rule("AttributeError", "Generator' object|module '(numpy.)?random'")
def other_random_interface(it: Incident) -> str | None:
    twins = _GENERATOR_NAMES if "Generator" in it.message else {new: old for old, new in _GENERATOR_NAMES.items()}
    if it.message.startswith("module 'random'") and hasattr(np.random, it.attribute):
        return f"{it.owner} is Python's own module, and `{it.attribute}` belongs to NumPy's. Write `np.random.{it.attribute}`."
    if it.attribute == "seed":
        return "A generator gets its seed when it is made: `np.random.default_rng(0)`."
    twin = twins.get(it.attribute)
    return twin and f"NumPy has an old and a new way to draw random numbers, with different names. On {it.owner}, use `{twin}` in place of `{it.attribute}`."


def _numpy_home(name: str) -> str | None:
    return "np" if name in np.__all__ else "np.linalg" if name in np.linalg.__all__ else None


@rule("AttributeError")
def called_something_else(it: Incident) -> str | None:
    owner, name = it.owner.value, it.attribute
    if owner is np and (_numpy_home(name) or hasattr(np.random, name)):
        return f"`{name}` is in a part of NumPy with a name of its own. Write `{it.owner.code}.{'linalg' if _numpy_home(name) else 'random'}.{name}`."
    if owner is np and name in _NOT_IN_NUMPY:
        return f"NumPy has no `{name}`. {_NOT_IN_NUMPY[name]}"
    other = next((other for other in _OTHER_NAMES.get(name, ()) if it.owner.known and other in dir(owner)), None)
    return other and f"{it.owner} has no `{name}`. What you want is called `{other}`."


@rule("AttributeError")
def misspelled_attribute(it: Incident) -> str | None:
    if not it.attribute or not it.owner.known:
        return None
    if close := nearest(it.attribute, [name for name in dir(it.owner.value) if not name.startswith("_")], 0.76):
        return f"{it.owner} has nothing spelled `{it.attribute}`. Did you mean `{close}`?"
    return None


@rule("AttributeError")
def own_attribute_not_set(it: Incident) -> str | None:
    for node in it.everywhere(ast.Attribute):
        method = scope_of(node)
        if method and node.attr == it.attribute and isinstance(node.ctx, ast.Store) and hasattr(type(it.owner.value), method.name):
            return f"`{it.attribute}` is set on line {node.lineno}, in `{method.name}`, and that has not run yet. Call `{method.name}` first."
    if it.attribute and it.owner.known and type(it.owner.value).__name__ in [node.name for node in it.everywhere(ast.ClassDef)]:
        return f"{it.owner} was never given `{it.attribute}`. To keep a value on the object, assign it with `self.{it.attribute} = ...`."
    return None


@rule("AttributeError")
def attribute_of_other_type(it: Incident) -> str | None:
    owner, name = it.owner, it.attribute
    if not name or not owner.known:
        return None
    start = f"{owner} is {describe(owner.value)}, which has no `{name}`."
    if name in ("length", "len"):
        return f"{start} To count its items, write `len({owner.code})`."
    if type(owner.value) is dict and name in owner.value:
        return f'{start} Look up a key with square brackets: `{owner.code}["{name}"]`.'
    if type(owner.value) is dict and owner.value and not hasattr(dict, name):
        return f"{start} Pick an entry first, with square brackets. Its keys are {literals(owner.value)}."
    if isinstance(owner.value, str) and (hasattr(np.ndarray, name) or hasattr(getattr(sys.modules.get("pandas"), "DataFrame", None), name)):
        return f"{start} It is a string, not the data. If it names a file, load that with `pd.read_csv`; if a column, pick it from its table."
    if type(owner.value) is tuple and any(hasattr(type(item), name) for item in owner.value):
        return f"{start} It holds several results, or was made by a stray comma. Unpack it, or pick one, as in `{owner.code}[0].{name}`."
    if type(owner.value) is list and owner.value and hasattr(type(owner.value[0]), name):
        return f"{start} Its items do: loop over them, or pick one, as in `{owner.code}[0].{name}`."
    if is_number(owner.value):
        return f"{start} It is a single number, not an array or a list: look at the line that last set it."
    if owner.shape and (home := _numpy_home(name)) and is_called(it.node):
        return f"{start} That is a NumPy function, not a method: write `{home}.{name}({owner.code})`."
    if type(owner.value) in (list, tuple, dict, str, set):
        methods = listing((f"`{method}`" for method in dir(owner.value) if method[0] != "_"), most=11)
        return f"{start} Its methods are {methods}."
    return None


@rule("TypeError", r"\(\) (missing|takes) ")
def argument_count_in_passing(it: Incident) -> str | None:
    """The function is not known, as in a chain of calls, so go by what Python reports."""
    if not it.call or f"{it.called}()" not in it.message or any(frame.f_code.co_filename.endswith(".py") for frame in it.library):
        return None
    if it.called in ("normal", "uniform", "integers", "randint"):
        return f"`{it.called}` takes the shape as one tuple, best given by name: `size=(rows, columns)`."
    if lacking := it.said(r"required positional arguments?: (.*)"):
        return f"This call of `{it.called}` leaves out the argument {lacking.replace(chr(39), '`')}. Pass a value for it."
    return f"This call gives `{it.called}` {count(len(it.args), 'argument')}, which is not the number that it takes. Several values that belong together go in one list."
