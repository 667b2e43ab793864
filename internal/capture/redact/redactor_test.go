package redact

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

func TestRedactTextWithNestedSecrets(t *testing.T) {
	s := New(false)
	const long = "abcdef-0123456789-uvwxyz"
	s.secrets.addCredentials([]string{"abcdef", long, "uvwxyz", "abcdef-0!"}, minCredentialLength)
	actual := s.RedactText("<" + long + "> <abcdef-1>")
	if expected := "<" + s.secrets.getPseudonym(long) + "> <" + s.secrets.getPseudonym("abcdef") + "-1>"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestSecretSetEvictionPreservesPseudonyms(t *testing.T) {
	s := newSecretSet()
	formatSecret := func(i int) string { return fmt.Sprintf("%07d", i) }
	s.addCredentials([]string{formatSecret(0)}, minCredentialLength)
	first := s.getPseudonym(formatSecret(0))
	for i := range maxSecrets {
		s.addCredentials([]string{formatSecret(i + 1)}, minCredentialLength)
	}
	if found, _ := s.findMatches([]byte(formatSecret(0)+" "+formatSecret(1)), 0); len(found) != 1 || found[0].index != 8 || len(s.sorted) != maxSecrets {
		t.Errorf("found %v among %d", found, len(s.sorted))
	}
	if again := s.getPseudonym(formatSecret(0)); again != first {
		t.Errorf("the pseudonym changed from %s to %s", first, again)
	}
}

// FuzzBody checks that, for any body and chunk size, redaction preserves the length and JSON validity and removes
// the token, even if each chunk is consumed immediately.
func FuzzBody(f *testing.F) {
	const token = "sk-7Qm2Zp9Xw4Lr8Tn6"
	for _, seed := range []string{
		`{"input":[{"answer":"h\u00e9llo","input_request_id":"q"}],"auth":["a",{"url":"x?key=123456"}]}`,
		`data: {"delta":"` + token + `","type":"arguments"}` + "\r\n\r\n: " + token,
		`{"arguments":"{\"a\":\"\\u00e9\\/\"}","file_data":"data:a,b","text":"\ud83d\ude00é"}`,
		"--b\r\nContent-Disposition: form-data; filename=\"" + token + "\"\r\n\r\nx\r\n--b--",
		`{"metadata":{"a":"\/\u0041\\\u00"},"b":"\`,
		`{"a": oops, "delta": "x"]]}}`,
	} {
		for mode := range uint8(8) {
			f.Add([]byte(seed), uint8(3), mode)
		}
	}
	f.Fuzz(func(t *testing.T, body []byte, chunkSize, mode uint8) {
		s := New(mode&1 != 0)
		s.secrets.addCredentials([]string{token, "hunter2"}, minCredentialLength)
		header := http.Header{}
		if mode&2 != 0 {
			header.Set("Content-Type", "multipart/form-data; boundary=b")
		}
		b := s.NewRequestBody(uhp.MatchRoute("POST", "/v1/responses"), header)
		var out []byte
		for rest := body; len(rest) > 0; {
			n := min(len(rest), int(chunkSize)+1)
			b.Add(rest[:n])
			if rest = rest[n:]; mode&4 != 0 || len(rest) == 0 {
				out = append(out, b.Consume(b.Len())...)
			}
		}
		index := bytes.LastIndex(body, []byte(token))
		if len(out) != len(body) || index >= 0 && bytes.HasPrefix(out[index:], []byte(token)) {
			t.Fatalf("%q became %q", body, out)
		}
		hasNewSecrets := s.secrets.cache.Len() > 2 // a secret that contains JSON syntax can invalidate the body
		if mode&2 == 0 && !hasNewSecrets && strings.HasPrefix(string(body), "{") && jsontext.Value(body).IsValid() && !jsontext.Value(out).IsValid() {
			t.Fatalf("valid %q became invalid %q", body, out)
		}
	})
}

func TestPseudonymPreservesOnlyTokenPrefix(t *testing.T) {
	const prefixed, bare, answer = "sk-0123456789abcdefghij", "zzzzzzzzzzzzzzzzzzzzzzzz", "zzzz-zzzzzzzzzzzzzzzzzzz"
	s := newSecretSet()
	s.addCredentials([]string{prefixed, bare}, minCredentialLength)
	s.addAnswer(answer)
	// A generated pseudonym never contains "z".
	if actual := s.getPseudonym(prefixed); !strings.HasPrefix(actual, "sk-") || strings.Contains(s.getPseudonym(bare)+s.getPseudonym(answer), "z") {
		t.Errorf("pseudonyms: %s, %s, %s", actual, s.getPseudonym(bare), s.getPseudonym(answer))
	}
}

func TestBodyMatchesEscapedSecret(t *testing.T) {
	const token = "Tq7/Zp9+Xw4-Lr8Tn6="
	for _, encoded := range []string{`Tq7\/Zp9\u002BXw4-Lr8Tn6=`, `Tq7/Zp9+Xw4\u002dLr8Tn6\u003d`, `Tq\u0037\u002F\u005ap9+Xw4-Lr8Tn6=`} {
		body := []byte(`{"error":{"message":"\\/ ` + encoded + `"}}`)
		for size := 1; size <= len(body); size++ {
			s := New(false)
			s.secrets.addCredentials([]string{token}, minCredentialLength)
			b := s.NewResponseBody(uhp.MatchRoute("GET", "/v1/models"), "/v1/models", http.StatusUnauthorized)
			for read := range slices.Chunk(body, size) {
				b.Add(read)
			}
			actual := jsontext.Value(b.Consume(b.Len()))
			if err := actual.Canonicalize(); err != nil || string(actual) != `{"error":{"message":"\\/ `+s.secrets.getPseudonym(token)+`"}}` {
				t.Fatalf("%s in reads of %d became %s (%v)", body, size, actual, err)
			}
		}
	}
}

func TestBodyMasksDownloadAndPreservesFileType(t *testing.T) {
	const target = "/v1/containers/c/files/..%2Fx/content"
	for content, expected := range map[string]string{
		"bin:x:1:1:\nroot:Private:0:0:Ann": "root::0:0:                     ",
		"<html>Private":                    "<p>\n         ",
		`{"error":{"a":"Private"}}`:        `{"error":{}}             `,
		"Private":                          "xxxxxxx",
	} {
		b := New(true).NewResponseBody(uhp.MatchRoute("GET", target), target, http.StatusOK)
		for read := range slices.Chunk([]byte(content), 3) {
			b.Add(read)
		}
		if actual := string(b.Consume(b.Len())); actual != expected {
			t.Errorf("%q became %q, expected %q", content, actual, expected)
		}
	}
}
