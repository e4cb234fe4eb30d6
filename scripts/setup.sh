# Shared by `run` and `test`: Qt's system libraries, then the project in its own .venv.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
bin=$venv/bin
case $OSTYPE in msys* | cygwin*) bin=$venv/Scripts ;; esac

# Without any one of the xcb libraries, Qt aborts and blames xcb-cursor.
qt_packages=(
  libglib2.0-0 libgl1 libxkbcommon0 libegl1 libfontconfig1 libdbus-1-3 fonts-dejavu-core
  libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0
)

# Installs whichever of the given Debian packages are missing, or prints how to.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() package as_root=()
  for package; do
    # Newer releases add "t64" to some names.
    [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" "${package}t64" 2>/dev/null) == *ii* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing system packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"; } >/dev/null; then
    echo "They could not be installed. An administrator can do it with:" >&2
    echo "  sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
  fi
}

find_python() {
  local name
  for name in python3 python python3.14 python3.13 python3.12 python3.11; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  echo "MLP Studio needs Python 3.11 or newer." >&2
  return 1
}

# Takes a pip target such as "." or ".[test]". Does nothing while pyproject.toml is unchanged.
need_project() {
  local stamp=$venv/installed$1 python
  cmp -s "$root/pyproject.toml" "$stamp" && return 0
  if ! "$bin/python" -m pip --version >/dev/null 2>&1; then
    python=$(find_python)
    "$python" -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    "$python" -m venv --clear "$venv"
  fi
  echo "Installing MLP Studio and its libraries into $venv" >&2
  (cd "$root" && "$bin/python" -m pip install --quiet --disable-pip-version-check -e "$1") >&2
  cp "$root/pyproject.toml" "$stamp"
}
