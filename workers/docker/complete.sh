# Adds what a hosted runner has and tests assume. The last line of output
# lists what is still missing. With the argument "check" it changes nothing.

lacks() {
	missing=
	command -v "${CC:-gcc}" >/dev/null || missing="$missing cc"
	command -v git >/dev/null || missing="$missing git"
	[ -e /usr/share/zoneinfo/Pacific/Chatham ] || missing="$missing zones"
	locale -a 2>/dev/null | grep -qi '^de_DE\.utf-\?8$' || missing="$missing locales"
}

# Prints the packages for what is missing. Its arguments are those for cc and for locales.
packages() {
	for item in $missing; do
		case $item in
		cc) echo "$1" ;;
		git) echo git ;;
		zones) echo tzdata ;;
		locales) echo "$2" ;;
		esac
	done
}

lacks
if [ -n "$missing" ] && [ "$1" != check ]; then
	if command -v apt-get >/dev/null; then
		export DEBIAN_FRONTEND=noninteractive
		apt="apt-get -qq -o Acquire::Retries=1 ${SSL_CERT_FILE:+-o Acquire::https::CaInfo=$SSL_CERT_FILE}"
		$apt update && $apt install -y --no-install-recommends $(packages 'gcc libc6-dev' locales-all) || failed=1
		rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
	elif command -v apk >/dev/null; then
		apk add --no-cache $(packages 'gcc musl-dev' musl-locales) || failed=1
	fi
	lacks
fi
rm -rf "$REPRO_FETCH"
echo "lacks:$missing"
exit "${failed:-0}"
