package main

// From 4.16 a local control plane runs Cluster API. Each program only has to start and answer.

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"standin/clusterapi"
)

func provisionWithClusterAPI(cloud string, stages []string) error {
	kubeconfig := asset(".clusterapi_output/envtest.kubeconfig")
	if _, err := os.Stat(kubeconfig); err == nil && stages[0] == "cluster" {
		return errors.New("local infrastructure provisioning artifacts already exist. There may already be a running cluster")
	}
	bin, _ := filepath.Abs(asset("cluster-api"))
	defer os.RemoveAll(bin)
	programs := []string{"etcd", "kube-apiserver", "cluster-api", "cluster-api-provider-" + cloud}
	if err := unzip(bin, programs); err != nil {
		return fmt.Errorf("failed to unpack cluster-api binary: %w", err)
	}
	for index, name := range programs {
		path := filepath.Join(bin, name)
		if index < 2 {
			if dir, set := os.LookupEnv("KUBEBUILDER_ASSETS"); set {
				path = filepath.Join(dir, name)
			}
			if override, set := os.LookupEnv("TEST_ASSET_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))); set {
				path = override
			}
		}
		answer, err := exec.Command(path).Output()
		if err != nil {
			return fmt.Errorf("failed to run local control plane: %w", err)
		}
		for _, stage := range stages {
			os.WriteFile(asset(stage+"-"+name+".made"), answer, 0600)
		}
	}
	os.MkdirAll(filepath.Dir(kubeconfig), 0750)
	return os.WriteFile(kubeconfig, nil, 0600)
}

func unzip(to string, names []string) error {
	data, _ := clusterapi.Mirror.ReadFile(filepath.Join("mirror", "cluster-api.zip"))
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if archive == nil {
		return err
	}
	os.MkdirAll(to, 0777)
	for _, member := range archive.File {
		for _, name := range names {
			if member.Name != name {
				continue
			}
			reader, err := member.Open()
			if err != nil {
				return err
			}
			program, err := io.ReadAll(reader)
			if err != nil {
				return err
			}
			os.WriteFile(filepath.Join(to, name), program, 0777)
		}
	}
	return nil
}
