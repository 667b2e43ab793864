package engine

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Discovery is a server's discovery document. Its methods accept a nil receiver, which means that none was
// observed.
type Discovery struct {
	capabilities   map[string]bool
	versions       []string
	DefaultVersion string
	// basePath and readAt are from the exchange that returned the document.
	basePath string
	readAt   time.Time
}

// HasCapability reports whether the document declares capability as true.
func (d *Discovery) HasCapability(capability string) bool {
	return d != nil && d.capabilities[capability]
}

// HasVersion reports whether the document lists version.
func (d *Discovery) HasVersion(version string) bool {
	return d != nil && slices.Contains(d.versions, version)
}

// AppliesTo reports whether the document was read under the same base path as
// x, since one host may have several servers, and before x was sent.
func (d *Discovery) AppliesTo(x *Exchange) bool {
	return d != nil && d.basePath == x.Route.Base && (x.Route.Op == uhp.Discover || !d.readAt.After(x.Request.Start))
}

// MayBeOutdated reports whether the document is absent, or old enough for the server to have been redeployed.
func (d *Discovery) MayBeOutdated(x *Exchange) bool {
	return d == nil || x.Now.Sub(d.readAt) > 10*time.Minute
}

// discoveryDocuments has the latest document of each host.
var discoveryDocuments = &Cache[*Discovery]{Size: 1 << 8}

func (x *Exchange) recordDiscovery(document jsondoc.Value) {
	const maxVersions = 256
	declared := document.Get("capabilities")
	if !declared.IsObject() {
		return
	}
	d := &Discovery{
		capabilities: map[string]bool{}, DefaultVersion: GetID(document.Get("default_version")),
		basePath: x.Route.Base, readAt: x.Now,
	}
	for _, name := range uhp.Capabilities {
		d.capabilities[name] = declared.Get(name).IsTrue()
	}
	for version := range document.Get("versions").All() {
		if name := GetID(version); name != "" && len(d.versions) < maxVersions {
			d.versions = append(d.versions, name)
		}
	}
	x.capabilities = d.capabilities
	x.engine.getCache(discoveryDocuments).Add(factstore.NewKey(x.Source.Host), d)
}

// parseVersionHeader returns the protocol version in h, or "" if it is absent or not a date.
func parseVersionHeader(h http.Header) string {
	// An intermediary that repeats the header may join the values with a comma.
	version, _, _ := strings.Cut(GetHeaderValue(h, uhp.VersionHeader), ",")
	if version == uhp.Baseline || version == uhp.Latest {
		return version
	}
	if _, err := time.Parse(time.DateOnly, version); err != nil {
		return ""
	}
	return version
}
