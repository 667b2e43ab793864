package sanitize

import "testing"

func TestIsSecretParameterNameAcceptsEverySecretName(t *testing.T) {
	for _, suffixes := range credentialSuffixes {
		for _, suffix := range suffixes {
			if !IsSecretParameterName(suffix) || !IsSecretParameterName("X-"+suffix) {
				t.Errorf("%s is not accepted", suffix)
			}
		}
	}
	for name, expected := range map[string]bool{"X-Auth-User": true, "key": true, "sig": true, "Idempotency-Key": false, "X-Request-Id": false, "": false} {
		if actual := IsSecretParameterName(name); actual != expected {
			t.Errorf("%q: actual %v, expected %v", name, actual, expected)
		}
	}
	if count := testing.AllocsPerRun(10, func() { IsSecretParameterName("X-Request-Id") }); count != 0 {
		t.Errorf("%v allocations, expected 0", count)
	}
}
