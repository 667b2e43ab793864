package recording

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"strconv"
	"time"
)

// AppendLine appends x to line as JSON, with a newline. The result equals that of json.Marshal, which is slower
// because it validates the base64 text.
func (x *Exchange) AppendLine(line []byte) []byte {
	e := encoder(append(line, '{'))
	e.addInt("format", x.Format)
	e.addString("id", x.ID)
	e.addBool("continues", x.Continues)
	if !x.Time.IsZero() {
		e = append(x.Time.AppendFormat(append(e.appendName("time"), '"'), time.RFC3339Nano), '"')
	}
	e = appendMillis(e.appendName("start_ms"), x.Start)
	e.addObject("request", func() {
		r := &x.Request
		e.addString("method", r.Method)
		e.addString("scheme", r.Scheme)
		e.addString("host", r.Host)
		e.addString("target", r.Target)
		e.addString("protocol", r.Proto)
		e.addString("probe", r.Probe)
		e.addBool("hidden_credentials", r.HiddenCredentials)
		e.addBool("untimed", r.Untimed)
		e.addBool("masked", r.Masked)
		e.addString("fingerprint", r.Fingerprint)
		e.addHeaders(r.Headers)
		if r.Body != nil {
			e.addBytes("body_b64", r.Body)
		}
		e.addMillis("body_ms", r.BodyAt)
		e.addMillis("resume_ms", r.Resume)
		e.addBool("unfinished", r.Unfinished)
	})
	e.addObject("response", func() {
		r := &x.Response
		e.addInt("status", r.Status)
		e.addHeaders(r.Headers)
		e.addMillis("headers_ms", r.HeadersAt)
		e.addMillis("resume_ms", r.Resume)
		e.addChunks(r.Chunks)
		e.addString("end", string(r.End))
		if r.EndAt != nil {
			e = appendMillis(e.appendName("end_ms"), *r.EndAt)
		}
		e.addString("cause", r.Cause)
		e.addInjections(r.Injections)
	})
	return append(e, "}\n"...)
}

// encoder is a JSON text that ends inside an object or array. Its add methods omit a zero value.
type encoder []byte

func (e encoder) appendSeparator() []byte {
	if last := e[len(e)-1]; last != '{' && last != '[' {
		return append(e, ',')
	}
	return e
}

func (e encoder) appendName(name string) []byte {
	return append(append(append(e.appendSeparator(), '"'), name...), '"', ':')
}

func (e *encoder) addObject(name string, addMembers func()) {
	length := len(*e)
	*e = append(e.appendName(name), '{')
	if addMembers(); (*e)[len(*e)-1] == '{' {
		*e = (*e)[:length]
	} else {
		*e = append(*e, '}')
	}
}

func (e *encoder) addInt(name string, value int) {
	if value != 0 {
		*e = strconv.AppendInt(e.appendName(name), int64(value), 10)
	}
}

func (e *encoder) addBool(name string, value bool) {
	if value {
		*e = append(e.appendName(name), "true"...)
	}
}

func (e *encoder) addString(name, value string) {
	if value != "" {
		*e = appendString(e.appendName(name), value)
	}
}

func (e *encoder) addMillis(name string, value Millis) {
	if value != 0 {
		*e = appendMillis(e.appendName(name), value)
	}
}

func (e *encoder) addBytes(name string, value []byte) {
	*e = append(base64.StdEncoding.AppendEncode(append(e.appendName(name), '"'), value), '"')
}

func (e *encoder) addHeaders(headers Headers) {
	if headers == nil {
		return
	}
	*e = append(e.appendName("headers"), '[')
	for _, h := range headers {
		*e = append(appendString(append(appendString(append(e.appendSeparator(), '['), h[0]), ','), h[1]), ']')
	}
	*e = append(*e, ']')
}

func (e *encoder) addChunks(chunks []Chunk) {
	if chunks == nil {
		return
	}
	*e = append(e.appendName("chunks"), '[')
	for _, c := range chunks {
		*e = appendMillis(append(e.appendSeparator(), `{"ms":`...), c.At)
		e.addBytes("b64", c.Data)
		e.addMillis("resume_ms", c.Resume)
		*e = append(*e, '}')
	}
	*e = append(*e, ']')
}

func appendString(line []byte, value string) []byte {
	line, _ = jsontext.AppendQuote(line, value) // invalid UTF-8 is replaced
	return line
}

func appendMillis(line []byte, value Millis) []byte {
	return strconv.AppendFloat(line, float64(value), 'f', -1, 64)
}
