// Package advice identifies the proxies, gateways and servers that handled a response, and returns the setting of
// each that fixes a fault. The rules and diagnose share its one table of products.
package advice

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// Product is software that a response identifies, with its setting for each fault.
type Product struct {
	Name string
	// IsIntermediary is false for software that is part of the server.
	IsIntermediary bool

	// buffersByDefault is set for an intermediary that buffers responses in its default configuration.
	buffersByDefault bool
	// forwardsWithoutSignature is set for an intermediary that by default adds no header to a forwarded response.
	forwardsWithoutSignature bool
	// honorsNoTransform is set if Cache-Control: no-transform disables the product's compression.
	honorsNoTransform bool
	// ownResponseSignatures match only a response that the product generated instead of forwarding it.
	signatures, ownResponseSignatures []signature
	// errorPageTexts identify an error page that has no header signature.
	errorPageTexts []string
	settings       settings
}

// A signature matches if the value of header contains substring, ignoring case, and absentHeader is absent.
type signature struct{ header, substring, absentHeader string }

func matchesAnySignature(h http.Header, signatures []signature) bool {
	return slices.ContainsFunc(signatures, func(s signature) bool {
		return hasHeaderText(h, s.header, s.substring) && (s.absentHeader == "" || h[s.absentHeader] == nil)
	})
}

func hasHeaderText(h http.Header, name, substring string) bool {
	return slices.ContainsFunc(h[name], func(value string) bool { return strings.Contains(strings.ToLower(value), substring) })
}

func selectProducts(isSelected func(*Product) bool) []*Product {
	var selected []*Product
	for _, p := range products {
		if isSelected(p) {
			selected = append(selected, p)
		}
	}
	return selected
}

func (p *Product) matchesResponse(h http.Header, errorPage []byte) bool {
	return matchesAnySignature(h, p.signatures) || matchesAnySignature(h, p.ownResponseSignatures) ||
		slices.ContainsFunc(p.errorPageTexts, func(text string) bool { return bytes.Contains(errorPage, []byte(text)) })
}

// DetectProducts returns the software that the response headers h identify. Its presence does not prove that it is at
// fault.
func DetectProducts(h http.Header) []*Product {
	return selectProducts(func(p *Product) bool { return p.matchesResponse(h, nil) })
}

// IsNginx reports whether p is nginx.
func IsNginx(p *Product) bool { return p == nginx }

func isIntermediary(p *Product) bool { return p.IsIntermediary }

// HasIntermediary reports whether the response headers h identify an intermediary.
func HasIntermediary(h http.Header) bool {
	return h["Via"] != nil || slices.ContainsFunc(DetectProducts(h), isIntermediary)
}

// IsIntermediaryLikely reports whether the response headers h make an intermediary a likelier source of cause than the
// server.
func IsIntermediaryLikely(cause streamtiming.Cause, h http.Header) bool {
	detected := DetectProducts(h)
	switch cause {
	case streamtiming.FixedBlocks:
		// A server that never flushes also sends blocks, even through an intermediary that does not buffer.
		return slices.ContainsFunc(detected, func(p *Product) bool { return p.buffersByDefault })
	case streamtiming.Compression, streamtiming.IdleTimeout, streamtiming.TotalDeadline:
		f := Evidence{}.selectFault(cause)
		return HasIntermediary(h) && !slices.ContainsFunc(detected, func(p *Product) bool { return !p.IsIntermediary && p.settings[f] != "" })
	}
	// A server that writes only at the end, or crashes, has the same timing behind any intermediary.
	return false
}
