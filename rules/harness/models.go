package harness

import (
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var harnessModelsShape = &engine.Rule{
	ID: "harness-models-shape", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §3",
	Title: "Model lists are valid, and state whether each model is available",
	Explanation: "A client disables a model based on `available`, and the string \"false\" is truthy in most languages. Extra fields are " +
		"allowed.",
	Fix:    "Give each model an `id` and a boolean `available`, and each backend a `default` and its `models`.",
	Causes: sharedcheck.DescribeSchemaCauses(nil, "missing-field", "wrong-type", "not-json"),
	Hooks:  sharedcheck.ValidateSuccessSchema("The model list", uhp.ListModels, uhp.ListHarnessModels),
}

// availableModels is the models that the latest list for one caller and harness marked as available.
type availableModels struct {
	listedAt time.Time
	models   []factstore.Key
}

// modelLists has the latest list of each caller and harness.
var modelLists = &engine.Cache[*availableModels]{Size: 1 << 12}

func recordAvailableModels(c *engine.Check, x *engine.Exchange, list jsondoc.Value) {
	const maxModels = 512
	listed := &availableModels{listedAt: x.Now}
	for model := range list.Get("models").All() {
		if model.Get("available").IsTrue() && len(listed.models) < maxModels {
			listed.models = append(listed.models, factstore.NewKey(model.Get("id").GetText()))
		}
	}
	c.GetCache(modelLists).Add(x.NewCallerKey("available-models", x.GetPathID()), listed)
}

// harnessSelection is the harness in the metadata of a task request.
type harnessSelection struct {
	harness string
	// isModelListed is set if the requested model was recently listed as available on that harness.
	isModelListed bool
}

func recordHarnessSelection(c *engine.Check, x *engine.Exchange) {
	const maxListAge = time.Minute
	harness := engine.GetID(x.RequestBody.JSON.Get("metadata").Get("harness_id"))
	if harness == "" {
		return
	}
	selection := &harnessSelection{harness: harness}
	if model := x.RequestBody.JSON.Get("model"); model.IsSet() && !x.IsRetry {
		listed, _ := c.GetCache(modelLists).Get(x.NewCallerKey("available-models", harness))
		selection.isModelListed = listed != nil && x.Now.Sub(listed.listedAt) <= maxListAge && slices.Contains(listed.models, factstore.NewKey(model.GetText()))
	}
	x.SetState(selection)
}

func isModelListed(x *engine.Exchange) bool {
	selection := x.GetState[harnessSelection]()
	return selection != nil && selection.isModelListed
}

var harnessModelAvailable = &engine.Rule{
	ID: "harness-model-available", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §3.1",
	Title: "A model that was just listed as available is not rejected or replaced",
	Explanation: "Users select models from the list. Availability can change at any time, so the finding is a warning, and only within a " +
		"minute after the same caller read the model list of that harness.",
	Fix: "Compute `available` from the credentials and providers that a task would really use.",
	Causes: map[string]string{
		"refused":  "A model that was listed as available was rejected with `model_unavailable`.",
		"replaced": "A model that was listed as available was replaced by a fallback.",
	},
	Hooks: []engine.Hook{
		engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
			if isModelListed(x) && x.GetErrorCode() == "model_unavailable" {
				c.Warn("refused", "A model that had just been listed as available was refused.")
			}
		}, uhp.CreateTask),
		engine.OnResponseObject(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
			switch {
			case !isModelListed(x):
			case response.Get("metadata").Get("model_fallback").IsTrue():
				c.Warn("replaced", "A model that had just been listed as available was replaced by another.")
			case uhp.GetStatus(response) == uhp.Completed:
				c.Pass()
			}
		}, uhp.CreateTask),
	},
}
