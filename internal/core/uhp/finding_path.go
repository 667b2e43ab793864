package uhp

import "github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"

// FollowFindingPath is Value.FollowPath for the path of a finding. In an event, that path can be relative to the
// Response object instead of to the event.
func FollowFindingPath(root jsondoc.Value, path string) []jsondoc.Value {
	values := root.FollowPath(path)
	if nested := root.Get("response").FollowPath(path); len(nested) > len(values) {
		return append([]jsondoc.Value{root}, nested...)
	}
	return values
}
