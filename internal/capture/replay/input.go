package replay

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// minProgressBarSize is the minimum file size for which a progress bar is shown.
const minProgressBarSize = 32 << 20

// input reads a file until ctx ends, and updates a progress bar.
type input struct {
	file *os.File
	// archive is set if file is a zip archive. The text is then that of its HAR file.
	archive *archive
	ctx     context.Context
	bar     *progressbar.ProgressBar
}

func (in *input) Read(p []byte) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	var source io.Reader = in.file
	if in.archive != nil {
		source = in.archive.text
	}
	n, err := source.Read(p)
	if in.bar != nil {
		_ = in.bar.Add(n) // fails if the file is still growing
	}
	return n, err
}

// newTextReader returns a reader of the rest of the file as UTF-8 without a byte order mark.
func (in *input) newTextReader() *bufio.Reader {
	const size = 256 << 10
	decoded := transform.NewReader(bufio.NewReaderSize(in, size), unicode.BOMOverride(transform.Nop))
	return bufio.NewReaderSize(decoded, size)
}

func (in *input) rewindFile() (*bufio.Reader, error) {
	var err error
	if in.archive != nil {
		in.archive.text, err = in.archive.har.Open()
	} else {
		_, err = in.file.Seek(0, io.SeekStart)
	}
	return in.newTextReader(), err
}

// findLineNumber returns the number of the line that contains offset in the decoded text.
func (in *input) findLineNumber(offset int64) (int, bool) {
	text, err := in.rewindFile()
	if err != nil {
		return 0, false
	}
	var newlineCount lineCounter
	_, err = io.CopyN(&newlineCount, text, offset)
	return int(newlineCount) + 1, err == nil
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

func (in *input) showProgress(w io.Writer, name string, passCount int64) {
	file, ok := w.(*os.File)
	if !ok || in.archive != nil || !term.IsTerminal(int(file.Fd())) {
		return
	}
	if info, err := in.file.Stat(); err == nil && info.Size() >= minProgressBarSize {
		in.bar = progressbar.NewOptions64(passCount*info.Size(),
			progressbar.OptionSetWriter(w),
			progressbar.OptionSetDescription(name),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
}

func (in *input) hideProgress() {
	if in.bar != nil {
		_ = in.bar.Finish()
		in.bar = nil
	}
}
