package active

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/filetype"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

type fileLocation struct{ container, id string }

// A pathEncoding is one representation of the parent directory and the path separator.
type pathEncoding struct{ parent, separator string }

var (
	raw              = pathEncoding{"..", "/"}
	encodedSlash     = pathEncoding{"..", "%2f"}
	encodedDots      = pathEncoding{"%2e%2e", "/"}
	encoded          = pathEncoding{"%2e%2e", "%2f"}
	halfEncoded      = pathEncoding{".%2e", "%2f"}
	doubleEncoded    = pathEncoding{"%252e%252e", "%252f"}
	backslash        = pathEncoding{"..", `\`}
	encodedBackslash = pathEncoding{"..", "%5c"}
	// nested becomes "../" after a filter that removes "../" once.
	nested = pathEncoding{"....%2f", "%2f"}
)

// The values of attempt.depth. Parent segments above the file system root have no effect, so depthMax reaches the
// root from any likely directory.
const (
	depthAbsolute = 0
	depthSibling  = 1
	// An intermediary such as nginx rejects or reroutes a path above the URL root. These are the greatest depths
	// that stay below it: from the container id, from the file id within /v1, and from the file id.
	depthFromContainer = 2
	depthWithinAPI     = 3
	depthURLRoot       = 4
	depthMax           = 20
)

// The target files exist on nearly every system, are world-readable, and contain no secrets.
var (
	passwd   = fileLocation{"etc", "passwd"}
	hostname = fileLocation{"etc", "hostname"}
	winINI   = fileLocation{"windows", "win.ini"}
)

// An attempt is one path traversal request.
type attempt struct {
	pathEncoding
	depth  int
	target fileLocation
	// isInContainerID puts the traversal in the container id instead of the file id.
	isInContainerID bool
}

// attempts is short enough to leave requests under maxRequestsPerJob for the sibling attempts, the controls and
// retries.
var attempts = slices.Concat(
	expandEncodings(attempt{depth: depthMax, target: passwd}, encodedSlash, raw, encoded, encodedDots, halfEncoded, doubleEncoded, encodedBackslash, backslash, nested),
	expandEncodings(attempt{depth: depthURLRoot, target: passwd}, encodedSlash, raw, encoded),
	expandEncodings(attempt{depth: depthWithinAPI, target: passwd}, encodedSlash),
	expandEncodings(attempt{depth: depthAbsolute, target: passwd}, encoded, raw, doubleEncoded),
	expandEncodings(attempt{depth: depthMax, target: passwd, isInContainerID: true}, encodedSlash, raw, doubleEncoded, encodedBackslash),
	expandEncodings(attempt{depth: depthFromContainer, target: passwd, isInContainerID: true}, encodedSlash),
	expandEncodings(attempt{depth: depthMax, target: hostname}, encodedSlash, raw),
	expandEncodings(attempt{depth: depthURLRoot, target: hostname}, encodedSlash),
	expandEncodings(attempt{depth: depthMax, target: winINI}, encodedBackslash, encodedSlash),
	expandEncodings(attempt{depth: depthAbsolute, target: winINI}, encodedBackslash),
)

func expandEncodings(a attempt, encodings ...pathEncoding) (expanded []attempt) {
	for _, a.pathEncoding = range encodings {
		expanded = append(expanded, a)
	}
	return expanded
}

// buildPath returns the request path for container. extraSegments are inserted after the parent segments.
func (a attempt) buildPath(container string, extraSegments ...string) string {
	segments := slices.Repeat([]string{a.parent}, a.depth)
	if a.depth == depthAbsolute {
		segments = []string{""}
	}
	directory := strings.Join(slices.Concat(segments, extraSegments, []string{a.target.container}), a.separator)
	if a.isInContainerID {
		return formatPath(uhp.Download, directory, a.target.id)
	}
	return formatPath(uhp.Download, container, directory+a.separator+a.target.id)
}

// startTraversal probes a container the first time that it is observed. p.mu must be held.
func (p *Prober) startTraversal(caller Caller, f fileLocation) {
	if !isSafeID(f.container) {
		return
	}
	sibling, _ := p.lastFiles.Get(newCallerKey(caller, ""))
	started := p.startJobOnce(p.traversalPool, caller, newServerKey(caller, "container "+f.container), func(j *probeJob) error {
		return j.probeTraversal(f, sibling)
	})
	if started && isSafeID(f.id) {
		p.lastFiles.Add(newCallerKey(caller, ""), f)
	}
}

// probeTraversal sends the attempts for ownFile's container, and stops at the first that appears to succeed.
func (j *probeJob) probeTraversal(ownFile, sibling fileLocation) error {
	container := ownFile.container
	r := probeRequest{
		probe: probeid.TraversalControl, path: formatPath(uhp.Download, container, generateRandomID("file_")),
		header: j.caller.CloneHeader(), limit: maxFileBytes,
	}
	control, err := j.sendGet(r)
	if err != nil {
		return err
	}
	// Every attempt would also get 401, and pass for the wrong reason.
	if control.Status == http.StatusUnauthorized {
		return errCredentialRejected
	}
	if control.Status == http.StatusInternalServerError && isSafeID(ownFile.id) {
		// A server that opens any path may return 500 for a missing file although it is healthy.
		ownerResponse, err := j.sendGet(probeRequest{probe: probeid.OwnerRead, path: formatPath(uhp.Download, container, ownFile.id), header: r.header, limit: maxFileBytes})
		if err != nil {
			return err
		}
		j.returns500ForMissing = ownerResponse.IsSuccess()
	}
	allAttempts := attempts
	if sibling.container != "" && sibling.container != container {
		// Only the file id is used: in the container id, an intermediary would resolve the path to the sibling's
		// own route.
		allAttempts = slices.Concat(allAttempts, expandEncodings(attempt{depth: depthSibling, target: sibling}, encodedSlash, raw, doubleEncoded, encodedBackslash))
	}
	// fallbacks holds the signatures of the responses, with varying bodies, that the server returns for
	// nonexistent paths.
	fallbacks := map[responseSignature]bool{}
	for i, a := range allAttempts {
		r.probe, r.path = probeid.Traversal, a.buildPath(container)
		if a.depth == depthSibling {
			r.probe = probeid.TraversalSibling
		}
		response, err := j.sendGet(r)
		if err != nil {
			return err
		}
		// A missing-directory control is sent only if enough requests remain for the other attempts.
		if !isPossibleFile(response, control) || fallbacks[getSignature(response)] || j.remainingRequests < len(allAttempts)-i {
			continue
		}
		r.probe, r.path = probeid.TraversalMissingDirectory, a.buildPath(container, probeid.MissingDirectory)
		directoryControl, err := j.sendGet(r)
		if err != nil || (directoryControl.Status/100 == 4 || j.isMissingFileError(directoryControl)) && !control.IsSuccess() {
			return err
		}
		if control.IsSuccess() && !bytes.Equal(directoryControl.Body, control.Body) {
			fallbacks[getSignature(directoryControl)] = true
		}
	}
	return nil
}

func isPossibleFile(response, control *client.HTTPResponse) bool {
	return response.IsSuccess() && len(response.Body) > 0 && !bytes.Equal(response.Body, control.Body) && !filetype.MayBeFallback(response.Header, response.Body)
}

type responseSignature struct {
	status         int
	mediaType      string
	hasDisposition bool
}

func getSignature(r *client.HTTPResponse) responseSignature {
	return responseSignature{r.Status, r.GetMediaType(), r.Header.Get("Content-Disposition") != ""}
}
