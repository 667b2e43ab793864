// Package version identifies this build.
package version

import "runtime/debug"

// release is the version of the source, as in the changelog.
const release = "0.1.0"

// Get returns the release, and the commit if the build recorded one.
func Get() string {
	const revisionLength = 12
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" && len(setting.Value) >= revisionLength {
				return release + "+" + setting.Value[:revisionLength]
			}
		}
	}
	return release
}
