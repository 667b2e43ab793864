package engine

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// The headers that identify the sender or affect how a message is read. A finding also has the one that its path names.
var (
	relevantRequestHeaders  = strings.Fields("Uhp-Version Accept Content-Encoding Authorization Idempotency-Key Last-Event-Id User-Agent")
	relevantResponseHeaders = strings.Fields(`Uhp-Version Content-Encoding Cache-Control X-Accel-Buffering Retry-After Allow Location
		Www-Authenticate Server Via X-Request-Id`)
)

// describeMessage returns the structure of the message that blame is responsible for, or nil if it has not begun.
// path is that of the Diagnostic.
func (x *Exchange) describeMessage(blame finding.Blame, path string, secrets []string) *finding.Message {
	if blame == finding.Client {
		m := describeHeaders(finding.Request, x.Request.Header, relevantRequestHeaders, path, secrets)
		m.Body = x.RequestBody.describeContent(path, secrets)
		return m
	}
	if x.Response == nil {
		return nil
	}
	secrets = slices.Concat(secrets, uhp.ListSecrets(x.Response.Header, ""))
	m := describeHeaders(finding.Response, x.Response.Header, relevantResponseHeaders, path, secrets)
	switch s := x.Stream; {
	case s == nil:
		m.Body = x.ResponseBody.describeContent(path, secrets)
	case s.isEvaluatingEvent && s.event.JSON.Exists():
		m.Event, m.Body = s.EventCount+1, formatStructure(s.event.JSON, path, secrets)
	case s.isEvaluatingEvent:
		m.Event, m.Body = s.EventCount+1, formatByteCount(int64(len(s.event.Data)))+", not JSON"
	case x.ResponseBody.Size > 0:
		m.Body = english.Plural(s.EventCount, "event", "") + " in " + formatByteCount(x.ResponseBody.Size)
	}
	return m
}

// describeFactSource returns what a fact retains of its response, or nil.
func describeFactSource(source *factstore.Source, blame finding.Blame) *finding.Message {
	// Outside the protocol's routes, Version can be that of a Share instead of a header.
	if blame == finding.Client || source.Version == "" || source.Op == uhp.NonUHP {
		return nil
	}
	version := sanitize.CleanText(source.Version, sanitize.MaxValueLength, nil)
	return &finding.Message{Side: finding.Response, Headers: []finding.Header{{Name: http.CanonicalHeaderKey(uhp.VersionHeader), Value: version}}}
}

func describeHeaders(side finding.Side, h http.Header, names []string, path string, secrets []string) *finding.Message {
	formatValue := func(name string) string {
		if !sanitize.IsNonSecretHeader(name) {
			return sanitize.Redacted
		}
		return sanitize.CleanText(strings.Join(h[name], ", "), sanitize.MaxValueLength, secrets)
	}
	m := &finding.Message{Side: side, ContentType: formatValue("Content-Type")}
	if name := http.CanonicalHeaderKey(path); name != "Content-Type" && !slices.Contains(names, name) {
		names = append([]string{name}, names...)
	}
	for _, name := range names {
		if len(h[name]) > 0 {
			m.Headers = append(m.Headers, finding.Header{Name: sanitize.CleanText(name, maxNameLength, secrets), Value: formatValue(name)})
		}
	}
	return m
}

func (b *Body) describeContent(path string, secrets []string) string {
	switch {
	case b.JSON.Exists():
		return formatStructure(b.JSON, path, secrets)
	case b.IsComplete && b.Size == 0:
		return "empty"
	case b.IsComplete && b.retention == retainAll && b.doc != nil:
		return formatByteCount(b.Size) + ", not JSON"
	case b.IsComplete:
		return formatByteCount(b.Size)
	case b.Size > 0:
		return "at least " + formatByteCount(b.Size)
	}
	return ""
}

func formatByteCount(count int64) string {
	return fmt.Sprintf("%d %s", count, english.PluralWord(int(min(count, 2)), "byte", ""))
}
