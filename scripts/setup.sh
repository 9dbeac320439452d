# Shared by the scripts beside it, which source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs the missing packages of the stages that a regular expression matches.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian: install the equivalents of scripts/packages.txt yourself." >&2
    return
  fi
  local package missing=() sudo=()
  for package in $(awk -v stages="^($1)\$" '!/^#/ && $2 ~ stages { print $1 }' \
    "$root/scripts/packages.txt"); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Builds a preset of CMakePresets.json; further arguments configure it.
build_preset() {
  (cd "$root" && cmake --preset "$@" && cmake --build --preset "$1" --parallel "$(nproc)")
}
