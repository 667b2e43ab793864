// Package suggest matches user input against known names, and suggests the nearest one for a misspelling.
package suggest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize/english"
)

// maxQuoteLength exceeds the length of any valid name, and bounds the cost of an edit distance.
const maxQuoteLength = 200

// MatchName returns the element of names that equals text, ignoring case, or an error with a suggestion.
func MatchName(what, text string, names []string) (string, error) {
	name, distance := FindNearestName(text, names)
	switch {
	case distance == 0:
		return name, nil
	case len(names) <= 4:
		return "", fmt.Errorf("unknown %s %s; choose from %s", what, QuoteInput(text), strings.Join(names, ", "))
	case distance <= max(2, len(text)/3):
		return "", fmt.Errorf("unknown %s %s; did you mean %q?", what, QuoteInput(text), name)
	}
	if near := findNamesContaining(text, names); len(near) > 0 {
		return "", fmt.Errorf("unknown %s %s; did you mean %s?", what, QuoteInput(text), english.WordSeries(near, "or"))
	}
	return "", fmt.Errorf("unknown %s %s", what, QuoteInput(text))
}

// findNamesContaining returns the names that contain text, such as a rule family, or nil if there are too many to list.
func findNamesContaining(text string, names []string) []string {
	const maxCount = 25
	part := strings.ToLower(strings.TrimSuffix(text, "*"))
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.ToLower(name), part) })
	if len(found) > maxCount {
		return nil
	}
	return found
}

// FindNearestName returns the element of names with the smallest edit distance from text, ignoring case.
func FindNearestName(text string, names []string) (best string, distance int) {
	text = strings.ToLower(text[:min(len(text), maxQuoteLength)])
	distance = math.MaxInt
	for _, name := range names {
		if d := levenshtein.ComputeDistance(text, strings.ToLower(name)); d < distance {
			best, distance = name, d
		}
	}
	return best, distance
}

// QuoteInput quotes user input for an error message, without the user info and query of a URL.
func QuoteInput(text string) string {
	query := strings.IndexAny(text, "?#")
	if at := strings.LastIndexByte(text, '@'); query >= 0 && at > query {
		text = "…" // The password contains "?" or the query contains "@".
	} else {
		if query >= 0 {
			text = text[:query+1] + "…"
		}
		if at >= 0 {
			text = "…" + text[at:]
		}
	}
	if len(text) > maxQuoteLength {
		text = text[:maxQuoteLength] + "…"
	}
	return strconv.Quote(text)
}
