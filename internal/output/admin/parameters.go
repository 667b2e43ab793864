package admin

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

const defaultLimit = 100

var errBadParameter = errors.New("bad parameter")

// A setter stores a query parameter's value. If value is invalid, it returns a description of the expected values.
type setter func(value string) (expected string)

type parameters map[string]setter

// parseParameters passes each query parameter of r to its setter. It rejects unknown names, because a mistyped
// filter would otherwise match everything.
func parseParameters(r *http.Request, setters parameters) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return fmt.Errorf("%w: %w", errBadParameter, err)
	}
	for name, values := range query {
		set := setters[name]
		switch {
		case set == nil:
			return fmt.Errorf("%w: %q is not one of %s", errBadParameter, name, strings.Join(slices.Sorted(maps.Keys(setters)), ", "))
		case len(values) > 1:
			return fmt.Errorf("%w: %s is given twice", errBadParameter, name)
		}
		if expected := set(values[0]); expected != "" {
			return fmt.Errorf("%w: %s must be %s", errBadParameter, name, expected)
		}
	}
	return nil
}

func newQueryParameters(q *store.Query) parameters {
	q.Limit = defaultLimit
	return parameters{
		"since": bindTime(&q.Since), "until": bindTime(&q.Until),
		"rule": bindString(&q.Rule), "cause": bindString(&q.Cause), "route": bindRoute(&q.Route), "response_id": bindString(&q.ResponseID),
		"id_prefix": bindString(&q.IDPrefix), "state": bindEnum(&q.State, finding.Active, finding.Suppressed, finding.InBaseline),
		"severity": bindEnum(&q.Severity, finding.Violation, finding.Warning),
		"failed":   bindBool(&q.FailedOnly), "streams": bindBool(&q.StreamsOnly),
		"limit": bindInt(&q.Limit, 1, api.MaxLimit),
	}
}

func describeIfInvalid(ok bool, expected string) string {
	if ok {
		return ""
	}
	return expected
}

func bindString(target *string) setter {
	return func(value string) string {
		*target = value
		return ""
	}
}

// bindRoute rejects a path without a method, which would match nothing and suggest that there are no findings.
func bindRoute(target *string) setter {
	return func(value string) string {
		*target = value
		return describeIfInvalid(!strings.HasPrefix(value, "/"), "a method and a path, such as POST /v1/responses")
	}
}

func bindEnum[T ~string](target *T, values ...T) setter {
	var names []string
	for _, value := range values {
		names = append(names, string(value))
	}
	return func(value string) string {
		*target = T(value)
		return describeIfInvalid(slices.Contains(names, value), strings.Join(names, " or "))
	}
}

func bindBool(target *bool) setter {
	return func(value string) string {
		var err error
		*target, err = strconv.ParseBool(value)
		return describeIfInvalid(err == nil, "true or false")
	}
}

func bindInt(target *int, minValue, maxValue int) setter {
	return func(value string) string {
		var err error
		*target, err = strconv.Atoi(value)
		return describeIfInvalid(err == nil && minValue <= *target && *target <= maxValue, fmt.Sprintf("a number from %d to %d", minValue, maxValue))
	}
}

func bindTime(target *time.Time) setter {
	return func(value string) string {
		var err error
		*target, err = time.Parse(time.RFC3339, value)
		return describeIfInvalid(err == nil, "a time such as 2027-01-02T15:04:05Z, with any + written as %2B")
	}
}
