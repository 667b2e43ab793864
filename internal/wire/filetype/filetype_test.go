package filetype

import "testing"

func TestGetPlaceholderPreservesSystemFileType(t *testing.T) {
	if len(systemFileSamples) != len(systemFiles) {
		t.Fatalf("%d samples for %d files", len(systemFileSamples), len(systemFiles))
	}
	for i, sample := range systemFileSamples {
		if actual := DetectSystemFile([]byte(GetPlaceholder([]byte(sample + "\nmore")))); actual != systemFiles[i].name {
			t.Errorf("the placeholder for %s is detected as %q", systemFiles[i].name, actual)
		}
	}
}
