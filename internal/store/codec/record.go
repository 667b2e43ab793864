package codec

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// A Record is one encoded exchange: a sequence of varints and length-prefixed
// strings. The fields of Header come first, and the timeline last.
type Record []byte

// lengthSize is the size of the little-endian length that precedes each Record in a sequence.
const lengthSize = 4

// The bits of the first field of a Record.
const (
	flagStream = 1 << iota
	flagUHP
	flagUntimed
	flagCapabilities
	flagInjections
)

func encodeFlag(isSet bool, flag int64) int64 {
	if isSet {
		return flag
	}
	return 0
}

func appendString(b []byte, text string) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

// AppendRecord appends the length and the Record of x to b.
func AppendRecord(b []byte, x *finding.Exchange) []byte {
	start := len(b)
	b = append(b, make([]byte, lengthSize)...)
	b = binary.AppendVarint(b, encodeFlag(x.Timeline != nil, flagStream)|encodeFlag(x.IsUHP, flagUHP)|
		encodeFlag(x.Untimed, flagUntimed)|encodeFlag(x.Capabilities != nil, flagCapabilities)|encodeFlag(len(x.Injections) > 0, flagInjections))
	b = binary.AppendVarint(b, x.Start.UnixNano())
	for _, text := range [...]string{x.ID, x.Route, x.ResponseID, x.Method, x.Host, x.Path, x.Probe, x.TraceParent, string(x.Ending), x.Cause} {
		b = appendString(b, text)
	}
	for _, n := range [...]int64{int64(x.Status), int64(x.HeaderLatency), int64(x.Duration), int64(x.BlockedDuration), x.WireSize} {
		b = binary.AppendVarint(b, n)
	}
	if x.Capabilities != nil {
		b = binary.AppendVarint(b, int64(len(x.Capabilities)))
		for name, isDeclared := range x.Capabilities {
			b = binary.AppendVarint(appendString(b, name), encodeFlag(isDeclared, 1))
		}
	}
	if len(x.Injections) > 0 {
		b = appendInjections(b, x)
	}
	if x.Timeline != nil {
		b = appendStream(b, x)
	}
	binary.LittleEndian.PutUint32(b[start:], uint32(len(b)-start-lengthSize))
	return b
}

// appendInjections appends the fields of each injection that the API returns.
func appendInjections(b []byte, x *finding.Exchange) []byte {
	b = binary.AppendVarint(b, int64(len(x.Injections)))
	for _, injection := range x.Injections {
		b = appendString(b, injection.Specification)
		for _, n := range [...]int64{int64(injection.At.Sub(x.Start)), encodeFlag(injection.IsInterruption, 1), int64(injection.Status)} {
			b = binary.AppendVarint(b, n)
		}
	}
	return b
}

// appendStream appends the stream totals of x, and then each timeline entry as
// its kind, the microseconds since the previous entry, and its size.
func appendStream(b []byte, x *finding.Exchange) []byte {
	entries, droppedCount := x.Timeline.GetEntries()
	for _, n := range [...]int64{int64(x.EventCount), int64(x.FirstEventLatency), int64(x.LongestGap), int64(droppedCount)} {
		b = binary.AppendVarint(b, n)
	}
	var previousOffset int64
	for _, entry := range entries {
		offset := entry.Offset.Microseconds()
		b = binary.AppendVarint(b, int64(entry.Kind))
		b = binary.AppendVarint(b, offset-previousOffset)
		b = binary.AppendVarint(b, int64(entry.Size))
		previousOffset = offset
	}
	return b
}

// SplitRecords iterates over the records that AppendRecord wrote to data. They alias data.
func SplitRecords(data []byte) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for rest := data; len(rest) >= lengthSize; {
			end := min(lengthSize+int64(binary.LittleEndian.Uint32(rest)), int64(len(rest)))
			if !yield(rest[lengthSize:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Header has the fields that a search compares. Its slices alias the Record.
type Header struct {
	flags int64
	// Start is in Unix nanoseconds.
	Start                 int64
	ID, Route, ResponseID []byte
}

// IsStream reports whether the exchange is an event stream.
func (h Header) IsStream() bool { return h.flags&flagStream != 0 }

// DecodeHeader returns the Header of r without allocating.
func (r Record) DecodeHeader() Header {
	d := decoder(r)
	return d.readHeader()
}

// DecodeExchange decodes all of r. Unless withTimeline is set, the timeline of a stream is empty.
func (r Record) DecodeExchange(withTimeline bool) *finding.Exchange {
	d := decoder(r)
	h := d.readHeader()
	x := &finding.Exchange{
		ID: string(h.ID), Start: time.Unix(0, h.Start).UTC(), Route: string(h.Route), ResponseID: string(h.ResponseID),
		IsUHP: h.flags&flagUHP != 0, Untimed: h.flags&flagUntimed != 0,
		Method: d.readString(), Host: d.readString(), Path: d.readString(), Probe: d.readString(), TraceParent: d.readString(),
		Ending: traffic.Ending(d.readString()), Cause: d.readString(),
		Status: int(d.readInt()), HeaderLatency: d.readDuration(), Duration: d.readDuration(), BlockedDuration: d.readDuration(), WireSize: d.readInt(),
	}
	if h.flags&flagCapabilities != 0 {
		x.Capabilities = map[string]bool{}
		for n := d.readInt(); n > 0 && len(d) > 0; n-- {
			name := d.readString()
			x.Capabilities[name] = d.readInt() != 0
		}
	}
	if h.flags&flagInjections != 0 {
		for n := d.readInt(); n > 0 && len(d) > 0; n-- {
			x.Injections = append(x.Injections, traffic.Injection{
				Specification: d.readString(), At: x.Start.Add(d.readDuration()), IsInterruption: d.readInt() != 0, Status: int(d.readInt()),
			})
		}
	}
	if h.IsStream() {
		x.EventCount, x.FirstEventLatency, x.LongestGap, x.Timeline = int(d.readInt()), d.readDuration(), d.readDuration(), new(timeline.Timeline)
		if withTimeline {
			d.readTimeline(x.Timeline)
		}
	}
	return x
}

// A decoder is the unread part of a Record. The bytes have passed a checksum,
// so a read past the end returns zero values instead of an error.
type decoder []byte

func (d *decoder) readInt() int64 {
	n, size := binary.Varint(*d)
	if size <= 0 {
		size = len(*d)
	}
	*d = (*d)[size:]
	return n
}

func (d *decoder) readBytes() []byte {
	size := max(0, d.readInt())
	b := (*d)[:min(size, int64(len(*d)))]
	*d = (*d)[len(b):]
	return b
}

func (d *decoder) readString() string { return string(d.readBytes()) }

func (d *decoder) readDuration() time.Duration { return time.Duration(d.readInt()) }

func (d *decoder) readHeader() Header {
	return Header{flags: d.readInt(), Start: d.readInt(), ID: d.readBytes(), Route: d.readBytes(), ResponseID: d.readBytes()}
}

func (d *decoder) readTimeline(t *timeline.Timeline) {
	for range d.readInt() {
		t.CountDropped()
	}
	for offset := time.Duration(0); len(*d) > 0; {
		kind := timeline.Kind(d.readInt())
		offset += d.readDuration() * time.Microsecond
		t.Add(timeline.Entry{Kind: kind, Offset: offset, Size: uint32(d.readInt())})
	}
}
