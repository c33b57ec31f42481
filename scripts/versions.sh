#!/usr/bin/env bash
# Run the tests with other versions of Python and of the libraries, each in a virtual environment of its own.
#
#   scripts/versions.sh PYTHON oldest|newest [PYTEST ARGUMENTS]
#   scripts/versions.sh python3.11 oldest
#   TUTOR_NO_FORK=1 scripts/versions.sh python3.13 newest tests/runner     # workers start as they do on macOS
#
# It needs uv (`pip install uv`). VENV=DIR keeps the environment for another run.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PATH:$PWD/.venv/bin"

python=${1:?name a Python}
case ${2:-} in
    oldest) resolution=lowest-direct ;;
    newest) resolution=highest ;;
    *) echo "Say oldest or newest." >&2; exit 2 ;;
esac
shift 2
if [ -z "${VENV:-}" ]; then
    VENV=$(mktemp -d)
    trap 'rm -rf "$VENV"' EXIT
fi

uv venv --quiet --allow-existing --python "$python" "$VENV"
install=(uv pip install --quiet --compile-bytecode --python "$VENV/bin/python")
"${install[@]}" --resolution "$resolution" --editable .
"${install[@]}" --editable '.[dev]'  # apart, because the tools for testing have no floors
"$VENV/bin/python" --version
uv pip freeze --quiet --python "$VENV/bin/python" | grep -E '^(matplotlib|numpy|pandas|plotext|rich|scikit-learn|scipy|textual)=' | xargs
"$VENV/bin/pytest" -p no:cacheprovider "$@"
