package chaos

import (
	"bytes"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

const (
	maxHeadSize = 1 << 20
	maxTailSize = 4 << 10
)

// Output is an io.Writer that retains the start, the end and a digest of a stream, in bounded memory.
type Output struct {
	head, tail []byte
	size       int
	digest     *xxhash.Digest
}

func (o *Output) Write(data []byte) (int, error) {
	if o.digest == nil {
		o.digest = xxhash.New()
	}
	o.size += len(data)
	o.head = append(o.head, data[:min(len(data), maxHeadSize-len(o.head))]...)
	o.tail = append(o.tail, data[max(0, len(data)-maxTailSize):]...)
	o.tail = o.tail[max(0, len(o.tail)-maxTailSize):]
	return o.digest.Write(data)
}

// GetLastLines returns at most lineCount lines from the end of the stream.
func (o *Output) GetLastLines(lineCount int) string {
	lines := bytes.Split(bytes.TrimSpace(o.tail), []byte("\n"))
	if o.size > len(o.tail) {
		lines = lines[1:] // redaction would not recognize the end of a secret in a partial line
	}
	return string(bytes.Join(lines[max(0, len(lines)-lineCount):], []byte("\n")))
}

func (o *Output) isEqual(other *Output) bool {
	return o.size == other.size && (o.size == 0 || o.digest.Sum64() == other.digest.Sum64())
}

// describeDifference compares the stdout o with expected. It quotes neither, because reports contain no output.
func (o *Output) describeDifference(expected *Output) string {
	if o.size == 0 {
		return fmt.Sprintf("printed none of the control's %d bytes", expected.size)
	}
	prefixSize := 0
	for prefixSize < min(len(o.head), len(expected.head)) && o.head[prefixSize] == expected.head[prefixSize] {
		prefixSize++
	}
	if prefixSize == o.size {
		return fmt.Sprintf("printed only the first %d of the control's %d bytes", o.size, expected.size)
	}
	position := fmt.Sprintf("in line %d", bytes.Count(o.head[:prefixSize], []byte("\n"))+1)
	if prefixSize == maxHeadSize {
		position = "after the first MiB"
	}
	return fmt.Sprintf("its stdout differs from the control's %s (%d bytes, expected %d)", position, o.size, expected.size)
}
