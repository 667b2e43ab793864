package harness

import (
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

const skillManifest = "SKILL.md"

var harnessSkillInvalid = &engine.Rule{
	ID: "harness-skill-invalid", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §4.2", Capability: "harness_management",
	Title: "A skill without SKILL.md, or with a path outside its directory, is rejected",
	Explanation: "A skill without `SKILL.md` fails later, during a task, and a path outside the directory can overwrite any file. An " +
		"entry that only passes a `blob` back, or only enables or disables a skill, has no files to check. An entry with only a " +
		"name in a new harness is a warning.",
	Fix: "Validate each bundle when the harness is written: require `SKILL.md`, and refuse absolute paths and `..`.",
	Causes: map[string]string{
		"escaping-path": "A skill with an absolute file path, or a path outside its directory, was accepted.",
		"no-files":      "A new harness with a skill that has only a name was accepted.",
		"no-manifest":   "A skill without `SKILL.md` was accepted.",
	},
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		for skill := range x.RequestBody.JSON.Get("skills").All() {
			diagnostic := validateSkill(skill)
			switch status := x.GetStatus(); {
			case diagnostic.Cause == "" || diagnostic.LowConfidence && x.Route.Op == uhp.UpdateHarness:
			case x.IsErrorInSuccess():
				c.MarkUnverified("an error envelope had a 2xx status")
			case x.IsSuccess():
				diagnostic.Path = skill.GetPath()
				c.Report(diagnostic)
				return
			case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
				c.Pass()
			}
		}
	}, uhp.CreateHarness, uhp.UpdateHarness)},
}

// validateSkill returns the finding for a server that accepts skill. Its Cause is empty if skill is valid.
func validateSkill(skill jsondoc.Value) engine.Diagnostic {
	files, hasManifest := skill.Get("files"), skill.Get("content").IsSet() || skill.Get("blob").IsSet()
	for file := range files.All() {
		name := getSkillFilePath(file)
		if name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) {
			return engine.Diagnostic{Cause: "escaping-path", Summary: "A skill with a path that leaves its directory was accepted."}
		}
		hasManifest = hasManifest || strings.EqualFold(name, skillManifest)
	}
	switch {
	case files.Len() > 0 && !hasManifest && !skill.Get("enabled").IsFalse():
		return engine.Diagnostic{Cause: "no-manifest", Summary: "A skill whose files lack SKILL.md was accepted."}
	case skill.Len() == 1 && skill.Get("name").Exists():
		return engine.Diagnostic{Cause: "no-files", Summary: "A skill that has nothing but a name was accepted.", LowConfidence: true}
	}
	return engine.Diagnostic{}
}

func getSkillFilePath(file jsondoc.Value) string { return path.Clean(file.Get("path").GetText()) }

// skillDigest has hashes of a skill's directory that do not depend on the order of its files.
type skillDigest struct {
	Name factstore.Key `json:"Name"`
	Blob factstore.Key `json:"Blob,omitzero"`
	// FileCount is 0 if the files are not included. ContentHash is 0 if the content of any file is unavailable.
	FileCount   int           `json:"Files"`
	PathsHash   factstore.Key `json:"Paths"`
	ContentHash factstore.Key `json:"Content"`
}

// skillListing is the response of the files route of a skill.
type skillListing struct {
	factstore.Metadata
	Harness string      `json:"Harness"`
	Skill   skillDigest `json:"Skill"`
}

func digestSkills(skills jsondoc.Value) []skillDigest {
	const maxSkills = 32
	var digests []skillDigest
	for skill := range skills.All() {
		if len(digests) < maxSkills && validateSkill(skill).Cause != "escaping-path" {
			digests = append(digests, digestSkill(skill.Get("name").GetText(), skill))
		}
	}
	return digests
}

func digestSkill(name string, skill jsondoc.Value) skillDigest {
	b, isComplete := skillDigest{Name: factstore.NewKey(name)}, true
	if blob := skill.Get("blob").GetText(); blob != "" {
		b.Blob = factstore.NewKey(blob)
	}
	addFile := func(path string, file jsondoc.Value) {
		content, hasContent := decodeSkillFile(file)
		b.FileCount, b.PathsHash, b.ContentHash = b.FileCount+1, b.PathsHash+factstore.NewKey(path), b.ContentHash+factstore.NewKey(path, content)
		isComplete = isComplete && hasContent
	}
	for file := range skill.Get("files").All() {
		addFile(getSkillFilePath(file), file)
	}
	if b.FileCount == 0 && len(skill.Get("content").Bytes()) > 0 {
		addFile(skillManifest, skill)
	}
	if !isComplete {
		b.ContentHash = 0
	}
	return b
}

