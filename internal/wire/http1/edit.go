package http1

import (
	"bytes"
	"slices"
	"strings"
)

// A FieldEdit sets the field Name to Value, or removes it if Value is empty.
type FieldEdit struct{ Name, Value string }

// AppendEditedHeader appends to dst the header block that a Parser accepted, with at most 64 edits applied and every
// other byte preserved. A target that is not empty replaces the request target.
func AppendEditedHeader(dst, block []byte, target string, edits ...FieldEdit) []byte {
	_, fields := cutLine(block)
	startLine := block[:len(block)-len(fields)]
	if target != "" {
		dst = append(append(dst, startLine[:bytes.IndexByte(startLine, ' ')+1]...), target...)
		startLine = startLine[bytes.LastIndexByte(startLine, ' '):]
	}
	dst = append(dst, startLine...)

	var appliedMask uint64
	for field := range iterateFields(fields) {
		fields = fields[len(field):]
		name, value, _ := bytes.Cut(field, []byte(":"))
		name = trimWhitespace(name)
		index := slices.IndexFunc(edits, func(edit FieldEdit) bool {
			return len(name) == len(edit.Name) && strings.EqualFold(string(name), edit.Name)
		})
		switch {
		case index < 0:
			dst = append(dst, field...)
		case edits[index].Value != "" && appliedMask&(1<<index) == 0:
			appliedMask |= 1 << index
			value = bytes.TrimLeft(value, " \t")
			dst = append(append(dst, field[:len(field)-len(value)]...), edits[index].Value...)
			dst = append(dst, value[len(bytes.TrimRight(value, "\r\n")):]...)
		}
	}
	for index, edit := range edits {
		if edit.Value != "" && appliedMask&(1<<index) == 0 {
			dst = append(dst, edit.Name+": "+edit.Value+"\r\n"...)
		}
	}
	return append(dst, fields...)
}
