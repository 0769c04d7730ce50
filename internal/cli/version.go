package cli

import (
	"runtime"
	"runtime/debug"

	"hongbao/internal/packet"
)

type versionCommand struct{}

func (versionCommand) Run(out console) error {
	return out.printf("hongbao %s (%s, %s/%s, split algorithm %d)\n",
		version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, packet.CurrentAlgorithm)
}

// release is set by the linker: see .goreleaser.yaml.
var release string

// version is the release, or else the tag or commit that Go stamped on the build.
func version() string {
	if release != "" {
		return release
	}
	if build, known := debug.ReadBuildInfo(); known && build.Main.Version != "(devel)" && build.Main.Version != "" {
		return build.Main.Version
	}
	return "development build"
}
