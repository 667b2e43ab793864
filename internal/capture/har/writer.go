package har

import (
	"cmp"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/platform/version"
)

// Writer writes a HAR 1.2 file, one entry per line. It writes nothing before the first WriteEntry or Close.
type Writer struct {
	out        io.Writer
	entryCount int
}

// NewWriter returns a Writer to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

func formatPreamble() string {
	return fmt.Sprintf(`{"log":{"version":"1.2","creator":{"name":"uhp-probe","version":%q},"entries":[`, version.Get())
}

// WriteEntry appends x to the file.
func (w *Writer) WriteEntry(x *transcript.Exchange) error {
	text, err := json.Marshal(newEntry(x), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	separator := ","
	if w.entryCount++; w.entryCount == 1 {
		separator = formatPreamble()
	}
	_, err = fmt.Fprintf(w.out, "%s\n%s", separator, escapeControl(text))
	return err
}

// Close ends the file.
func (w *Writer) Close() error {
	text := "\n]}}\n"
	if w.entryCount == 0 {
		text = formatPreamble() + text
	}
	_, err := io.WriteString(w.out, text)
	return err
}

type object = map[string]any

// failuresByEnding has an error for each abnormal ending that endingsByFailure maps back to it.
var failuresByEnding = map[traffic.Ending]string{
	traffic.ClientClosed: "net::ERR_ABORTED",
	traffic.Unreachable:  "net::ERR_CONNECTION_REFUSED",
	traffic.Reset:        "net::ERR_CONNECTION_RESET",
	traffic.Aborted:      "the recording lacks the end of the response",
}

func newEntry(x *transcript.Exchange) object {
	request := newMessage(x, &x.Request)
	request["method"], request["url"], request["queryString"] = x.Method, x.Origin+x.Target, listParameters(x.Target)
	if x.Request.Omission != "" {
		// Without a body and a size, a reader cannot mistake a part for the whole.
		request["bodySize"], request["comment"] = -1, x.Request.Omission
	} else if len(x.Request.Body) > 0 {
		request["postData"] = newContent(&x.Request)
	}

	response, content := newMessage(x, &x.Response), newContent(&x.Response)
	content["size"] = len(x.Response.Body)
	response["status"], response["statusText"], response["content"] = x.Status, http.StatusText(x.Status), content
	response["redirectURL"] = recording.Headers(x.Response.Headers).Get("Location")
	if failure := cmp.Or(x.Response.Omission, failuresByEnding[x.Ending]); failure != "" {
		response["_error"] = failure
	}

	wait, total := recording.ToMillis(x.HeaderLatency), recording.ToMillis(x.Duration)
	return object{
		"startedDateTime": x.Start.UTC(), "time": total, "request": request, "response": response, "cache": object{},
		"timings": object{"send": 0, "wait": wait, "receive": recording.ToMillis(x.Duration - x.HeaderLatency)}, "comment": x.ID,
	}
}

func newMessage(x *transcript.Exchange, m *transcript.Message) object {
	var fields []object
	for _, h := range m.Headers {
		fields = append(fields, object{"name": h[0], "value": h[1]})
	}
	return object{"httpVersion": cmp.Or(x.Protocol, "HTTP/1.1"), "headers": fields, "cookies": []object{}, "headersSize": -1, "bodySize": m.WireSize}
}

func newContent(m *transcript.Message) object {
	if utf8.Valid(m.Body) {
		return object{"mimeType": m.GetContentType(), "text": string(m.Body)}
	}
	return object{"mimeType": m.GetContentType(), "text": base64.StdEncoding.EncodeToString(m.Body), "encoding": "base64"}
}

func listParameters(target string) (parameters []object) {
	decode := func(text string) string {
		decoded, _ := url.QueryUnescape(text) // empty if text is malformed
		return cmp.Or(decoded, text)
	}
	_, query, _ := strings.Cut(target, "?")
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(parameter, "=")
		parameters = append(parameters, object{"name": decode(name), "value": decode(value)})
	}
	return parameters
}

// escapeControl escapes the non-graphic characters of a compact JSON text, which could control a terminal.
func escapeControl(text []byte) []byte {
	escaped := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if unicode.IsGraphic(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
