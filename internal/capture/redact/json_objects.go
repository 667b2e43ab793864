package redact

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"net/url"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// maxItems limits the output items of one stream that are tracked concurrently.
const maxItems = 256

// objectMetadata holds the members of an object that determine how its other members are redacted.
type objectMetadata struct {
	id, kind, reference string
	// Derived from the member "type": it exists, it contains "arguments", it ends in ".done".
	hasType, isArguments, isDone bool
}

// deferredString is the byte range of a string whose enclosing object is still open.
type deferredString struct {
	role     role
	depth    int
	from, to int64
	// partial is set if the string was resolved before it was complete.
	partial bool
	masker  *masker
	// name is the member name of a roleMapValue.
	name string
}

// itemState is the state that persists between the deltas of one output item.
type itemState struct {
	matcher matcher
	masker  masker
}

// recordWord applies the member name or metadata value in d.word to the innermost frame.
func (d *jsonScanner) recordWord() {
	top := &d.stack[len(d.stack)-1]
	switch {
	case d.isKey:
		if top.expectsKey, top.role = false, d.getMemberRole(top); top.role == roleMapValue {
			d.memberName = string(d.word)
		}
	case d.role == roleID:
		top.id = string(d.word)
	case d.role == roleKind:
		top.kind = string(d.word)
	case d.role == roleType:
		top.hasType = true
		top.isArguments, top.isDone = bytes.Contains(d.word, []byte("arguments")), bytes.HasSuffix(d.word, []byte(".done"))
	case string(d.word) == d.lastDelta.reference:
		top.reference = d.lastDelta.reference // avoids an allocation per delta
	default:
		top.reference = string(d.word)
	}
}

func (d *jsonScanner) getMemberRole(top *frame) role {
	outermost := len(d.stack) == 1
	switch r := lookUpRole(d.word); {
	case top.parentRole == roleCredential && r != roleType, top.parentRole == roleMapValue:
		if r == roleCredential {
			return r
		}
		return roleMapValue
	case top.parentRole == roleEnvironment && r != roleCredential && !r.isStructural() && r != roleUnmasked:
		return roleMapValue
	case top.parentRole == roleAmbiguous && r == roleContent:
		return roleAmbiguous
	case top.parentRole == roleServers && r == roleURL:
		return roleServerURL
	case top.parentRole == roleServers && string(d.word) == "args":
		return roleCommandArgument
	case top.parentRole == roleServers && string(d.word) == "environment":
		return roleMapValue
	case top.parentRole == roleServers && r == roleContent:
		return roleServers // the servers can also be an object, keyed by name
	case r == roleID && outermost && d.shareTarget != "":
		return roleShareID
	case r == roleErrorDetail && (outermost || top.parentRole == roleError):
		return roleError
	case r == roleErrorDetail:
		return roleContent
	case r == roleContent && top.parentRole == roleMetadata && d.body.redactor.maskContent:
		return roleMetadataValue
	default:
		return r
	}
}

// popFrames closes objects and arrays until depth frames remain.
func (d *jsonScanner) popFrames(depth int) {
	for len(d.stack) > depth {
		top := &d.stack[len(d.stack)-1]
		first := len(d.deferred)
		for first > 0 && d.deferred[first-1].depth >= len(d.stack) {
			first--
		}
		for i := first; i < len(d.deferred); i++ {
			d.resolveString(&d.deferred[i], top.objectMetadata)
		}
		d.deferred = d.deferred[:first]
		if top.id != "" && top.kind != "" {
			d.body.redactor.questionKinds.Add(top.id, top.kind)
		}
		if top.id != "" && top.parentRole == roleOptions {
			d.body.redactor.optionIDs.Add(top.id, struct{}{})
		}
		if top.isDone && d.items[top.reference] != nil {
			d.items[top.reference].matcher.finishText(d.body)
			delete(d.items, top.reference)
		}
		d.stack = d.stack[:len(d.stack)-1]
	}
}

func (d *jsonScanner) getPendingOffset() int64 {
	from := d.matcher.getPendingOffset(d.body)
	if i := slices.IndexFunc(d.deferred, func(w deferredString) bool { return w.from < w.to }); i >= 0 {
		from = min(from, d.deferred[i].from)
	}
	for _, it := range d.items {
		from = min(from, it.matcher.getPendingOffset(d.body))
	}
	return from
}

func (d *jsonScanner) forceResolve(endOffset int64) {
	for i := range d.deferred {
		w := &d.deferred[i]
		metadata := d.stack[w.depth-1].objectMetadata
		// A later delta of a known item can complete a secret in the earlier ones, even if its event is
		// incomplete.
		if w.from < endOffset || w.role == roleDelta && d.items[metadata.reference] != nil {
			w.partial = w.partial || d.state == inString && d.role.isDeferred() && i == len(d.deferred)-1
			if w.role == roleDelta {
				metadata.reference = cmp.Or(metadata.reference, d.lastDelta.reference)
				metadata.isArguments = metadata.isArguments || !metadata.hasType && d.lastDelta.isArguments
			}
			d.resolveString(w, metadata)
		}
	}
	d.matcher.forceResolve(d.body, endOffset)
	for _, it := range d.items {
		it.matcher.forceResolve(d.body, endOffset)
	}
}

