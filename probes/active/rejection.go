package active

import (
	"crypto/rand"
	"encoding/hex"
	"maps"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

const unsupportedVersion = "1999-01-01"

// probeServerRejections sends invalid requests that normal traffic does not contain, and that the server must
// reject.
func (j *probeJob) probeServerRejections() error {
	callerHeader, unsupportedHeader := j.caller.CloneHeader(), j.caller.CloneHeader()
	unsupportedHeader.Set(uhp.VersionHeader, unsupportedVersion)
	requests := []probeRequest{
		{probe: probeid.UnsupportedVersion, path: harnessesPath, header: unsupportedHeader},
		{probe: probeid.UnknownID, path: formatPath(uhp.GetHarness, generateRandomID("chrn_")), header: callerHeader},
		{probe: probeid.UnknownID, path: formatPath(uhp.GetTask, generateRandomID("resp_")), header: callerHeader},
	}
	if j.caller.ID != 0 {
		for _, withToken := range probeid.DiscoveryCredentialSequence {
			r := probeRequest{probe: probeid.Discovery, path: discoveryPath, header: j.buildHeader("")}
			if withToken {
				r.header = callerHeader
			}
			requests = append(requests, r)
		}
	}
	if _, err := j.probeAuthentication(probeRequest{path: harnessesPath}); err != nil {
		return err
	}
	for _, r := range requests {
		if _, err := j.sendGet(r); err != nil {
			return err
		}
	}
	return nil
}

// startObjectProbes probes access control on the caller's first object for each op, because servers enforce it per
// route. p.mu must be held.
func (p *Prober) startObjectProbes(caller Caller, op uhp.Op, ids ...string) {
	key := newCallerKey(caller, pathTemplates[op])
	if p.startedJobs.Contains(key) || caller.ID == 0 || slices.ContainsFunc(ids, func(id string) bool { return !isSafeID(id) }) {
		return
	}
	r := probeRequest{path: formatPath(op, ids...)}
	if op == uhp.Download {
		r.limit = maxFileBytes
	}
	p.startJobOnce(p.rejectionPool, caller, key, func(j *probeJob) error {
		secondAccepted, err := j.probeAuthentication(r)
		if !secondAccepted {
			return err
		}
		// A 404 for the second principal is meaningful only if the owner can still read the object.
		ownerResponse, err := j.sendGet(r.withProbe(probeid.OwnerRead, caller.CloneHeader()))
		if err != nil || !ownerResponse.IsSuccess() && !j.opts.DryRun {
			return err
		}
		_, err = j.sendGet(r.withProbe(probeid.CrossPrincipal, j.buildHeader(j.opts.SecondToken)))
		return err
	})
}

// probeAuthentication sends r without a token and with an invalid token. It reports whether a cross-principal
// probe can follow: the server accepts SecondToken, and does not accept the invalid token.
func (j *probeJob) probeAuthentication(r probeRequest) (secondAccepted bool, err error) {
	if j.caller.ID == 0 {
		return false, nil
	}
	if _, err := j.sendGet(r.withProbe(probeid.NoToken, j.buildHeader(""))); err != nil {
		return false, err
	}
	invalidTokenResponse, err := j.sendGet(r.withProbe(probeid.InvalidToken, j.buildHeader(generateRandomID("uhp-probe-made-up-"))))
	if err != nil || invalidTokenResponse.IsSuccess() || !j.hasSecondPrincipal() {
		return false, err
	}
	secondTokenResponse, err := j.sendGet(probeRequest{probe: probeid.SecondToken, path: harnessesPath, header: j.buildHeader(j.opts.SecondToken)})
	if err != nil {
		return false, err
	}
	if isAuthFailure(secondTokenResponse) {
		j.warnOnce("%s rejects the second token, so no object is read with it", j.getOrigin())
	}
	return secondTokenResponse.IsSuccess() || j.opts.DryRun, nil
}

func (j *probeJob) hasSecondPrincipal() bool {
	token := j.opts.SecondToken
	return token != "" && j.getOrigin() == j.opts.SecondOrigin && !slices.Contains(uhp.ExtractCredentials(j.caller.CloneHeader(), ""), token)
}

func (r probeRequest) withProbe(probe string, header http.Header) probeRequest {
	r.probe, r.header = probe, header
	return r
}

// buildHeader returns the caller's header without its credentials. If token is not empty, it is set as the bearer
// token.
func (j *probeJob) buildHeader(token string) http.Header {
	h := j.caller.CloneHeader()
	maps.DeleteFunc(h, func(name string, _ []string) bool { return sanitize.IsSecretParameterName(name) })
	if token != "" {
		h.Set("Authorization", "Bearer "+token)
	}
	return h
}

func generateRandomID(prefix string) string {
	var random [16]byte
	rand.Read(random[:])
	return prefix + hex.EncodeToString(random[:])
}