func decodeSkillFile(file jsondoc.Value) (content string, hasContent bool) {
	if encoded := file.Get("content_b64").GetText(); encoded != "" {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		return string(decoded), err == nil
	}
	return file.Get("content").GetText(), file.Get("content").GetKind() == jsondoc.String
}

func recordSkillListing(_ *engine.Check, x *engine.Exchange, listing jsondoc.Value) {
	if listing.Get("files").GetKind() == jsondoc.Array {
		f := &skillListing{Harness: x.GetPathID(), Skill: digestSkill(uhp.UnescapeID(x.Route.SubID), listing)}
		f.Keys, f.DedupKey = []factstore.Key{x.NewKey(stateKeyKind, f.Harness)}, f.Skill.Name
		x.StoreFact(f)
	}
}

var harnessSkillRoundtrip = &engine.Rule{
	ID: "harness-skill-roundtrip", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §4.2", Capability: "harness_management",
	Title: "A skill's files are preserved byte for byte, including through a read and an update",
	Explanation: "An unrelated update, such as a rename, must not silently delete the files of a skill. A write is compared with its own " +
		"response and with reads in the next ten seconds. Files may change order or encoding, and a harness may have a `blob` " +
		"instead of them.",
	Fix: "Store the whole directory as bytes, and on update resolve each `blob` to the files that it stands for.",
	Causes: map[string]string{
		"bytes-changed": "A skill's files were returned with different content than was written.",
		"files-lost":    "A skill was returned with fewer files than were written.",
		"skill-lost":    "A harness was returned with fewer skills than were written.",
	},
	Hooks: []engine.Hook{
		engine.OnFact(func(c *engine.Check, f *observation, history factstore.History) {
			write := f
			if f.Source.Op == uhp.GetHarness {
				write = findRecentWrite(history, f.Harness, f)
			}
			if write == nil || !facts.IsSuccess(f) || f.mayBeReplay(history) {
				return
			}
			// Report on the write, so that repeated reads produce one finding.
			c = c.ForFact(write)
			writtenSkillCount := 0
			for _, written := range write.Written.Skills {
				if written.FileCount > 0 || written.Blob != 0 {
					writtenSkillCount++
				}
			}
			if f.Returned.SkillCount >= 0 && f.Returned.SkillCount < writtenSkillCount {
				c.Fail("skill-lost", "The harness was written with %s and came back with %d.", english.Plural(writtenSkillCount, "skill", ""), f.Returned.SkillCount)
			}
			for _, returned := range f.Returned.Skills {
				// If a skill has a blob, its files array may be incomplete.
				if returned.FileCount > 0 && returned.Blob == 0 {
					compareSkill(c, resolveWrittenSkill(history, write, returned.Name), returned)
				}
			}
		}),
		engine.OnFact(func(c *engine.Check, f *skillListing, history factstore.History) {
			if write := findRecentWrite(history, f.Harness, f); write != nil {
				compareSkill(c.ForFact(write), resolveWrittenSkill(history, write, f.Skill.Name), f.Skill)
			}
		}),
	},
}

func (c configDigest) findSkill(name factstore.Key) skillDigest {
	if i := slices.IndexFunc(c.Skills, func(b skillDigest) bool { return b.Name == name }); i >= 0 {
		return c.Skills[i]
	}
	return skillDigest{}
}

// resolveWrittenSkill returns the digest of the files that write set for the skill name. If write has a blob,
// these are the files of the earlier write that returned that blob.
func resolveWrittenSkill(history factstore.History, write *observation, name factstore.Key) skillDigest {
	written := write.Written.findSkill(name)
	if written.Blob == 0 {
		return written
	}
	origin := findObservationBefore(history, write.Harness, write, func(s *observation) bool {
		return s.Written.findSkill(name).FileCount > 0 && s.Written.findSkill(name).Blob == 0 && s.Returned.findSkill(name).Blob == written.Blob
	})
	if origin == nil {
		return skillDigest{}
	}
	return origin.Written.findSkill(name)
}

func compareSkill(c *engine.Check, written, returned skillDigest) {
	switch {
	case written.FileCount == 0:
	case returned.FileCount < written.FileCount:
		c.Fail("files-lost", "A skill was written with %s and came back with %d.", english.Plural(written.FileCount, "file", ""), returned.FileCount)
	case c.SkipIfMasked():
	case returned.PathsHash != written.PathsHash || returned.ContentHash == 0 || written.ContentHash == 0:
		c.MarkUnverified("a skill was returned with different paths, or without its content")
	case returned.ContentHash != written.ContentHash:
		c.Fail("bytes-changed", "A skill's files came back with other bytes than were written.")
	default:
		c.Pass()
	}
}
