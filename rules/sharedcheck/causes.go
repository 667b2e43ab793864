package sharedcheck

import "maps"

// schemaCauses describes the causes that Check.ReportMismatches and RequireJSON report.
var schemaCauses = map[string]string{
	"missing-field": "A required field is absent.",
	"wrong-type":    "A value has a JSON type that the schema does not allow.",
	"wrong-value":   "A value has the correct JSON type, but is outside the enum, prefix or range of the schema.",
	"unknown-type":  "An annotation has a `type` that the specification text allows and its schema does not.",
	"not-json":      "The body is not valid JSON.",
}

// DescribeSchemaCauses returns a value for RuleInfo.Causes: ruleCauses, which may be nil, plus the schema causes
// in names. It panics on an unknown name.
func DescribeSchemaCauses(ruleCauses map[string]string, names ...string) map[string]string {
	causes := map[string]string{}
	for _, name := range names {
		if causes[name] = schemaCauses[name]; causes[name] == "" {
			panic("sharedcheck: unknown schema cause " + name)
		}
	}
	maps.Copy(causes, ruleCauses)
	return causes
}
