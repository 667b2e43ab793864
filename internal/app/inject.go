package app

import (
	"errors"
	"fmt"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
	"github.com/uhp-probe/uhp-probe/proxy/inject"
)

// parseFaults parses the values of --inject. The error lists every invalid one.
func parseFaults(texts []string) ([]*inject.Specification, error) {
	var specifications []*inject.Specification
	var errs []error
	for _, text := range texts {
		specification, err := inject.ParseSpecification(text)
		if err != nil {
			errs = append(errs, fmt.Errorf("--inject %s: %w", suggest.QuoteInput(text), err))
		}
		specifications = append(specifications, specification)
	}
	return specifications, errors.Join(errs...)
}

func (s *service) createInjector() error {
	specifications, err := parseFaults(s.config.Inject)
	if err != nil || len(specifications) == 0 {
		return err
	}
	s.injector = inject.NewInjector(specifications...)
	s.console.Warnf("fault injection is on, so clients do not receive what the server sends: %s", strings.Join(s.injector.ListSpecifications(), "; "))
	return nil
}
