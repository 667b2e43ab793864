// Package payload generates the valid UHP bodies that the benchmarks send, and verifies their checksums.
package payload

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"
)

// The constant parts of requests and events.
const (
	Version       = "2026-08-11"
	Authorization = "Bearer sk-bench-7Qm2xVt9LkP4aZr8NcW1yHd6GfB3sJe5UoT0iXqM"
	TaskBody      = `{"input":"Summarise the open pull requests and say which are ready to merge.","stream":true}`
	// DeltaPrefix begins each delta event. The text after it begins with the send time in Unix nanoseconds.
	DeltaPrefix     = `data: {"type":"response.output_text.delta","delta":"`
	TimestampDigits = 19
	// DefaultDeltaSize is the text length that makes a delta event about 200 bytes.
	DefaultDeltaSize = 32
	sentence         = ` The tests pass, and the change is small enough to review in one sitting.\n`
)

// A StreamConfig describes the stream that the origin sends.
type StreamConfig struct {
	// DeltaSize is the length in bytes of each delta's text.
	DeltaCount, DeltaSize int
	Interval              time.Duration
	Gzip                  bool
	// Idle pauses the stream after its opening events, until the origin receives POST /release.
	Idle bool
}

// generateText returns n bytes that are valid inside a JSON string.
func generateText(n int) []byte {
	text := bytes.Repeat([]byte(sentence), n/len(sentence)+1)[:n]
	if bytes.HasSuffix(text, []byte(`\`)) {
		text[n-1] = ' '
	}
	return text
}

// NewID returns the pseudorandom suffix of the ids of the nth task.
func NewID(n uint64) string { return fmt.Sprintf("%016x%08x", n*0x9e3779b97f4a7c15, uint32(n)) }

// Format strings whose arguments are an id, a creation time and a text.
const (
	partJSON      = `{"type":"output_text","annotations":[],"text":"%[3]s"}`
	messageJSON   = `{"id":"msg_%[1]s","type":"message","role":"assistant","status":"completed","content":[` + partJSON + `]}`
	responseJSON  = `{"id":"resp_%[1]s","object":"response","created_at":%[2]d,"model":"bench-large","store":true,"error":null,` + responseLinks
	responseLinks = `"incomplete_details":null,"previous_response_id":null,"metadata":{"harness_id":"chrn_bench","session_id":"hsess_%[1]s"},`
	runningJSON   = responseJSON + `"status":"in_progress","usage":null,"output":[]`
	completedJSON = responseJSON + `"status":"completed","usage":{"input_tokens":14,"output_tokens":380,"total_tokens":394},"output":[` + messageJSON + `]`
	positionJSON  = `"item_id":"msg_%[1]s","output_index":0,"content_index":0`
)

var (
	openingEvents = []string{
		`"response.created","response":` + runningJSON + `}`,
		`"response.in_progress","response":` + runningJSON + `}`,
		`"response.output_item.added","output_index":0,"item":{"id":"msg_%[1]s","type":"message","role":"assistant","status":"in_progress","content":[]}`,
		`"response.content_part.added",` + positionJSON + `,"part":{"type":"output_text","annotations":[],"text":""}`,
	}
	closingEvents = []string{
		`"response.output_text.done",` + positionJSON + `,"text":"%[3]s"`,
		`"response.content_part.done",` + positionJSON + `,"part":` + partJSON,
		`"response.output_item.done","output_index":0,"item":` + messageJSON,
		`"response.completed","response":` + completedJSON + `}`,
	}
	outputText = generateText(1500)
)

// BuildStoredResponse returns a completed Response object of about 2 KB.
func BuildStoredResponse(id string, created time.Time) []byte {
	return AppendTrailer(0, fmt.Appendf(make([]byte, 0, 2100), completedJSON, id, created.Unix(), outputText))
}

// WriteStream calls send with each event of a task. waitForDelta blocks until the nth delta is due and returns the
// current time; it is called once more before the closing events.
func WriteStream(id string, created time.Time, s StreamConfig, waitForDelta func(n int) time.Time, send func(event []byte) error) (err error) {
	var event, text []byte
	var sum uint32
	sequence, last := 0, len(openingEvents)+s.DeltaCount+len(closingEvents)-1
	sendEvent := func() {
		event = strconv.AppendInt(append(event, `,"sequence_number":`...), int64(sequence), 10)
		if sequence++; sequence > last {
			event = AppendTrailer(sum, event)
		} else {
			event = append(event, "}\n\n"...)
			sum = crc32.Update(sum, crc32.IEEETable, event)
		}
		if err == nil {
			err = send(event)
		}
	}
	sendAll := func(formats []string) {
		for _, format := range formats {
			event = fmt.Appendf(event[:0], `data: {"type":`+format, id, created.Unix(), text)
			sendEvent()
		}
	}
	sendAll(openingEvents)
	padding, position := generateText(max(0, s.DeltaSize-TimestampDigits)), fmt.Sprintf(`",`+positionJSON, id)
	for n := 0; n < s.DeltaCount && err == nil; n++ {
		from := len(text)
		text = append(strconv.AppendInt(text, waitForDelta(n).UnixNano(), 10), padding...)
		event = append(append(append(event[:0], DeltaPrefix...), text[from:]...), position...)
		sendEvent()
	}
	waitForDelta(s.DeltaCount)
	sendAll(closingEvents)
	return err
}

// Every body ends with a trailer: a final JSON member that holds the CRC-32 of all preceding bytes.
const (
	trailerFormat = `,"crc":"%08x"}` + "\n\n"
	trailerLength = len(`,"crc":"12345678"}`) + 2
)

// AppendTrailer appends the trailer to tail. sum is the checksum of the bytes before tail.
func AppendTrailer(sum uint32, tail []byte) []byte {
	return fmt.Appendf(tail, trailerFormat, crc32.Update(sum, crc32.IEEETable, tail))
}

// A ChecksumVerifier is an io.Writer that checks a body against its trailer.
type ChecksumVerifier struct {
	sum    uint32
	tail   []byte
	Length int64
}

func (c *ChecksumVerifier) Write(p []byte) (int, error) {
	c.Length += int64(len(p))
	c.tail = append(c.tail, p...)
	if n := len(c.tail) - trailerLength; n > 0 {
		c.sum = crc32.Update(c.sum, crc32.IEEETable, c.tail[:n])
		c.tail = c.tail[:copy(c.tail, c.tail[n:])]
	}
	return len(p), nil
}

// ErrAltered is the error of a body that does not match its trailer.
var ErrAltered = errors.New("bytes were lost or altered")

// VerifyTrailer returns ErrAltered unless the bytes written so far end in their own checksum.
func (c *ChecksumVerifier) VerifyTrailer() error {
	if !bytes.Equal(c.tail, AppendTrailer(c.sum, nil)) {
		return fmt.Errorf("%w: %d bytes end in %q", ErrAltered, c.Length, strings.TrimSpace(string(c.tail)))
	}
	return nil
}

// WriteFile calls write with the blocks of a file of size bytes, including the trailer.
func WriteFile(size int64, write func([]byte) (int, error)) error {
	block, sum := generateText(64<<10), uint32(0)
	for remaining := size - int64(trailerLength); remaining > 0; remaining -= int64(len(block)) {
		block = block[:min(remaining, int64(len(block)))]
		sum = crc32.Update(sum, crc32.IEEETable, block)
		if _, err := write(block); err != nil {
			return err
		}
	}
	_, err := write(AppendTrailer(sum, nil))
	return err
}
