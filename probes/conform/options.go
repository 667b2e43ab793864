package conform

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// The default values of --parallel and --task-timeout.
const (
	DefaultParallel    = 4
	DefaultTaskTimeout = 300 * time.Second
)

// Options configures a run.
type Options struct {
	// BaseURL is the server's root URL, without /v1. Alternatively, HostCommand is a command that starts a server and
	// prints that URL.
	BaseURL, HostCommand string
	APIKey               string
	// Headers are added to every request, each as "NAME: VALUE".
	Headers []string
	// MCPURL is the MCP server URL that checks send, for a server that rejects an unreachable one.
	MCPURL string
	Class  Class
	// HarnessID and Model select where tasks run. They default to the first harness and its default model.
	HarnessID, Model string
	TaskTimeout      time.Duration
	// Only limits the run to these ids, unless it is empty.
	Only     []string
	Thorough bool
	// Parallel limits the concurrent jobs that start paid tasks and, separately, the other jobs.
	Parallel    int
	Unsupported []string
	// Strict fails the run if any finding is a violation.
	Strict bool

	Label string
	// JSONPath is the path of the JSON report, or "" for none.
	JSONPath string
	// Plain disables color and the per-check progress lines.
	Plain bool

	Connector upstream.Connector
	// header is Headers, parsed.
	header http.Header
	// dial replaces the network dialer in tests.
	dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// normalizeValues trims white space, lowers the case of names, parses Headers, and returns an error for an invalid
// option.
func (o *Options) normalizeValues() error {
	o.APIKey, o.Class = strings.TrimSpace(o.APIKey), Class(strings.ToLower(string(o.Class)))
	for i, name := range o.Unsupported {
		if o.Unsupported[i] = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(uhp.Capabilities, o.Unsupported[i]) {
			return fmt.Errorf("--unsupported: unknown capability %q; choose from %s", name, strings.Join(uhp.Capabilities, ", "))
		}
	}
	o.header = http.Header{}
	for i, line := range o.Headers {
		name, value, hasColon := strings.Cut(line, ":")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !hasColon || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("--header number %d is not NAME: VALUE", i+1) // the value may be a secret, so it is not quoted
		}
		o.header.Set(name, value)
	}
	switch {
	case (o.BaseURL == "") == (o.HostCommand == ""):
		return errors.New("name the server with either --base-url URL or --host CMD")
	case !slices.Contains(classes, o.Class):
		return fmt.Errorf("--class: unknown class %q; choose from core, extended, full", o.Class)
	case !httpguts.ValidHeaderFieldValue(o.APIKey):
		return errors.New("the API key has a line break or control character in it")
	case o.TaskTimeout <= 0:
		return errors.New("--task-timeout must be a number of seconds above zero")
	case o.Parallel < 1:
		return errors.New("--parallel must be at least 1")
	}
	return nil
}

// listSecrets returns the option values that must be redacted from all output.
func (o *Options) listSecrets() []string {
	// Any header may hold a key, but a short value is probably a word such as "staging", which must not be
	// redacted.
	const minKeyLength = 16
	all := append(uhp.ListSecrets(o.header, o.getDiscoveryTarget()), o.APIKey)
	for name := range o.header {
		if value := o.header.Get(name); len(value) >= minKeyLength {
			all = append(all, value)
		}
	}
	return all
}

// getDiscoveryTarget returns the request target of the discovery document, whose base path may contain a key.
func (o *Options) getDiscoveryTarget() string {
	base, err := parseBaseURL(o.BaseURL)
	if err != nil {
		return ""
	}
	return base.EscapedPath() + "/v1/uhp"
}

// parseBaseURL omits text from its errors, because the URL may contain a secret.
func parseBaseURL(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	switch {
	case err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("the base URL must start with http:// or https:// and name a host")
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return nil, errors.New("the base URL may not have a user, password, query or fragment; give the token in UHP_API_KEY")
	}
	return base, nil
}
