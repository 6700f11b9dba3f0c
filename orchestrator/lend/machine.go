package lend

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// positional are the variables that only say where a process stands, and those that other factors cover.
var positional = []string{"PATH", "HOME", "PWD", "OLDPWD", "SHLVL", "_", "TZ", "LANG", "LANGUAGE"}

// Variables returns those of environ that can be lent, in the order of their names.
func Variables(environ []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(environ)), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "" || slices.Contains(positional, name) || strings.HasPrefix(name, "LC_")
	})
}

// Timezone returns the host's zone, as TZ would name it.
func Timezone() string {
	link, _ := os.Readlink("/etc/localtime")
	_, zone, _ := strings.Cut(link, "zoneinfo/")
	return cmp.Or(strings.TrimPrefix(os.Getenv("TZ"), ":"), zone, "UTC")
}

// Locale returns the variables of environ that set the locale.
func Locale(environ []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(environ)), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return value == "" || name != "LANG" && name != "LANGUAGE" && !strings.HasPrefix(name, "LC_")
	})
}

// Services sorts the addresses that a test dialled in vain: the loopback ports at
// which the host listens, and whether any lay beyond the machine.
func Services(ctx context.Context, dialed []netip.AddrPort) (ports []int, outside bool) {
	const dns = 53
	for _, address := range dialed {
		port := int(address.Port())
		if !address.Addr().IsLoopback() || port == dns {
			outside = true
		} else if !slices.Contains(ports, port) {
			if c, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", net.JoinHostPort("localhost", strconv.Itoa(port))); err == nil {
				_ = c.Close()
				ports = append(ports, port)
			}
		}
	}
	slices.Sort(ports)
	return ports, outside
}
