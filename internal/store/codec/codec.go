// Package codec is the binary encoding of an exchange and its timeline.
//
// It is a stored format: a change needs a SQLite migration and a new Redis key prefix.
package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
)

// ErrCorrupt reports stored data that cannot be decoded.
var ErrCorrupt = errors.New("stored data is corrupt")

// EncodeExchange returns x as one compressed record. For an open stream it encodes a snapshot.
func EncodeExchange(x *finding.Exchange) []byte {
	if x.Ending == "" && x.Timeline != nil {
		x = SnapshotStream(*x)
	}
	return CompressRecords(nil, AppendRecord(nil, x))
}

// DecodeExchange is the inverse of EncodeExchange. Unless withTimeline is set, the timeline of a stream is empty.
func DecodeExchange(compressed []byte, withTimeline bool) (*finding.Exchange, error) {
	records, _ := DecompressRecords(nil, compressed) // there is no record after an error
	for r := range SplitRecords(records) {
		return r.DecodeExchange(withTimeline), nil
	}
	return nil, ErrCorrupt
}

// SnapshotStream returns the open stream x with its totals so far, which are otherwise set only at its end.
func SnapshotStream(x finding.Exchange) *finding.Exchange {
	x.Duration, x.EventCount, x.WireSize = time.Since(x.Start), 0, 0
	entries, _ := x.Timeline.GetEntries()
	for _, entry := range entries {
		if entry.Kind == timeline.Chunk {
			x.WireSize += int64(entry.Size)
		} else if entry.Kind.IsEvent() {
			if x.EventCount++; x.EventCount == 1 {
				x.FirstEventLatency = entry.Offset
			}
		}
	}
	return &x
}

// CompressRecords compresses records and appends a checksum, because SQLite
// does not detect corruption inside a value. It may reuse the memory of scratch.
func CompressRecords(scratch, records []byte) []byte {
	compressed := s2.EncodeSnappy(scratch[:cap(scratch)], records)
	return binary.LittleEndian.AppendUint32(compressed, crc32.ChecksumIEEE(compressed))
}

// DecompressRecords is the inverse of CompressRecords. Its only error is ErrCorrupt.
func DecompressRecords(scratch, compressed []byte) ([]byte, error) {
	end := len(compressed) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(compressed[end:]) != crc32.ChecksumIEEE(compressed[:end]) {
		return nil, ErrCorrupt
	}
	records, err := s2.Decode(scratch, compressed[:end])
	if err != nil {
		return nil, ErrCorrupt
	}
	return records, nil
}
