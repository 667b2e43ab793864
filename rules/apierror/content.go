package apierror

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var errorVendorPrefix = &engine.Rule{
	ID: "error-vendor-prefix", Level: finding.Must, Blame: finding.Server, Spec: "errors §1",
	AppliesToUnknownVersions: true,
	Title:                    "A code that the protocol does not define has a vendor prefix",
	Explanation: "A later version may define an unprefixed code with a different meaning. There is no list of vendors, so the finding is " +
		"a warning, and only for a code that is one word or starts with a common word, such as `conflict` or `internal_error`.",
	Fix: "Use the protocol's code where one applies, such as `provider_error`; otherwise add a prefix, as in `acme_disk_full`.",
	Causes: map[string]string{
		"unprefixed": "`error.code` is neither defined by the protocol nor prefixed with a vendor name.",
	},
	Hooks: []engine.Hook{engine.OnErrorObject(func(c *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
		code := errorObject.Get("code").GetText()
		prefix, _, hasPrefix := strings.Cut(strings.ToLower(separatorReplacer.Replace(code)), "_")
		switch {
		case code == "" || hasWrongNotFoundCode(x):
		case uhp.GetStatusesForCode(code) != nil || code == "environment_unsupported":
			c.Pass()
		case hasPrefix && !slices.Contains(nonVendorPrefixes, prefix):
			c.Pass()
		default:
			c.Report(engine.Diagnostic{
				Cause: "unprefixed", DependsOnEnum: true, Summary: "The error has a code that is neither the protocol's nor marked as a vendor's.",
				LowConfidence: true, Path: errorObject.GetPath() + ".code", Expected: "a defined or prefixed code", Actual: code,
			})
		}
	})},
}

var separatorReplacer = strings.NewReplacer(".", "_", ":", "_", "/", "_", "-", "_")

// nonVendorPrefixes are common first words of error codes that are not company names.
var nonVendorPrefixes = strings.Fields(`
	access agent already api artifact auth authentication authorization backend bad billing body budget busy
	cancel cancelled cannot capacity client config conflict connection connections container content context
	credential database deadline disk duplicate empty environment error execution expired failed file forbidden
	gateway generic harness http idempotency illegal incomplete input insufficient internal invalid io json
	key limit malformed max memory method missing model network no not operation out output overloaded param
	parameter parse payload payment permission plugin precondition preview process provider quota rate request
	resource response route run runner runtime sandbox schema server service session share skill step storage
	stream system task temporarily timed timeout token too tool turn unauthenticated unauthorized unavailable
	unexpected unhandled unknown unprocessable unsupported upload upstream user validation version worker
	workspace wrong`)

var errorLeak = &engine.Rule{
	ID: "error-leak", Level: finding.Must, Blame: finding.Server, Spec: "security §8",
	AppliesToUnknownVersions: true,
	Title:                    "An error message contains no stack trace, file path or internal host",
	Explanation: "Messages are displayed to users. A stack trace is a violation; a server path or an internal address is a warning. URL " +
		"paths and text from the request are allowed, and agent output is not inspected. The finding names the kind of text " +
		"that leaked and never quotes it.",
	Fix: "Log the exception with a correlation id, and return one plain sentence with that id in `error.detail`.",
	Causes: map[string]string{
		"file-path":     "`error.message` contains a file path on the server.",
		"internal-host": "`error.message` contains a private IP address or an internal host name.",
		"stack-trace":   "`error.message` contains a stack trace.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(retainRequestBody, uhp.CreateTask), engine.OnErrorObject(checkLeak)},
}

var leakPatterns = []struct {
	cause, description string
	isConclusive       bool
	pattern            *regexp.Regexp
}{
	{"stack-trace", "a stack trace", true, regexp.MustCompile(strings.Join([]string{
		`Traceback \(most recent call last\)`, `File "[^"]+", line \d+`, // Python
		`goroutine \d+ \[[^\]]+\]:`, `\.go:\d+ \+0x[0-9a-f]+`, // Go
		// JavaScript, whose frames are indented or name a function, unlike "error at main.js:3:1".
		`(?:\n|\s\s)at (?:async )?\S+:\d+:\d+`, `\bat (?:[^\s(]+ ){1,3}\((?:node:\S+|\S+\.[cm]?[jt]sx?):\d+:\d+\)`,
		`\bat [\w$.<>/]+\([\w$]+\.(?:java|kt|scala):\d+\)`, `\bat \S.* in \S.*\.cs:line \d+`,
		`\.rb:\d+:in `, `#\d+ \S+\.php\(\d+\)`, `panicked at \S+\.rs:\d+`,
	}, "|"))},
	{"file-path", "a path on the server", false, regexp.MustCompile(
		`(?:^|[\s'"(=])((?:/(?:app|etc|home|opt|root|srv|usr|var|Users)/|[A-Z]:\\)[\w.\\/-]*\w)`)},
	{"internal-host", "an internal address", false, regexp.MustCompile(
		`\b((?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}|(?:localhost|127\.0\.0\.1):\d+|[\w.-]+\.(?:internal|cluster\.local))\b`)},
}

func checkLeak(c *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
	// The patterns are slow, and a stack trace is recognisable from its first lines.
	const maxSearchSize = 8 << 10
	message := errorObject.Get("message").Bytes()
	if len(message) == 0 {
		return
	}
	message = message[:min(len(message), maxSearchSize)]
	request := x.RequestBody.Bytes()
	if retained := x.GetState[retainedRequestBody](); retained != nil {
		request = *retained
	}
	for _, leak := range leakPatterns {
		for _, match := range leak.pattern.FindAllSubmatch(message, 8) {
			switch text := match[len(match)-1]; {
			case strings.Contains(x.Request.Host+uhp.UnescapeID(x.Request.Target), string(text)) || bytes.Contains(request, text):
			case !leak.isConclusive && (int64(len(request)) < x.RequestBody.Size || x.Request.Masked && len(request) > 0):
				c.WithdrawPass("the message may quote a request that was masked, or too large to retain")
				return
			default:
				c.Report(engine.Diagnostic{
					Cause: leak.cause, Summary: "The error's message shows " + leak.description + ".",
					LowConfidence: !leak.isConclusive, Path: errorObject.GetPath() + ".message",
				})
				return
			}
		}
	}
	// A clean message must not replace the unverified outcome of an earlier message in the stream.
	if !c.IsUnverified() {
		c.Pass()
	}
}

// retainedRequestBody is a copy of a small request body. The engine releases the original when the stream opens.
type retainedRequestBody []byte

func retainRequestBody(_ *engine.Check, x *engine.Exchange) {
	const maxBodySize = 2 << 10
	if x.Stream != nil && x.RequestBody.Size <= maxBodySize {
		retained := retainedRequestBody(bytes.Clone(x.RequestBody.Bytes()))
		x.SetState(&retained)
	}
}
