package inject

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
)

// A parameter is a key of a specification.
type parameter struct {
	// defaultValue is written as a user would. If it is empty, the default is the zero value.
	key, defaultValue, help string
	parse                   func(text string) (any, error)
}

// arguments has the parsed value of each parameter that is set or has a default, by key.
type arguments map[string]any

func getArgument[T any](a arguments, key string) T {
	value, _ := a[key].(T)
	return value
}

const maxCount = 1_000_000_000

var commonParameters = []*parameter{
	{"route", "task", "task, read, cancel, discovery, any, or a template such as \"GET /v1/sessions/{id}\"", parseRoute},
	{"first", "", "select only the first N matching requests, instead of all", newIntegerParser(1, maxCount)},
	{"probability", "1", "select each matching request with this probability", parseProbability},
	{"seed", "1", "the seed for probability; equal seeds select the same requests", newIntegerParser(0, 1<<31-1)},
}

func newAfterParameter(defaultValue string, minValue int, help string) *parameter {
	return &parameter{"after", defaultValue, help, newIntegerParser(minValue, maxCount)}
}

func newIntegerParser(minValue, maxValue int) func(string) (any, error) {
	return func(text string) (any, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < minValue || n > maxValue {
			return nil, fmt.Errorf("expected an integer from %d to %d, not %s", minValue, maxValue, suggest.QuoteInput(text))
		}
		return n, nil
	}
}

func parseDuration(text string) (any, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return nil, fmt.Errorf("expected a duration with a unit, such as 250ms or 2s, not %s", suggest.QuoteInput(text))
	}
	return duration, nil
}

func parseProbability(text string) (any, error) {
	if probability, err := strconv.ParseFloat(text, 64); err == nil && probability >= 0 && probability <= 1 {
		return probability, nil
	}
	return nil, errors.New("expected a number from 0 to 1, such as 0.25, not " + suggest.QuoteInput(text))
}

// anyRoute matches every request to a path under /v1/, except a CORS preflight.
const anyRoute = "any"

var templatesByAlias = map[string]string{
	"task": "POST /v1/responses", "read": "GET /v1/responses/{id}", "cancel": "POST /v1/responses/{id}/cancel",
	"discovery": "GET /v1/uhp", anyRoute: anyRoute,
}

// parseRoute returns a route template or anyRoute.
func parseRoute(text string) (any, error) {
	if strings.Contains(text, "/") {
		template, err := suggest.MatchName("route", text, uhp.ListTemplates())
		if err != nil && !strings.Contains(text, " ") {
			err = fmt.Errorf("a route template begins with its method, as in \"GET /v1/sessions/{id}\", unlike %s", suggest.QuoteInput(text))
		}
		return template, err
	}
	alias, err := suggest.MatchName("route", text, []string{"task", "read", "cancel", "discovery", anyRoute})
	return templatesByAlias[alias], err
}