// resolveString redacts the bytes of w that have arrived.
func (d *jsonScanner) resolveString(w *deferredString, object objectMetadata) {
	if w.from == w.to {
		return
	}
	b, offset := d.body, w.from
	text := b.getOriginal(w.from, w.to)
	w.from = w.to
	if w.role == roleDelta {
		it := d.getItemState(object)
		if b.redactor.maskContent {
			b.maskBytes(text, offset, it.masker.maskByte)
		}
		it.matcher.addChunk(b, text, offset)
		return
	}

	value, err := jsontext.AppendUnquote(nil, slices.Concat([]byte{'"'}, text, []byte{'"'}))
	// The mask hides a secret whose encoding is unknown. The matcher then overwrites a known one with its
	// pseudonym.
	isMasked := err != nil || w.partial || d.collectSecrets(w, string(value), object)
	if isMasked {
		if w.masker == nil {
			w.masker = new(newMasker(roleContent))
		}
		b.maskBytes(text, offset, w.masker.maskByte)
	}
	valueMatcher := matcher{minLength: minAnswerLength, matchesFormats: !isMasked}
	if roleURL <= w.role && w.role <= roleDownloadURL {
		withPath := w.role != roleURL || d.shareTarget != ""
		valueMatcher.formats.findMore = func(link string) []sanitize.Span { return b.redactor.findURLSecrets(link, withPath) }
	}
	valueMatcher.addChunk(b, text, offset)
	valueMatcher.finishText(b)
}

func (d *jsonScanner) getItemState(delta objectMetadata) *itemState {
	d.lastDelta = delta
	it := d.items[delta.reference]
	if it == nil {
		if d.items == nil || len(d.items) == maxItems {
			for _, old := range d.items {
				old.matcher.finishText(d.body)
			}
			d.items = map[string]*itemState{}
		}
		it = &itemState{matcher: matcher{minLength: minAnswerLength, matchesFormats: !d.body.redactor.maskContent}, masker: newMasker(roleContent)}
		if delta.isArguments {
			it.masker = newMasker(roleArguments)
		}
		d.items[delta.reference] = it
	}
	return it
}

// collectSecrets registers the secrets in value, and reports whether value must be masked.
func (d *jsonScanner) collectSecrets(w *deferredString, value string, object objectMetadata) bool {
	s := d.body.redactor
	switch w.role {
	case roleAnswer:
		// An answer to a question that was not observed can be a secret.
		switch kind, _ := s.questionKinds.Get(object.reference); kind {
		case "choice", "confirm":
			return false
		case "free_text":
			return s.maskContent
		case "":
			if s.optionIDs.Contains(value) {
				return false // with a pseudonym, later answers would match no offered option
			}
		}
		s.secrets.addAnswer(value)
		return true
	case roleCredential:
		return s.collectCredential(value)
	case roleMapValue:
		if sanitize.IsPlaceholder(value) {
			return false
		}
		s.addEmbeddedSecrets(value)
		if token := value[getSchemeLength(value):]; uhp.MayBeSecret(w.name, token) {
			s.addSecrets(w.name, uhp.ExpandCredential(value))
		}
		return true
	case roleAmbiguous:
		if sanitize.IsPlainValue(value) || s.publicIDs.contains(value) {
			return s.maskContent && !sanitize.IsHarnessID(value)
		}
		return s.collectCredential(value)
	case roleCommandArgument:
		isCredential := d.followsCredentialFlag
		d.followsCredentialFlag = strings.HasPrefix(value, "-") && (sanitize.IsSecretName([]byte(value)) || slices.Contains([]string{"--key", "--header", "-H"}, value))
		s.addEmbeddedSecrets(value)
		return isCredential && s.collectCredential(value) || s.maskContent
	case roleMetadataValue:
		return !sanitize.IsHarnessID(value)
	case roleShareID:
		d.collectShareSecrets(value)
		return false
	}
	s.findURLSecrets(value, w.role == roleServerURL) // registers them even if value is masked
	if link, err := url.Parse(value); err == nil && d.shareTarget != "" {
		d.collectShareSecrets(link.RequestURI() + "#" + link.Fragment)
	}
	return s.maskContent && w.role != roleDownloadURL && d.shareTarget == ""
}

// collectCredential registers the value of a credential member, and reports whether it must be masked.
func (s *Redactor) collectCredential(value string) bool {
	// With a pseudonym, the replay would report a placeholder as a leaked credential.
	if sanitize.IsPlaceholder(value) {
		return false
	}
	s.addEmbeddedSecrets(value)
	token := value[getSchemeLength(value):]
	// A short word, as in "auth": "bearer", would match ordinary text.
	if len(value) < minUniqueLength && (len(value) < 8 || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_ ") == "") {
		return true
	}
	secrets := []string{token}
	if token != value {
		secrets = uhp.ExpandCredential(value)
	}
	s.secrets.addCredentials(secrets, minCredentialLength)
	return len(token) > maxSecretLength || len(token) < minCredentialLength
}

// collectShareSecrets registers each long segment of a share id or link as a secret, unless the request target
// contains it.
func (d *jsonScanner) collectShareSecrets(text string) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/?&=#", r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.Contains(d.shareTarget, part) })
	d.body.redactor.secrets.addCredentials(parts, minUniqueLength)
}
