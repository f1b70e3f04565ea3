# shellcheck shell=bash
# Installs what is missing on Debian or Ubuntu. Sourced by the scripts.

LAB_SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
: "${LAB_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/repro-lab}"
export LAB_CACHE LAB_SOURCE
PATH=$PATH:/usr/sbin:/sbin

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# quietly COMMAND...: show its output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		printf '%s\n' "$output" >&2
		return 1
	}
}

update_package_lists() {
	if ! command -v apt-get >/dev/null; then
		echo "these scripts install packages with apt; docs/development.md lists what to install by hand" >&2
		return 1
	fi
	# One unreachable third-party source should not stop us.
	[ -n "${package_lists_updated:-}" ] || quietly as_root apt-get update || true
	package_lists_updated=1
}

install_packages() {
	local package missing=()
	for package; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	echo "installing ${missing[*]}" >&2
	update_package_lists
	quietly as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# install_python_tools REQUIREMENT...: into a virtual environment in the cache.
install_python_tools() {
	local tools=$LAB_CACHE/tools requirement
	install_packages python3 python3-venv ca-certificates
	[ -x "$tools/bin/pip" ] || /usr/bin/python3 -m venv "$tools"
	for requirement; do
		[ ! -e "$tools/.$requirement" ] || continue
		quietly "$tools/bin/pip" install "$requirement"
		touch "$tools/.$requirement"
	done
}

install_build_tools() {
	install_packages gcc g++ make libc6-dev pkg-config gettext libcurl4-openssl-dev libjansson-dev \
		libarchive-dev libseccomp-dev libpcre2-dev libssl-dev libinih-dev libmd4c-dev libtoml11-dev libunistring-dev
}

# unpack_package NAME: into the cache. Installing a server's package would start it, open to the network.
unpack_package() {
	local place=$LAB_CACHE/$1
	[ ! -d "$place/usr" ] || return 0
	update_package_lists
	mkdir -p "$place"
	(cd "$place" && quietly apt-get download "$1" && dpkg-deb -x "$1"_*.deb .)
}

# unpack_from_testing NAME PACKAGE...: packages of Debian's next release, into $LAB_CACHE/NAME.
# apt checks their signatures, and keeps that release's lists apart from the machine's.
unpack_from_testing() {
	local place=$LAB_CACHE/$1 mirror package
	[ ! -e "$place/.ready" ] || return 0
	install_packages debian-archive-keyring
	update_package_lists
	# shellcheck disable=SC2016 # apt's own syntax
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
	rm -rf "$place"
	mkdir -p "$place/lists/partial"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:-https://deb.debian.org/debian} testing main" >"$place/sources.list"
	local apart=(-o "Dir::Etc::SourceList=$place/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$place/lists"
		-o "Dir::Cache=$place" -o Dir::State::Status=/dev/null)
	(cd "$place" && quietly apt-get "${apart[@]}" update && quietly apt-get "${apart[@]}" download "${@:2}") || return
	for package in "$place"/*.deb; do dpkg-deb -x "$package" "$place"; done
	touch "$place/.ready"
}

install_docker() {
	install_packages curl iproute2 procps
	[ "${LAB_ENGINE:-}" != none ] || return 0
	command -v dockerd >/dev/null || command -v docker >/dev/null || install_packages docker.io
	command -v docker >/dev/null || install_packages docker-cli
}

install_image_tools() {
	install_packages curl mmdebstrap
	install_python_tools
	command -v micromamba >/dev/null || install_python_tools py-rattler==0.30.0
	unpack_package docker-registry
}

# install_from_conda NAME SPEC...: conda-forge packages, into $LAB_CACHE/NAME.
install_from_conda() {
	local prefix=$LAB_CACHE/$1
	[ "$(cat "$prefix/.specs" 2>/dev/null)" != "${*:2}" ] || return 0
	echo "installing ${*:2}" >&2
	rm -rf "$prefix"
	if command -v micromamba >/dev/null; then
		quietly micromamba create --yes --override-channels --channel conda-forge --prefix "$prefix" "${@:2}" || return
	else
		install_python_tools py-rattler==0.30.0
		quietly "$LAB_CACHE/tools/bin/python" "$LAB_SOURCE/tests/lab/conda_create.py" "$prefix" "${@:2}" || return
	fi
	echo "${*:2}" >"$prefix/.specs"
}

# build TARGET...
build() {
	install_build_tools
	make -C "$LAB_SOURCE" -s -j"$(nproc)" "$@"
}

# The wheel of uv that the installer is pinned to, for the tests' own index to serve.
fetch_uv_wheel() {
	local version
	version=$(sed -n 's/^VERSION = "\(.*\)"/\1/p' "$LAB_SOURCE/cmd/guest/python/installer/with_uv.py")
	! compgen -G "$LAB_CACHE/uv/uv-$version-*.whl" >/dev/null || return 0
	rm -rf "$LAB_CACHE/uv"
	quietly "$LAB_CACHE/tools/bin/pip" download --no-deps --dest "$LAB_CACHE/uv" \
		--platform "musllinux_1_1_$(uname -m)" "uv==$version"
}
