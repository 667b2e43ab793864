package diagnose

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// address is one URL at which the service is reachable.
type address struct {
	// name is the URL as given, without its user, password, query, fragment and path tokens.
	name string
	url  *url.URL
	// basePath is the path before /v1/.
	basePath string
}

func parseAddresses(urls []string) ([]address, error) {
	var addresses []address
	for i, text := range urls {
		a, err := parseAddress(text)
		for _, earlier := range addresses {
			if err == nil && earlier.url.Scheme == a.url.Scheme && earlier.url.Host == a.url.Host && earlier.basePath == a.basePath {
				err = errors.New("duplicate of an earlier address")
			} else if earlier.name == a.name {
				a.name += fmt.Sprintf(" (address %d)", i+1) // they differ only in a redacted segment
			}
		}
		if err != nil {
			return nil, fmt.Errorf("address %d: %w", i+1, err)
		}
		addresses = append(addresses, a)
	}
	return addresses, nil
}

// parseAddress omits text and the error of url.Parse from its own error, because both may contain a password.
func parseAddress(text string) (address, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return address{}, errors.New("not a URL such as https://uhp.example.com or http://10.0.0.5:8080 (for two recordings, use --compare)")
	}
	base := strings.TrimRight(u.EscapedPath(), "/")
	base = strings.TrimSuffix(strings.TrimSuffix(base, "/v1/responses"), "/v1")
	return address{name: sanitize.RedactURL(text), url: u, basePath: base}, nil
}

func (a address) buildTarget(path string) string {
	return a.basePath + path + selectValue(a.url.RawQuery == "", "", "?"+a.url.RawQuery)
}
