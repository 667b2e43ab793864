package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
	upstreamconn "github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

type parser func(text string) (any, error)

// parsersByKind holds the parsers that the "as" tags of Config name.
var parsersByKind = map[string]parser{
	"token":            parseToken,
	"text":             func(text string) (any, error) { return text, nil },
	"fault":            func(text string) (any, error) { return text, nil }, // package inject parses it
	"bool":             parseBool,
	"count":            parseCount,
	"factor":           parseFactor,
	"size":             parseSize,
	"duration":         newDurationParser(time.Nanosecond),
	"duration-or-zero": newDurationParser(0),
	"path":             func(text string) (any, error) { return expandHome(text), nil },
	"input":            parseInput,
	"output":           parseOutput,
	"address":          parseAddress,
	"address-or-off":   parseAddressOrOff,
	"host":             parseHost,
	"http-url":         parseHTTPURL,
	"proxy-url":        func(text string) (any, error) { return upstreamconn.ParseProxyURL(text) },
	"redis-url":        parseRedisURL,
	"log-format":       newEnumParser("format", "text", "json"),
	"fail-on":          newEnumParser("severity", string(report.OnViolation), string(report.OnWarning), string(report.Never)),
	"capability":       newEnumParser("capability", uhp.Capabilities...),
}

func newEnumParser(what string, names ...string) parser {
	return func(text string) (any, error) { return suggest.MatchName(what, text, names) }
}

func parseBool(text string) (any, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return nil, fmt.Errorf("%s is neither true nor false", quoteInput(text))
}

// parseToken accepts what can follow "Bearer " in a header. Its error does not quote text.
func parseToken(text string) (any, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New(`a token is one word of ASCII, without "Bearer"`)
	}
	return text, nil
}

func parseFactor(text string) (any, error) {
	factor, err := strconv.ParseFloat(text, 64)
	if isInRange := factor == 0 || 0.01 <= factor && factor <= 1e6; err != nil || !isInRange {
		return nil, fmt.Errorf("%s is neither 0 nor a number from 0.01 to 1000000", quoteInput(text))
	}
	return factor, nil
}

func parseCount(text string) (any, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return nil, fmt.Errorf("%s is not a whole number above zero", quoteInput(text))
	}
	return n, nil
}

// humanize alone would take a bare number as bytes, and "1,5GB" as 15 GB.
var sizePattern = regexp.MustCompile(`^[0-9.]+ ?[A-Za-z]+$`)

func parseSize(text string) (any, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || !sizePattern.MatchString(text) || n == 0 || n > math.MaxInt64 {
		return nil, fmt.Errorf("%s is not a size with a unit, such as 256MiB or 1.5GB", quoteInput(text))
	}
	return int64(n), nil
}

func newDurationParser(minimum time.Duration) parser {
	return func(text string) (any, error) {
		d, err := time.ParseDuration(strings.ToLower(text))
		if days, ok := strings.CutSuffix(strings.ToLower(text), "d"); ok {
			var n uint64
			n, err = strconv.ParseUint(days, 10, 16)
			d = time.Duration(n) * 24 * time.Hour
		}
		if err != nil {
			if _, err := strconv.ParseFloat(text, 64); err == nil {
				return nil, fmt.Errorf("%s has no unit; for seconds, write %ss", text, text)
			}
			return nil, fmt.Errorf("%s is not a duration such as 500ms, 90s, 5m or 30d", quoteInput(text))
		}
		if d < minimum {
			return nil, fmt.Errorf("%s is too short", quoteInput(text))
		}
		return d, nil
	}
}

// expandHome expands a leading ~/, which no shell does for a YAML file or for --flag=~/x.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

func parseInput(text string) (any, error) {
	path := expandHome(text)
	if _, err := os.Stat(path); err != nil {
		if strings.Contains(text, "-----BEGIN") {
			return nil, errors.New("this is PEM text; give the name of a file that holds it")
		}
		return nil, fmt.Errorf("cannot read %s: %w", quoteInput(text), unwrapPathError(err))
	}
	return path, nil
}

func parseOutput(text string) (any, error) {
	path := expandHome(text)
	if err := outfile.CheckWritable(path); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", quoteInput(text), err)
	}
	return path, nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

func parseAddress(text string) (any, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil || !isPort(port) || strings.ContainsAny(host, "/@? ") {
		return nil, fmt.Errorf("%s is not HOST:PORT, such as %s", quoteInput(text), DefaultListen)
	}
	return strings.ToLower(text), nil
}

func parseAddressOrOff(text string) (any, error) {
	if on, err := parseBool(text); text == "" || err == nil && on == false {
		return "", nil
	}
	return parseAddress(text)
}

func parseHost(text string) (any, error) {
	u, err := url.Parse("//" + text)
	if err != nil || u.Host != text || u.Hostname() == "" || strings.Contains(text, "*") || u.Port() != "" && !isPort(u.Port()) {
		return nil, fmt.Errorf("%s is not HOST or HOST:PORT, such as api.example.com", quoteInput(text))
	}
	return strings.ToLower(text), nil
}

// parseURL quotes neither text nor the error of url.Parse, which may contain part of a password.
func parseURL(text, example string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || !slices.Contains(schemes, u.Scheme):
		return nil, fmt.Errorf("not a valid URL that starts with %s://, such as %s", strings.Join(schemes, ":// or "), example)
	case u.Hostname() == "" && u.Scheme != "unix":
		return nil, errors.New("the URL has no host")
	case u.Port() != "" && !isPort(u.Port()):
		return nil, errors.New("the URL's port is above 65535")
	}
	return u, nil
}

func parseHTTPURL(text string) (any, error) {
	u, err := parseURL(text, "http://127.0.0.1:8080", "http", "https")
	if err != nil {
		return nil, err
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the URL may not have a user, password, query or fragment: uhp-probe adds nothing to a request, so the client must send them")
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}

func parseRedisURL(text string) (any, error) {
	_, err := parseURL(text, "redis://127.0.0.1:6379", "redis", "rediss", "unix")
	return text, err
}
