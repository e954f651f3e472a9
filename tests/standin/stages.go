package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var cloudProviders = map[string][]string{
	"aws":       {"aws"},
	"gcp":       {"google", "ignition"},
	"baremetal": {"ironic", "libvirt"},
}

// newStage writes a configuration in which every provider makes ASSETS/STAGE-PROVIDER.made.
// Whatever its name, each provider is really terraform-provider-local.
func newStage(stage string, providers []string) (string, error) {
	dir, err := os.MkdirTemp("", "openshift-install-"+stage+"-")
	if err != nil {
		return "", err
	}
	required, resources := "", ""
	for _, name := range providers {
		made, _ := filepath.Abs(asset(stage + "-" + name + ".made"))
		required += fmt.Sprintf("    %[1]s = { source = \"openshift/local/%[1]s\" }\n", name)
		resources += fmt.Sprintf(`
resource "local_file" %[1]q {
  provider = %[1]s
  filename = %[2]q
  content  = %[3]q
}
`, name, made, version())
	}
	config := "terraform {\n  required_providers {\n" + required + "  }\n}\n" + resources
	return dir, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0600)
}

func runTerraform(program, dir, failure string, args ...string) error {
	command := exec.Command(program, append([]string{args[0], "-no-color"}, args[1:]...)...)
	command.Dir = dir
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	output, err := command.CombinedOutput()
	if err != nil {
		logLine("error", string(output))
		return errors.New(failure + ": " + err.Error())
	}
	logLine("debug", string(output))
	return nil
}
