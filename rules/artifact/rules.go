// Package artifact implements the artifact-* rules: uploads, listings, downloads and path traversal.
package artifact

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		artifactNosniff, artifactDisposition, artifactActiveContent, artifactTraversal, artifactRaw, artifactShape,
		artifactListed, artifactUploadLimit, artifactPreview, artifactArchive,
	},
	Collectors: append(facts.NewChangeCollectors("files", uhp.DeleteSession),
		engine.OnResponseObject(recordCitedFiles, uhp.CreateTask),
		engine.OnSuccess(recordListedFiles, uhp.ListFiles),
		engine.OnEnd(recordJSONDownload, uhp.Download),
		engine.OnResponseHeader(recordArchiveNotFound, uhp.Archive),
	),
	FactTypes: []factstore.Type{
		factstore.NewType[*fileListObservation]("filesSeen"),
		factstore.NewType[*jsonDownload]("jsonDownload"),
		factstore.NewType[*archiveNotFound]("archiveMissing"),
		factstore.NewType[*traversalResponse]("traversalAnswer"),
	},
}
