package sanitize

import (
	"iter"
	"regexp"
	"strings"
)

// Span is the byte range of a secret in a text.
type Span struct{ Start, End int }

// FindParameters yields the name and the value range of each parameter in target that is not known to be non-secret.
// Parameters are those of the query and the fragment, and those that follow ";" or "&" in a path segment.
func FindParameters(target string) iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		inPath := true
		for start := 0; ; {
			index := indexParameterDelimiter(target[start:])
			if index < 0 {
				return
			}
			start += index + 1
			inPath = inPath && target[start-1] != '?' && target[start-1] != '#'
			delimiters := "#&;"
			if inPath {
				delimiters = "?#&;/"
			}
			pair := target[start:]
			if end := strings.IndexAny(pair, delimiters); end >= 0 {
				pair = pair[:end]
			}
			name, value, hasName := strings.Cut(pair, "=")
			if !hasName || strings.Trim(value, "=") == "" {
				// A parameter without a value can itself be a key, possibly with base64 padding.
				if name, value = "", pair; !IsPathToken(strings.TrimRight(pair, "=")) || nonSecretParameters[strings.TrimRight(pair, "=")] {
					value = ""
				}
			}
			start += len(pair)
			if value != "" && !IsHarnessID(value) && !nonSecretParameters[strings.ToLower(name)] && !yield(name, Span{start - len(value), start}) {
				return
			}
		}
	}
}

// indexParameterDelimiter is on the path of every request, and several times faster than strings.IndexAny.
func indexParameterDelimiter(text string) int {
	for i := range len(text) {
		if c := text[i]; c == '?' || c == '#' || c == '&' || c == ';' {
			return i
		}
	}
	return -1
}

// IsPathToken reports whether a path segment could be a random token. A harness ID is not one.
func IsPathToken(segment string) bool {
	return (len(segment) >= 16 || len(segment) >= 8 && strings.ContainsAny(segment, "0123456789")) && !strings.HasPrefix(segment, "chrn_")
}

var harnessIDPattern = regexp.MustCompile(`^chrn_[\w-]+$`)

// IsHarnessID reports whether value is a harness ID, which is no secret under any name.
func IsHarnessID(value string) bool { return harnessIDPattern.MatchString(value) }

// TrimParameters returns the part of a path segment before its parameters.
func TrimParameters(segment string) string {
	if index := indexParameterDelimiter(segment); index >= 0 {
		return segment[:index]
	}
	return segment
}

const ellipsis = "…"

// RedactParameters replaces each value that FindParameters finds in target with an ellipsis.
func RedactParameters(target string) string {
	var out []byte
	end := 0
	for _, span := range FindParameters(target) {
		out, end = append(append(out, target[end:span.Start]...), ellipsis...), span.End
	}
	if out == nil {
		return target
	}
	return string(out) + target[end:]
}

// RedactPathTokens replaces each parameter value in path, and each segment that could be a random token, with an
// ellipsis.
func RedactPathTokens(path string) string {
	segments := strings.Split(RedactParameters(path), "/")
	for i, segment := range segments {
		if token := TrimParameters(segment); IsPathToken(token) {
			segments[i] = ellipsis + segment[len(token):]
		}
	}
	return strings.Join(segments, "/")
}

// RedactURL returns the absolute URL link without its user, password, query and fragment, and with RedactPathTokens
// applied to its path.
func RedactURL(link string) string {
	if end := strings.IndexAny(link, "?#"); end >= 0 {
		link = link[:end]
	}
	scheme, rest, _ := strings.Cut(link, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority[strings.LastIndexByte(authority, '@')+1:] + RedactPathTokens(rest[len(authority):])
}
