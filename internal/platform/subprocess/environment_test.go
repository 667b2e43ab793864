package subprocess

import (
	"encoding/pem"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func mustParseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	u, err := url.Parse(text)
	testenv.RequireNoError(t, err)
	return u
}

func TestBuildEnvironmentExemptsBaseURLButNoInspectedHost(t *testing.T) {
	for _, c := range []struct{ upstream, intercept, inherited, noProxy, base string }{
		{"https://api.corp.test/base/", "", "*, .corp.test,API.corp.test:443,*.corp.test,git.test", "127.0.0.1,git.test", "http://127.0.0.1:9/base"},
		{"http://127.0.0.1:80", "", "127.0.0.1,127.0.0.0/8,10.0.0.0/8", "10.0.0.0/8,localhost", "http://localhost:9"},
		{"http://localhost:80", "[::1]:80", "localhost,::1,http://localhost", "127.0.0.1", "http://127.0.0.1:9"},
		{"http://localhost:80", "127.0.0.1:81", "", "127.0.0.1:9", "http://127.0.0.1:9"},
	} {
		proxy := Proxy{URL: mustParseURL(t, "http://127.0.0.1:9"), Upstream: mustParseURL(t, c.upstream), Intercept: strings.Fields(c.intercept)}
		env := map[string]string{}
		for _, entry := range buildEnvironment([]string{"No_Proxy=" + c.inherited, "Http_Proxy=http://other", "KEPT=1"}, proxy, "bundle") {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		if env["NO_PROXY"] != c.noProxy || env["no_proxy"] != c.noProxy || env["UHP_BASE_URL"] != c.base ||
			env["No_Proxy"]+env["Http_Proxy"] != "" || env["KEPT"] != "1" {
			t.Errorf("%+v: %v", c, env)
		}
	}
}

func TestWriteBundleRetainsInheritedCAsAndOmitsKeys(t *testing.T) {
	block := func(kind, content string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(content)}))
	}
	proxyCA, inheritedCA, key := block("CERTIFICATE", "proxyCA"), block("CERTIFICATE", "inherited"), block("PRIVATE KEY", "secret")
	path := filepath.Join(t.TempDir(), "corp.pem")
	testenv.RequireNoError(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(inheritedCA+key, "\n", "\r\n")), 0o600))
	t.Setenv("NODE_EXTRA_CA_CERTS", path)
	t.Setenv("REQUESTS_CA_BUNDLE", filepath.Dir(path))
	bundle, err := writeBundle([]byte(proxyCA))
	testenv.RequireNoError(t, err)
	defer os.Remove(bundle)
	actual := string(readPEM(bundle))
	if !strings.HasPrefix(actual, proxyCA+string(extractCertificates(readSystemRoots()))) || strings.Count(actual, inheritedCA) != 1 || strings.Contains(actual, "PRIVATE") {
		t.Errorf("the bundle ends %s", actual[max(0, len(actual)-300):])
	}
}
