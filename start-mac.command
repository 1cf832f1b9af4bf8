#!/bin/sh
# Double-click to start GOLLuM Lab. It needs no admin rights.
cd "$(dirname "$0")" || exit 1

for python in .venv/bin/python python3.13 python3.12 python3.11 python3.14 python3; do
    # On a Mac, the system's python3 is too old, and may offer to install developer tools.
    [ "$(uname)" = Darwin ] && [ "$(command -v "$python")" = /usr/bin/python3 ] && continue
    if "$python" -c 'import sys; sys.exit(sys.version_info.minor not in range(11, 15))' 2>/dev/null; then
        exec "$python" run.py "$@"
    fi
done

echo "GOLLuM Lab needs Python 3.11 to 3.14, and none was found."
echo "Press Return to download one into this folder with uv (astral.sh), or close this window."
read -r _ || exit 1
export UV_UNMANAGED_INSTALL="$PWD/.tools" UV_PYTHON_INSTALL_DIR="$PWD/.tools/python"
[ -x .tools/uv ] || curl -LsSf https://astral.sh/uv/install.sh | sh
exec .tools/uv run --no-project --python 3.11 python run.py "$@"
