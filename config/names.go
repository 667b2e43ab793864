package config

import (
	"errors"
	"io/fs"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
)

// ParseRuleID returns the ID in catalog that text names, or an error that suggests one.
func ParseRuleID(catalog finding.Catalog, text string) (string, error) {
	return suggest.MatchName("rule", text, catalog.ListIDs())
}

// quoteInput quotes user input for an error message.
var quoteInput = suggest.QuoteInput

// unwrapPathError removes the path from err, for a message that has already quoted it.
func unwrapPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
