package ca

import (
	"fmt"
	"regexp"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// FormatTrustInstructions says how to make common clients trust the authority and use the proxy at proxyURL.
func (a *Authority) FormatTrustInstructions(proxyURL string) string {
	return fmt.Sprintf(`The CA certificate is %[1]s
Trust it for one command at a time:

curl
  curl --proxy %[3]s --cacert %[2]s https://HOST/v1/uhp

Node (from 22.21 and 24 it reads HTTPS_PROXY; before that, give the client a proxy agent)
  HTTPS_PROXY=%[3]s NODE_USE_ENV_PROXY=1 NODE_EXTRA_CA_CERTS=%[2]s node app.js

Python (these replace the usual roots; to reach other hosts too, append the CA to a copy of your bundle)
  HTTPS_PROXY=%[3]s SSL_CERT_FILE=%[2]s REQUESTS_CA_BUNDLE=%[2]s python3 app.py

Go (on macOS and Windows, add the CA to tls.Config.RootCAs instead)
  HTTPS_PROXY=%[3]s SSL_CERT_FILE=%[2]s ./app

Many clients bypass a proxy for localhost. For a local server, point the client's base URL at the proxy.
`, a.Path, quoteIfNeeded(a.Path), quoteIfNeeded(proxyURL))
}

var shellSafePattern = regexp.MustCompile(`^[\w./:@+-]+$`)

func quoteIfNeeded(s string) string {
	if shellSafePattern.MatchString(s) {
		return s
	}
	return sanitize.QuoteShell(s)
}
