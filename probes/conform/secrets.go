package conform

import (
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// maxTextLength is the length in bytes at which a text in the report is truncated.
const maxTextLength = 1000

// secretSet holds the credentials and share links of a run, which a server may echo in any response.
type secretSet struct {
	mu     sync.Mutex
	values []string
}

func (s *secretSet) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values = append(s.values, values...)
}

// cleanText redacts, truncates and escapes text from the server.
func (s *secretSet) cleanText(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sanitize.CleanText(text, maxTextLength, s.values)
}

func (s *secretSet) cleanTexts(texts ...*string) {
	for _, text := range texts {
		*text = s.cleanText(*text)
	}
}
