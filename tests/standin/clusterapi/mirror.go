// Package clusterapi gives cluster-api.zip a go:embed table of its own, as the real installer does.
package clusterapi

import "embed"

//go:embed mirror/*
var Mirror embed.FS
