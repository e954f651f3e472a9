package main

import (
	"os"
	"strings"
)

// The padded stamps themselves are in build.go. As in the real installer, each bare marker is a
// string of its own.
var (
	imageMarker        = "\x00_RELEASE_IMAGE_LOCATION_\x00"
	versionMarker      = "\x00_RELEASE_VERSION_LOCATION_\x00"
	architectureMarker = "\x00_RELEASE_ARCHITECTURE_LOCATION_\x00"
)

func stamped(stamp, marker string) string {
	if strings.HasPrefix(stamp, marker) {
		return ""
	}
	return stamp[:strings.IndexByte(stamp, 0)]
}

func version() string {
	if value := stamped(versionStamp, versionMarker); value != "" {
		return value
	}
	return "unreleased-master"
}

func image() string {
	if value := os.Getenv("OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE"); value != "" {
		return value
	}
	return stamped(imageStamp, imageMarker)
}
