package main

// Up to 4.10 the installer is its own providers, which Terraform reaches through links to it.

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// The real one has Terraform and the providers compiled in. This one unpacks real ones to run.
//
//go:embed runtime/*
var runtimeFiles embed.FS

var plugins = []string{
	"terraform-provider-aws", "terraform-provider-google", "terraform-provider-ignition",
	"terraform-provider-ironic", "terraform-provider-libvirt",
}

func serveProvider(string) {
	program := filepath.Join(os.Getenv("STANDIN_RUNTIME"), "provider")
	die(syscall.Exec(program, os.Args, os.Environ()).Error())
}

func provision(cloud string, stages []string) error {
	if cloudProviders[cloud] == nil {
		return nil
	}
	unpacked, err := os.MkdirTemp("", "standin-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(unpacked)
	os.Setenv("STANDIN_RUNTIME", unpacked)
	for _, name := range []string{"terraform", "provider"} {
		data, _ := runtimeFiles.ReadFile("runtime/" + name)
		if err := os.WriteFile(filepath.Join(unpacked, name), data, 0700); err != nil {
			return err
		}
	}
	for _, stage := range stages {
		if err := applyStage(filepath.Join(unpacked, "terraform"), stage, cloudProviders[cloud]); err != nil {
			return err
		}
	}
	return nil
}

func applyStage(terraform, stage string, providers []string) error {
	dir, err := newStage(stage, providers)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	self, _ := os.Executable()
	for _, plugin := range plugins {
		name := strings.TrimPrefix(plugin, "terraform-provider-")
		filed := filepath.Join(dir, "plugins/openshift/local", name, "1.0.0", fmt.Sprintf(pluginDirFormat, runtime.GOARCH))
		os.MkdirAll(filed, 0777)
		logLine("debug", "Symlinking plugin "+plugin)
		if err := os.Symlink(self, filepath.Join(filed, plugin)); err != nil {
			return err
		}
	}
	if generation >= 410 {
		os.Setenv("TERRAFORM_LOCK_FILE_PATH", dir)
	}
	// In-process Terraform inherits the working directory and never reads TF_CLI_ARGS.
	os.Setenv("TF_DATA_DIR", filepath.Join(dir, ".terraform"))
	os.Unsetenv("TF_CLI_ARGS_init")
	pause(stage)
	pluginDir := fmt.Sprintf("-plugin-dir=%s", filepath.Join(dir, "plugins"))
	if err := runTerraform(terraform, "", "failed to initialize Terraform", "init", pluginDir, dir); err != nil {
		return err
	}
	state := "-state=" + filepath.Join(dir, "terraform."+stage+".tfstate")
	return runTerraform(terraform, "", "failed to apply Terraform", "apply", "-auto-approve", state, dir)
}
