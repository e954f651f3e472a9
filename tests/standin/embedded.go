package main

// From 4.11 Terraform and its providers are embedded files.

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed mirror/*
var mirror embed.FS

func serveProvider(name string) { die("unknown command " + name) }

func provision(cloud string, stages []string) error {
	if generation >= 416 && (cloud == "aws" || generation >= 417 && cloud == "gcp") {
		return provisionWithClusterAPI(cloud, stages)
	}
	providers := cloudProviders[cloud]
	if providers == nil || generation >= 416 && cloud == "baremetal" {
		return nil
	}
	root, _ := filepath.Abs(asset("terraform"))
	if err := os.Mkdir(root, 0777); err != nil {
		return fmt.Errorf("could not create the terraform directory: %w", err)
	}
	defer os.RemoveAll(root)
	if err := unpackTerraform(root, providers); err != nil && generation >= 415 {
		return fmt.Errorf("error unpacking terraform: %w", err)
	}
	terraform := filepath.Join(root, "bin", "terraform")
	for _, stage := range stages {
		dir, err := newStage(stage, providers)
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		pause(stage)
		err = runTerraform(terraform, dir, "failed doing terraform init", "init", "-plugin-dir="+filepath.Join(root, "plugins"))
		if err == nil {
			err = runTerraform(terraform, dir, "failed to apply Terraform", "apply", "-auto-approve")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unpackTerraform stops at the first provider that is not there.
func unpackTerraform(root string, providers []string) error {
	err := unpack("mirror/terraform", filepath.Join(root, "bin"))
	for _, name := range providers {
		if err == nil {
			err = unpack("mirror/openshift/local/"+name, filepath.Join(root, "plugins/openshift/local", name))
		}
	}
	return err
}

func unpack(from, to string) error {
	os.MkdirAll(to, 0777)
	entries, err := mirror.ReadDir(from)
	for _, entry := range entries {
		data, _ := mirror.ReadFile(from + "/" + entry.Name())
		if err := os.WriteFile(filepath.Join(to, entry.Name()), data, 0777); err != nil {
			return err
		}
	}
	return err
}
